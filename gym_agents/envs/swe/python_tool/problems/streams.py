"""Questions about logs and JSON."""

import json
import random
from typing import Any

from gym_agents.envs.swe.python_tool.problem import Problem, code
from gym_agents.envs.swe.python_tool.problems.materials import lines, words


def access_log(rng: random.Random, level: int) -> Problem:
    sections, status = ("api", "shop", "docs"), rng.choice((200, 404, 500))
    wanted, first = rng.choice(sections), rng.randint(0, 12)
    last, entries, sizes = first + rng.randint(6, 11), [], []
    for second in sorted(rng.sample(range(86_400), rng.randint(700, 1100))):
        section, sent, size = rng.choice(sections), rng.choice((200, 200, 404, 500)), rng.randint(90, 60_000)
        hour, client = second // 3600, f"192.0.2.{rng.randint(1, 12)}"
        entries.append(
            f"{client} - - [14/Mar/2024:{hour:02}:{second // 60 % 60:02}:{second % 60:02} +0000] "
            f'"GET /{section}/{words(rng, 1)} HTTP/1.1" {sent} {size}'
        )
        if level == 2 and rng.random() < 0.08:
            entries[-1] = entries[-1][: rng.randint(20, entries[-1].rindex('"'))]
        elif sent == status and (level == 0 or (section == wanted and first <= hour < last)):
            sizes.append((client, size))
    which = f"responses with status {status}"
    if level:
        which += f" for paths under /{wanted}/, from {first:02}:00 up to but not including {last:02}:00"
    question, answer = f"how many bytes were sent in {which}?", sum(size for _, size in sizes)
    if level == 2:
        question = f"count only {which}, and skip lines that were cut short. "
        question += "Add up their bytes by client. What is the largest sum?"
        answer = max((sum(size for to, size in sizes if to == client) for client, _ in sizes), default=0)
    narrower = f' and found[3] == "{wanted}" and {first} <= int(found[2]) < {last}'
    return Problem(
        f"Each line of access.log ends with a status and a size in bytes. In that file, {question}",
        answer,
        code(rf"""
            import collections, re
            sent = collections.Counter()
            for line in open("access.log"):
                found = re.match(r'(\S+) .*?:(\d\d):.* "GET /(\w+)/.*" (\d+) (\d+)$', line)
                if found and found[4] == "{status}"{narrower * bool(level)}:
                    sent[found[1]] += int(found[5])
            print({"max" if level == 2 else "sum"}(sent.values()))
        """),
        {"access.log": lines(entries)},
    )


def visits(rng: random.Random, level: int) -> Problem:
    gap, events, total = 60 * rng.choice((10, 15, 20, 30, 45)), [], 0
    for user in rng.sample(range(100, 1000), rng.randint(20, 30)):
        time = 1_710_000_000 + rng.randrange(50_000)
        for _ in range(rng.randint(2, 5) if level else 1):
            start, actions = time, rng.choices(("view", "search", "buy"), (6, 3, 1), k=rng.randint(2, 12))
            for position, action in enumerate(actions):
                time += rng.choice((gap, rng.randint(1, gap))) if position else 0
                events.append({"user": f"u{user}", "time": time, "action": action})
            is_converted = "search" in actions and "buy" in actions[actions.index("search") :]
            total += time - start if level < 2 or is_converted else 0
            time += gap + rng.choice((1, rng.randint(1, 40_000)))
    rng.shuffle(events)
    rule = f"A user starts a new visit after more than {gap // 60} minutes without an event"
    which = "the visits in which a search is later followed by a buy" if level == 2 else "all visits"
    converted = """
        def counts(visit):
            actions = [event["action"] for event in visit]
            return "search" in actions and "buy" in actions[actions.index("search") :]
        visits = filter(counts, visits)
    """
    return Problem(
        f"events.jsonl holds events in no order, with times in seconds. "
        f"{rule if level else 'Each user made one visit'}. A visit lasts from its first event to its last. "
        f"How many seconds do {which} last in total?",
        total,
        code(
            f"""
            import json
            events = sorted(map(json.loads, open("events.jsonl")), key=lambda e: (e["user"], e["time"]))
            visits = [[events[0]]]
            for last, event in zip(events, events[1:]):
                if event["user"] != last["user"]{f' or event["time"] - last["time"] > {gap}' * bool(level)}:
                    visits.append([])
                visits[-1].append(event)
            """,
            converted * (level == 2),
            'print(sum(visit[-1]["time"] - visit[0]["time"] for visit in visits))',
        ),
        {"events.jsonl": lines(map(json.dumps, events))},
    )


