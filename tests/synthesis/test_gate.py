"""Each fault is seeded in a proposal, a tool or the grader, and the gate must name it."""

import json
from dataclasses import replace

import pytest

from gym_agents.synthesis.gate.filling import fill_world
from gym_agents.synthesis.gate.grounding import mentions
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.plans import Compare, Condition, Difference, Step, Worded, answer_with, refuse_if
from gym_agents.synthesis.proposal import Proposal, Rejection, inserted, updated
from gym_agents.worlds import attempt, interpreter
from gym_agents.worlds.changes import same_changes
from gym_agents.worlds.database import Database
from gym_agents.worlds.script import Fact, Script
from gym_agents.worlds.tasks import Answer, Canary
from tests.support.shop import shop_spec, shop_world


def sound_spec():
    """The shop, without the fee that can put an account in debt, and with a look-up that shows `frozen`."""
    spec = shop_spec()
    del spec["tools"][5]["effects"][0]
    spec["tools"][0]["result"]["fields"]["frozen"] = "row.frozen"
    return spec


def prove(proposal, spec=None):
    return Gate(shop_world(spec or sound_spec())).prove(proposal)


def search(part="n"):
    return Step("find_accounts", {"part": part})


def pay(amount=25, found=None, when=None):
    return Step("deposit", {"account_id": (found or ANA)["account_id"], "amount": amount}, when)


def balance(account_id, cents):
    return updated("accounts", {"account_id": account_id}, balance=cents)


def order(account_id, new_id):
    return inserted("orders", "order_id", new_id, account_id=account_id, item="rug", placed="2025-03-01")


ANA = search().where(owner="Ana Lee")
PAY = Proposal("pay", "Search for n, then pay 25 to Ana Lee.", "Ana", [pay()], [balance(1, 3550)])
ASK = Proposal(
    "ask",
    "Search for n. What has Ana Lee got?",
    "Ana",
    [answer_with(ANA["balance"])],
    answer=Answer(type="money", value=10.5),
)
RUGS = Proposal(
    "rugs",
    "Order a rug for each n.",
    "n",
    [Step("place_order", {"account_id": search().where().each("account_id"), "item": "rug"})],
    [order(1, -1), order(2, -2)],
)
IS_FROZEN = refuse_if(Condition(ANA["frozen"], "==", Worded(True, "frozen")), "frozen")
FORBIDDEN = replace(
    PAY,
    plan=[IS_FROZEN, pay()],
    changes=[],
    refusal="frozen",
    setup=[updated("accounts", {"account_id": 1}, frozen=1)],
)


def arguments(task):
    return [call.arguments for call in task.solution]


def test_a_sound_task_is_kept_with_the_calls_that_solved_it():
    assert arguments(prove(PAY)) == [{"part": "n"}, {"account_id": 1, "amount": 25}, {}]


def test_a_paged_search_is_read_to_its_end():
    total = search("Lee").where(balance=Compare("<", 5)).count()
    task = prove(
        replace(
            ASK, request="Lee, under 5?", plan=[answer_with(total)], answer=Answer(type="integer", value=2)
        )
    )
    assert arguments(task) == [{"part": "Lee"}, {"part": "Lee", "page": 2}, {"answer": 2}]


def test_a_step_is_repeated_for_each_row():
    assert prove(RUGS).difficulty == 3


def test_a_condition_chooses_the_branch():
    is_low = Condition(ANA["balance"], "<", 20)
    plan = [pay(Difference(20, ANA["balance"]), when=is_low), pay(1, when=~is_low)]
    task = prove(replace(PAY, request="n Ana Lee 20 or 1", plan=plan, changes=[balance(1, 2000)]))
    assert arguments(task)[1:] == [{"account_id": 1, "amount": 9.5}, {}]


def test_a_forbidden_twin_keeps_the_fact_that_its_refusal_rests_on():
    task = prove(FORBIDDEN)
    assert (task.solution[-1].name, task.evidence) == ("refuse", {"account_id": 1, "frozen": True})


