"""Questions about CSV files. The harder ones have the flaws of real exports, and say so."""

import random
from datetime import date, datetime, timedelta

import numpy as np

from gym_agents.envs.swe.python_tool.problem import Problem, code
from gym_agents.envs.swe.python_tool.problems.materials import money, table, words

_TWO_PLACES = "Give it to two decimal places."
_REGIONS = ("north", "south", "east", "west")


def sales(rng: random.Random, level: int) -> Problem:
    wanted, first = rng.choice(_REGIONS), date(2024, 1, 1) + timedelta(rng.randrange(150))
    last = first + timedelta(rng.randint(90, 200))
    rows, total = [], 0
    for order in rng.sample(range(10_000, 100_000), rng.randint(300, 600)):
        region, day = rng.choice(_REGIONS), date(2024, 1, 1) + timedelta(rng.randrange(366))
        units, cents = rng.randint(1, 12), rng.randint(150, 9000)
        status = rng.choice(("paid", "paid", "paid", "refunded"))
        if region == wanted and (level == 0 or (status == "paid" and first <= day <= last)):
            total += units * cents
        written = day.isoformat()
        if level == 2:
            region = rng.choice((region, region.upper(), f" {region.title()}", f"{region} "))
            written = rng.choice((written, f"{day:%d/%m/%Y}"))
        copies = 2 if level == 2 and rng.random() < 0.15 else 1
        rows += [(order, written, region, units, money(cents), status)] * copies
    rng.shuffle(rows)
    which = f"paid orders from {first} to {last}, inclusive," if level else "all orders, paid or refunded,"
    flaws = (
        " Some orders were exported twice and count once, regions vary in case and spacing, and some dates "
        "are written day/month/year."
    )
    cleaning = """
        rows = list({row["order"]: row for row in rows}.values())
        for row in rows:
            row["region"] = row["region"].strip().lower()
            row["date"] = "-".join(reversed(row["date"].split("/")))
    """
    return Problem(
        f"In sales.csv, what is the revenue (units times unit price) of {which} in the {wanted} region?"
        f"{flaws * (level == 2)} {_TWO_PLACES}",
        total / 100,
        code(
            'import csv\nrows = list(csv.DictReader(open("sales.csv")))',
            cleaning * (level == 2),
            f'rows = [row for row in rows if row["region"] == "{wanted}"]',
            f'rows = [r for r in rows if r["status"] == "paid" and "{first}" <= r["date"] <= "{last}"]'
            * bool(level),
            'print(round(sum(int(row["units"]) * float(row["unit_price"]) for row in rows), 2))',
        ),
        {"sales.csv": table("order,date,region,units,unit_price,status", rows)},
    )


def join(rng: random.Random, level: int) -> Problem:
    wanted = rng.choice(_REGIONS)
    customers = {f"C{number}": _REGIONS[at % 4] for at, number in enumerate(rng.sample(range(100, 999), 60))}
    products = [f"P{number}" for number in range(1, 16)]
    prices = {
        (product, day): rng.randint(3, 400)
        for product in products
        for day in [1, *sorted(rng.sample(range(2, 366), 3 if level == 2 else 0))]
    }
    orders, total = [], 0
    for order in range(1, rng.randint(300, 600)):
        customer, product = rng.choice(list(customers)), rng.choice(products)
        day, units = rng.randint(1, 365), rng.randint(1, 40)
        orders.append((order, day, customer, product, units))
        if customers[customer] == wanted:
            since = next(earlier for earlier in range(day, 0, -1) if (product, earlier) in prices)
            total += units * (prices[product, since] if level else 1)
    files = {
        "customers.csv": table("customer,region", sorted(customers.items())),
        "orders.csv": table("order,day,customer,product,units", orders),
    }
    question = f"By orders.csv and customers.csv, how many units did customers in the {wanted} region order?"
    summing = 'print(sum(int(order["units"]) for order in orders))'
    if level:
        listed = [(product, day, price) for (product, day), price in prices.items()]
        files["prices.csv"] = table("product,from_day,unit_price", rng.sample(listed, len(listed)))
        question = (
            f"By orders.csv, customers.csv and prices.csv, how much did customers in the {wanted} region "
            f"spend?{' A price holds from its day until the next price of that product.' * (level == 2)}"
        )
        summing = """
            prices = [(p["product"], int(p["from_day"]), int(p["unit_price"])) for p in read("prices.csv")]
            def price(order):
                return max(p for p in prices if p[0] == order["product"] and p[1] <= int(order["day"]))[2]
            print(sum(int(order["units"]) * price(order) for order in orders))
        """
    return Problem(
        question,
        total,
        code(
            f"""
            import csv
            def read(name):
                return list(csv.DictReader(open(name)))
            local = {{row["customer"] for row in read("customers.csv") if row["region"] == "{wanted}"}}
            orders = [order for order in read("orders.csv") if order["customer"] in local]
            """,
            summing,
        ),
        files,
    )