def payroll(rng: random.Random, level: int) -> Problem:
    ids = rng.sample(range(1000, 10_000), rng.randint(150, 300))
    staff: list[dict[str, Any]] = [
        {"id": number, "salary": rng.randint(30_000, 150_000), "reports": []} for number in ids
    ]
    chains: list[list[int]] = [[]]
    for person in range(1, len(staff)):
        manager = rng.randrange(min(person, max(4, person // 2)))
        staff[manager]["reports"].append(staff[person])
        chains.append([*chains[manager], manager])
    head = max(range(1, 6), key=lambda person: sum(person in chain for chain in chains))
    counted = [person for person, chain in enumerate(chains) if level == 0 or head in chain]
    which = f"everyone below employee {ids[head]}, at any depth" if level else "everyone"
    if level == 2:
        salaries = [person["salary"] for person in staff]
        counted = [each for each in counted if salaries[each] > salaries[chains[each][-1]]]
        which = f"those below employee {ids[head]}, at any depth, who earn more than their direct manager"
    chosen = (
        "everyone(top)",
        "[person for boss in everyone(head) for person in boss['reports']]",
        "[p for boss in everyone(head) for p in boss['reports'] if p['salary'] > boss['salary']]",
    )[level].replace("'", '"')
    return Problem(
        f"company.json is a tree of employees, each with those who report to them. What is the total salary "
        f"of {which}?",
        sum(staff[person]["salary"] for person in counted),
        code(
            """
            import json
            top = json.load(open("company.json"))
            def everyone(person):
                yield person
                for report in person["reports"]:
                    yield from everyone(report)
            """,
            f'head = next(person for person in everyone(top) if person["id"] == {ids[head]})' * bool(level),
            f'chosen = {chosen}\nprint(sum(person["salary"] for person in chosen))',
        ),
        {"company.json": lines([json.dumps(staff[0])])},
    )


def ledger(rng: random.Random, level: int) -> Problem:
    accounts, opening = [f"{words(rng, 1)}-{number}" for number in range(1, 7)], rng.randint(20_000, 60_000)
    wanted, balances, entries = rng.choice(accounts), dict.fromkeys(accounts, opening), []
    fee = rng.randint(5, 90) if level == 2 else 0
    for number in range(1, rng.randint(300, 600)):
        (payer, payee), amount = rng.sample(accounts, 2), rng.randint(100, 25_000)
        entries.append({"number": number, "from": payer, "to": payee, "amount": amount})
        if level == 0 or balances[payer] >= amount + fee:
            balances[payer] -= amount + fee
            balances[payee] += amount
    if level == 2:
        entries += rng.sample(entries, len(entries) // 10)
        rng.shuffle(entries)
    rules = (
        "A balance may go below zero.",
        "Take them in order, and skip any that would leave the payer below zero.",
        f"The file is shuffled and repeats some. Take each once, in the order of their numbers. The payer is "
        f"also charged a fee of {fee}. Skip, free of charge, any that would leave the payer below zero.",
    )[level]
    cost = f't["amount"] + {fee}' if fee else 't["amount"]'
    refusal = f'if balance[t["from"]] < {cost}: continue' if level else "# Any balance is allowed."
    return Problem(
        f"transfers.jsonl lists transfers between accounts that each start with {opening}. {rules} "
        f"What is the final balance of {wanted}?",
        balances[wanted],
        code(
            f"""
            import collections, json
            transfers = {{t["number"]: t for t in map(json.loads, open("transfers.jsonl"))}}
            balance = collections.defaultdict(lambda: {opening})
            for _, t in sorted(transfers.items()):
                {refusal}
                balance[t["from"]] -= {cost}
                balance[t["to"]] += t["amount"]
            print(balance["{wanted}"])
            """
        ),
        {"transfers.jsonl": lines(map(json.dumps, entries))},
    )