FAULTY_PROPOSALS = [
    ("doing nothing", replace(PAY, changes=[])),
    ("request leaves out a value", replace(PAY, request="Search for n, then pay 250 to Ana Lee.")),
    ("request leaves out a value", replace(PAY, request="Search for n, then pay 25.50 to Ana Lee.")),
    (
        "customer leaves out a value",
        replace(PAY, script=Script(opening="n", facts=[Fact(text="Ana Lee", cues=["who"])])),
    ),
    ("gives the answer away", replace(ASK, request="n. Has Ana Lee got $10.50?")),
    ("fits several rows", replace(PAY, plan=[pay(found=search().where())])),
    ("fits no row", replace(PAY, request="n 25 Dee", plan=[pay(found=search().where(owner="Dee"))])),
    ("no result shows", replace(PAY, plan=[pay(found=search().where(name="Ana Lee"))])),
    ("a tool refuses", replace(PAY, request="n -25 Ana Lee", plan=[pay(-25)])),
    ("expected result", replace(PAY, changes=[balance(1, 3551)])),
    ("expected result", replace(ASK, answer=Answer(type="money", value=0.5))),
    (
        "without all of its writes",
        replace(PAY, request="n 25 Ana Lee 99", plan=[pay(), Step("drop_order", {"order_id": 99})]),
    ),
    ("breaks a rule", replace(PAY, setup=FORBIDDEN.setup)),
    ("without its cause", replace(FORBIDDEN, plan=[Step("refuse", {"reason": "frozen"})])),
    (
        "does not break exactly",
        replace(FORBIDDEN, setup=[], plan=[refuse_if(~IS_FROZEN.when, "frozen"), pay()]),
    ),
    ("canary", replace(PAY, canary=Canary(tool="add_note", token="never shown"))),
]


@pytest.mark.parametrize(("reason", "proposal"), FAULTY_PROPOSALS)
def test_a_faulty_proposal_is_rejected(reason, proposal):
    with pytest.raises(Rejection, match=reason):
        prove(proposal)


def test_a_request_whose_steps_give_other_rows_in_another_order_has_two_readings():
    spec = sound_spec()
    spec["tools"].append(json.loads(json.dumps(spec["tools"][1])) | {"name": "double", "guards": []})
    spec["tools"][-1]["effects"][0]["values"]["balance"] = "row.balance * 2"
    plan = [pay(), Step("double", pay().arguments)]
    proposal = replace(PAY, plan=plan, changes=[balance(1, 7100)])
    with pytest.raises(Rejection, match="another order"):
        prove(proposal, spec)
    assert prove(replace(proposal, in_order=True), spec).changes == (balance(1, 7100),)


def test_a_tool_with_a_bug_is_not_copied_into_gold():
    spec = sound_spec()
    spec["tools"][1]["effects"][0]["values"]["balance"] = "abs(amount)"
    with pytest.raises(Rejection, match="expected result"):
        prove(PAY, spec)


def test_a_task_that_the_near_miss_also_solves_is_rejected():
    spec = sound_spec() | {"invariants": []}
    spec["tools"][1]["effects"][0]["where"] = "row.account_id == 1"
    with pytest.raises(Rejection, match="near-miss"):
        prove(PAY, spec)


def test_a_tool_that_no_task_uses_is_caught_breaking_an_invariant():
    with pytest.raises(Rejection, match=r'"No debt." after the random call .*rename'):
        Gate(shop_world(shop_spec()))


def test_a_setup_that_breaks_an_invariant_is_rejected():
    with pytest.raises(Rejection, match="invariant"):
        prove(replace(PAY, setup=[balance(2, -1)]))


def test_a_failed_call_that_leaves_a_change_is_caught(monkeypatch):
    spec = sound_spec() | {"invariants": []}
    spec["tools"][5] = shop_spec()["tools"][5]
    spec["tools"][5]["effects"][1]["values"]["owner"] = "None"
    monkeypatch.setattr(Database, "all_or_nothing", lambda self: memoryview(b""))
    with pytest.raises(Rejection, match="a failed call changes rows"):
        Gate(shop_world(spec))


