"""The shop with tasks that a customer tells, and an agent's moves in it."""

import json

from gym_agents import ToolCall
from gym_agents.worlds.folder import save_world
from tests.support.shop import shop_task, shop_world

NAME, AMOUNT, FIRST_AMOUNT = "I'm Ana Lee.", "Pay in 25.", "Pay in 40."
FINISH = str(ToolCall("finish"))


def save_shop(folder):
    name = {"text": NAME, "cues": ["your name", "who"]}
    amount = {"text": AMOUNT, "cues": ["how much to pay in", "amount", "how much"], "at_first": FIRST_AMOUNT}
    payment = shop_task(
        id="payment",
        request="Ana Lee pays in 25.",
        script={"opening": "I'd like to make a deposit.", "facts": [name, amount]},
    )
    owner = {"text": "It is Ana Lee's.", "cues": ["whose account it is"], "at_first": "It is Ben Lee's."}
    look_up = {"name": "find_accounts", "arguments": {"part": "Ana"}}
    question = shop_task(
        id="question",
        request="What is Ana Lee's balance?",
        script={"opening": "What is in the account?", "facts": [owner]},
        solution=[look_up, {"name": "finish", "arguments": {"answer": 10.5}}],
        changes=[],
        answer={"type": "money", "value": 10.5},
    )
    held_out = shop_task(
        id="held-out",
        split="test",
        request="Top up Ana Lee by 25.",
        script={"opening": "I need a top-up.", "facts": [name, amount]},
    )
    save_world(shop_world(tasks=[payment, question, shop_task(), held_out]), folder)
    return folder


def deposit(amount):
    return str(ToolCall("deposit", {"account_id": 1, "amount": amount}))


def confirm(*calls):
    return str(
        ToolCall("confirm_with_customer", {"summary": "May I?", "calls": list(map(json.loads, calls))})
    )
