"""How much to order, and what it costs."""


def daily_demand(sales, days=7):
    """Average the latest days, rounding up."""
    latest = sales[-days:]
    if not latest:
        return 0
    return (sum(latest) + len(latest) - 1) // len(latest)


def packs_to_order(shelf, sales, today, wait, pack):
    """Cover the demand until a delivery in `wait` days, with stock that is still good by then."""
    short = daily_demand(sales) * wait - shelf.usable(today + wait)
    packs, loose = divmod(max(short, 0), pack)
    return packs + 1 if loose else packs


def cost(count, prices):
    """`prices` maps a smallest count to the price of each, and the largest that is reached applies."""
    reached = [smallest for smallest in prices if smallest <= count]
    return count * prices[max(reached)] if reached else 0