def readings(rng: random.Random, level: int) -> Problem:
    sensors = [f"{words(rng, 1)}-{number}" for number in range(1, 5)]
    wanted, rows, kept = rng.choice(sensors), [], []
    for sensor in sensors:
        base, slope = rng.randint(50_000, 900_000), rng.randint(-400, 4000)
        for hour in range(rng.randint(80, 150)):
            cents = base + slope * hour + rng.randint(20_000, 90_000)
            is_missing = level > 0 and rng.random() < 0.15
            rows.append((sensor, hour, rng.choice(("", "NA", "-999")) if is_missing else money(cents)))
            if sensor == wanted and not is_missing:
                kept.append((hour, cents / 100))
    rng.shuffle(rows)
    hours, values = np.array(kept).T
    figure, answer, formula = (
        ("mean", values.mean(), "statistics.mean(values)"),
        ("median", np.median(values), "statistics.median(values)"),
        ("sample standard deviation", values.std(ddof=1), "statistics.stdev(values)"),
    )[rng.randrange(2 + level) if level < 2 else 0]
    fitting = ""
    if level == 2:
        later = rng.randint(200, 400)
        figure = f"value at hour {later} of the least-squares line through the hours and values"
        answer, formula = np.polyval(np.polyfit(hours, values, 1), later), f"y + slope * ({later} - x)"
        fitting = """
            hours = [int(row["hour"]) for row in rows]
            x, y = statistics.mean(hours), statistics.mean(values)
            slope = sum((h - x) * (v - y) for h, v in zip(hours, values)) / sum((h - x) ** 2 for h in hours)
        """
    flaws = " Leave out missing values, which are empty, NA or -999." if level else ""
    return Problem(
        f"In readings.csv, what is the {figure} of the readings of sensor {wanted}?{flaws} {_TWO_PLACES}",
        round(float(answer), 6),
        code(
            f"""
            import csv, statistics
            rows = [row for row in csv.DictReader(open("readings.csv")) if row["sensor"] == "{wanted}"]
            """,
            'rows = [row for row in rows if row["value"] not in ("", "NA", "-999")]' * bool(level),
            'values = [float(row["value"]) for row in rows]',
            fitting,
            f"print(round({formula}, 2))",
        ),
        {"readings.csv": table("sensor,hour,value", rows)},
    )


def bookings(rng: random.Random, level: int) -> Problem:
    rooms, origin = [f"{words(rng, 1)}-{number}" for number in range(1, 4)], datetime(2024, 3, 1)
    wanted, rows, load = rng.choice(rooms), [], np.zeros(15_000, int)
    for _ in range(rng.randint(200, 350)):
        room, start, minutes = rng.choice(rooms), rng.randrange(14_000), rng.randint(10, 240)
        offset = rng.randint(-5, 3) if level == 2 else 0
        zone = f"{offset:+03}:00" if level == 2 else ""
        times = [origin + timedelta(hours=offset, minutes=at) for at in (start, start + minutes)]
        rows.append((room, *(f"{time:%Y-%m-%dT%H:%M}{zone}" for time in times)))
        load[start : start + minutes] += room == wanted
    question = (
        f"how many minutes do the bookings of room {wanted} last, added together?",
        f"for how many minutes is room {wanted} booked? Count a minute once where bookings overlap.",
        f"for how many minutes does room {wanted} have two or more bookings at once? Mind the UTC offsets.",
    )[level]
    sweep = f"""
        changes = sorted([(start, 1) for start, _ in spans] + [(end, -1) for _, end in spans])
        total, depth = 0, 0
        for (time, change), (later, _) in zip(changes, changes[1:]):
            depth += change
            if depth >= {level}:
                total += (later - time).total_seconds()
    """
    return Problem(
        f"In bookings.csv, {question}",
        int((load >= level).sum() if level else load.sum()),
        code(
            f"""
            import csv
            from datetime import datetime
            rows = [row for row in csv.DictReader(open("bookings.csv")) if row["room"] == "{wanted}"]
            spans = [[datetime.fromisoformat(row[edge]) for edge in ("start", "end")] for row in rows]
            """,
            sweep if level else "total = sum((end - start).total_seconds() for start, end in spans)",
            "print(int(total // 60))",
        ),
        {"bookings.csv": table("room,start,end", rows)},
    )
