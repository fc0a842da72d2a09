"""Amounts are whole cents."""


def parse_amount(text):
    """Read an amount such as "-1,200.5". Spaces around it are ignored."""
    text = text.strip().replace(",", "")
    sign = -1 if text.startswith("-") else 1
    whole, _, fraction = text.lstrip("-").partition(".")
    if len(fraction) > 2:
        raise ValueError(f"{text} has parts of a cent")
    return sign * (int(whole or "0") * 100 + int(fraction.ljust(2, "0")))


def format_amount(cents):
    """Show two decimals. A debt is shown in brackets."""
    whole, fraction = divmod(abs(cents), 100)
    text = f"{whole:,}.{fraction:02}"
    return f"({text})" if cents < 0 else text


def percent_of(cents, percent):
    """Half a cent rounds up."""
    return (cents * percent + 50) // 100


def share_out(cents, weights):
    """Split in proportion. The cents left over go to the largest remainders, and on a tie to the first."""
    total = sum(weights)
    if total <= 0:
        raise ValueError("there is nobody to share with")
    shares = [cents * weight // total for weight in weights]
    order = sorted(range(len(weights)), key=lambda index: cents * weights[index] % total, reverse=True)
    for index in order[: cents - sum(shares)]:
        shares[index] += 1
    return shares