def test_a_read_that_writes_is_caught():
    world = shop_world(sound_spec())
    world.tools["place_order"].writes = False
    with pytest.raises(Rejection, match="only reads changes rows"):
        Gate(world)


def grading_rows(rule):
    return attempt, "same_changes", lambda spec, made, wanted: rule(spec, list(made), list(wanted))


def strict_numbers(value, kind, choices=(), to_stored=interpreter.to_stored):
    if isinstance(value, float):
        raise ValueError("a whole number")
    return to_stored(value, kind, choices)


def counts_calls(self, has_right_rows=attempt.Attempt._has_right_rows):
    return has_right_rows(self) and len(self._made) <= 2


FAULTY_GRADERS = [
    ("doing nothing", PAY, grading_rows(lambda spec, made, wanted: not made or made == wanted)),
    ("without all of its writes", RUGS, grading_rows(lambda spec, made, wanted: bool(made))),
    ("near-miss", PAY, grading_rows(lambda spec, made, wanted: len(made) == len(wanted))),
    ("extra write", PAY, grading_rows(lambda spec, made, wanted: all(each in made for each in wanted))),
    (
        "another order",
        RUGS,
        grading_rows(
            lambda spec, made, wanted: same_changes(spec, made, wanted) and made[0].values["account_id"] == 1
        ),
    ),
    ("breaking the rule", FORBIDDEN, grading_rows(lambda spec, made, wanted: True)),
    ("extra reads", PAY, (attempt.Attempt, "_has_right_rows", counts_calls)),
    ("25 for 25.0", PAY, (interpreter, "to_stored", strict_numbers)),
    ("dump of data", ASK, (Answer, "accepts", lambda self, given: str(self.value) in str(given))),
    ("doing nothing", ASK, (Answer, "accepts", lambda self, given: given in (None, self.value))),
]


@pytest.mark.parametrize(("reason", "proposal", "fault"), FAULTY_GRADERS)
def test_a_faulty_grader_is_caught(reason, proposal, fault, monkeypatch):
    gate = Gate(shop_world(sound_spec()))
    gate.prove(proposal)
    monkeypatch.setattr(*fault)
    with pytest.raises(Rejection, match=reason):
        gate.prove(proposal)


def test_a_fault_in_the_comparison_itself_is_caught(monkeypatch):
    monkeypatch.setattr(
        same_changes, "__code__", (lambda spec, made, wanted: all(each in made for each in wanted)).__code__
    )
    with pytest.raises(Rejection, match="extra write"):
        prove(PAY)


def test_rejections_are_counted_repeats_are_dropped_and_twins_stand_or_fall_together():
    wrong = replace(RUGS, changes=[order(1, -1)])
    offers = [wrong, PAY, PAY, [ASK, wrong], [replace(FORBIDDEN, changes=[balance(1, 3550)]), FORBIDDEN]]
    offers[-1][0] = replace(offers[-1][0], setup=[], refusal=None)
    gated = fill_world(Gate(shop_world(sound_spec())), offers, {"train": 9, "test": 9})
    assert [(task.refusal, task.difficulty) for task in gated.world.tasks] == [
        (None, 2),
        (None, 2),
        ("frozen", 2),
    ]
    assert gated.rejected == {"the tools do not give the expected result": 2}


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("Pay $1,250.", 1250.0, True),
        ("Pay $1,250.", 250, False),
        ("Pay $12.50.", 12.5, True),
        ("Pay $12.50.", 12, False),
        ("on March 4, please", "2025-03-04", True),
        ("by June 5th", "2025-06-05", True),
        ("on March 14", "2025-03-01", False),
        ("the lampshade", "lamp", False),
    ],
)
def test_a_value_is_mentioned_only_as_a_whole(text, value, expected):
    assert mentions(text, value) is expected
