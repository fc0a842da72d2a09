from dataclasses import replace

import pytest

from gym_agents.synthesis.gate import Rejection, fill_world, prove
from gym_agents.synthesis.proposal import FINISH, Pick, Proposal, Step, updated
from gym_agents.worlds.tasks import Answer
from tests.support.shop import shop_spec, shop_world


def payment(amount=25, part="n", clues=None, *more):
    found = Pick(0, "account_id", {"owner": "Ana Lee"} if clues is None else clues)
    return [
        Step("find_accounts", {"part": part}),
        Step("deposit", {"account_id": found, "amount": amount}),
        *more,
        FINISH,
    ]


SOUND = Proposal(
    "deposit",
    "Search for n, then pay 25 to Ana Lee.",
    "Ana Lee",
    payment(),
    [updated("accounts", {"account_id": 1}, balance=3550)],
)


def test_a_sound_task_is_kept_with_the_calls_that_solved_it():
    task = prove(shop_world(), SOUND, "t")
    assert [call.arguments for call in task.solution] == [{"part": "n"}, {"account_id": 1, "amount": 25}, {}]


FAULTS = {
    "doing nothing": replace(SOUND, changes=[]),
    "leaves out a value": replace(SOUND, request="Search for n, then pay 250 to Ana Lee."),
    "fits several rows": replace(SOUND, plan=payment(clues={})),
    "fits no row": replace(SOUND, request="n 25 Dee", plan=payment(clues={"owner": "Dee"})),
    "more than one page": replace(SOUND, plan=payment(part="Lee")),
    "a tool refuses": replace(SOUND, request="n -25 Ana Lee", plan=payment(-25)),
    "expected result": replace(SOUND, changes=[updated("accounts", {"account_id": 1}, balance=3551)]),
    "without all of its writes": replace(
        SOUND, request="n 25 Ana Lee 99", plan=payment(25, "n", None, Step("drop_order", {"order_id": 99}))
    ),
    "invariant": Proposal(
        "rename",
        "Rename 2 to Bo.",
        "Ben",
        [Step("rename", {"account_id": 2, "owner": "Bo"}), FINISH],
        [updated("accounts", {"account_id": 2}, owner="Bo", balance=-50)],
    ),
    "gives the answer away": replace(SOUND, changes=[], answer=Answer(type="integer", value=25)),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_each_kind_of_faulty_task_is_rejected(reason):
    with pytest.raises(Rejection, match=reason):
        prove(shop_world(), FAULTS[reason], "t")


def test_a_tool_with_a_bug_is_not_copied_into_gold():
    spec = shop_spec()
    spec["tools"][1]["effects"][0]["values"]["balance"] = "amount"
    with pytest.raises(Rejection, match="expected result"):
        prove(shop_world(spec), SOUND, "t")


def test_a_task_that_the_near_miss_also_solves_is_rejected():
    spec = shop_spec()
    spec["tools"][1]["effects"][0]["where"] = "row.account_id == 1"
    with pytest.raises(Rejection, match="near-miss"):
        prove(shop_world(spec), SOUND, "t")


def test_rejections_are_counted_and_repeats_are_dropped():
    gated = fill_world(shop_world(), iter([FAULTS["expected result"], SOUND, SOUND]), 5)
    assert len(gated.world.tasks) == 1
    assert gated.rejected == {"the tools do not give the expected result": 1}
