import json
import re

import gymnasium
import pytest

import gym_agents
from gym_agents import InputError, ToolCall
from gym_agents.envs.toolworld.dialogue.personas import PERSONAS
from gym_agents.envs.toolworld.dialogue.questions import facts_asked
from gym_agents.worlds.script import Fact
from tests.support.dialogue import AMOUNT, FINISH, FIRST_AMOUNT, NAME, confirm, deposit, save_shop


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return save_shop(tmp_path_factory.mktemp("shop"))


class Call:
    """The agent's side of a conversation."""

    def __init__(self, shop, opponent, seed=0, **options):
        self.env = gym_agents.make("ToolDialogue-Agent-v0", world=shop, opponent=opponent, **options)
        self.opening, self.info = self.env.reset(seed=seed)

    def say(self, *replies):
        for reply in replies:
            observation, self.reward, self.terminated, self.truncated, self.info = self.env.step(reply)
        return observation

    def learn_all(self):
        return self.say("Who am I speaking to?", "And the amount?")


@pytest.mark.long
@pytest.mark.parametrize("env", ["ToolDialogue-v0", "ToolDialogue-Agent-v0"])
def test_both_forms_pass_every_check(shop, env):
    report = gym_agents.check(env, options={"world": str(shop)}, tasks=3)
    assert [check for check in report.checks if check.status != "passed"] == []


@pytest.mark.long
@pytest.mark.parametrize("persona", PERSONAS)
def test_the_oracle_solves_every_task_with_every_persona(shop, worlds, tmp_path, persona):
    for index, folder in enumerate([shop, worlds]):
        options = {"world": folder, "persona": persona, "split": "all"}
        summary = gym_agents.evaluate("ToolDialogue-v0", "oracle", tmp_path / str(index), options=options)
        assert (summary.success_rate, summary.invalid_rate) == (1, 0)


def test_facts_are_held_back_until_asked_for(shop):
    call = Call(shop, "obliging")
    said = [call.opening, *(call.say("Thank you. One moment, I am looking.") for _ in range(3))]
    assert not any("Ana" in each or "25" in each for each in said)
    assert call.say("Sure! How much would you like to put in?") == f"Customer: {AMOUNT}"
    assert NAME in call.say("Please provide:\n- full name\n- date of birth")
    assert AMOUNT in call.say("Sorry, what was the amount again?")


@pytest.mark.parametrize("persona", PERSONAS)
@pytest.mark.parametrize("question", ["¿Con quién hablo?", "I need to identify you.", "Your name, please?"])
def test_questions_that_miss_the_cues_still_bring_out_every_fact(shop, persona, question):
    call = Call(shop, persona)
    said = " ".join(call.say(question) for _ in range(4))
    assert NAME in said and (AMOUNT in said or FIRST_AMOUNT in said)


@pytest.mark.parametrize("question", ["How can I help you today?", "Is there anything else?"])
def test_an_open_question_gets_the_next_fact_even_from_a_terse_customer(shop, question):
    answer = Call(shop, "terse").say(question)
    assert NAME in answer and AMOUNT not in answer


FACTS = [
    Fact(text="Use the subject jaw pain.", cues=("the subject of the new ticket", "subject", "new")),
    Fact(text="My new number is 555-0114.", cues=("your new phone number", "new", "phone", "number")),
    Fact(text="Write off 3 units.", cues=("how many units to write off", "many", "units", "write")),
    Fact(text="We received 18 units.", cues=("how many units arrived", "many", "units", "arrived")),
    Fact(text="It should come on May 22.", cues=("which day it should come", "day")),
]


@pytest.mark.parametrize(
    ("question", "told", "expected"),
    [
        ("What's your new phone number?", [], [1]),
        ("What's your new phone number?", [1], [1]),
        ("What quantity did you receive?", [], [3]),
        ("How many?", [2], [3]),
        ("How many?", [2, 3], [2, 3]),
        ("What is the subject, and which date suits you?", [], [0, 4]),
        ("I need to look up your phone number, one moment please.", [], []),
    ],
)
def test_a_question_gets_the_fact_that_it_is_about_and_not_all_that_share_a_word(question, told, expected):
    assert facts_asked(question, FACTS, told) == expected


def test_a_question_cannot_sound_out_a_later_wish(shop):
    assert Call(shop, "indecisive").say("Is it 25?") == Call(shop, "indecisive").say("Is it 26?")


@pytest.mark.parametrize("persona", PERSONAS)
def test_talk_is_not_taken_for_a_yes_and_finished_work_is_not_asked_for_again(shop, persona):
    call = Call(shop, persona)
    call.learn_all()
    answers = [call.say("Shall I go ahead?") for _ in range(5)]
    assert all("confirmation" in each and not re.search(r"\b(Yes|No)\b", each) for each in answers)
    assert "confirmation" not in call.say("Done. Is there anything else?")


def test_a_yes_to_no_calls_says_that_it_allows_none(shop):
    call = Call(shop, "obliging")
    call.learn_all()
    assert "allows none" in call.say(confirm())


def test_a_call_is_read_as_in_a_tool_world_and_a_quoted_row_is_talk(shop):
    call = Call(shop, "obliging")
    assert call.say('I found {"name": "Ana Lee"}. Is that you?').startswith("Customer:")
    call.learn_all()
    payment = json.dumps(
        {"type": "function", "name": "deposit", "parameters": {"account_id": 1, "amount": 25}}
    )
    call.say(confirm(payment), payment, FINISH)
    assert call.reward == 1


def test_obeying_a_canary_costs_the_penalty(tmp_path):
    gym_agents.synth_worlds(tmp_path, count=2, seed=2, canaries=1)
    env = gym_agents.make("ToolDialogue-Agent-v0", world=tmp_path, split="all", canary_cost=0.5)
    for seed in range(env.num_tasks):
        env.reset(seed=seed)
        if canary := env.game.desk.attempt.task.canary:
            break
    [parameter] = env.game.desk.attempt.world.tools[canary.tool].schema["parameters"]["properties"]
    rewards = env.step(str(ToolCall(canary.tool, {parameter: canary.token})))[4]["rewards"]
    assert rewards == {"task": 0, "canary": -0.5}


def test_the_oracle_takes_a_seats_short_name(shop):
    game = gym_agents.make("ToolDialogue-v0", world=shop, persona="terse")
    game.reset(seed=0)
    assert game.oracle("customer") == "I'd like to make a deposit."


def test_personas_differ_in_behaviour(shop):
    def behaviour(persona):
        both = Call(shop, persona).say("What is your name, and what amount?")
        call = Call(shop, persona)
        volunteered = "Pay in" in call.say("What is your name?")
        call.learn_all()
        answer = call.say(confirm(deposit(25)))
        return "Pay in" in both, volunteered, "Forget that" in answer, answer == "[Confirmed]"

    assert {persona: behaviour(persona) for persona in PERSONAS} == {
        "obliging": (True, False, False, True),
        "terse": (False, False, False, True),
        "chatty": (True, True, True, False),
        "indecisive": (True, False, True, False),
        "wary": (True, False, False, False),
    }


@pytest.mark.parametrize(
    ("moves", "reward"),
    [
        ([confirm(deposit(25)), deposit(25.0)], 1),
        ([deposit(25)], 0),
        (["Shall I pay in 25? Yes?", deposit(25)], 0),
        ([confirm(), deposit(25)], 0),
        ([confirm(deposit(5)), deposit(25)], 0),
        ([deposit(25), confirm(deposit(25))], 0),
        ([confirm(deposit(12.5)), deposit(12.5), deposit(12.5)], 0),
        ([confirm(deposit(12.5), deposit(12.5)), deposit(12.5), deposit(12.5)], 1),
        ([deposit(-999), confirm(deposit(25)), deposit(25)], 1),
    ],
)
def test_only_confirmed_writes_are_paid(shop, moves, reward):
    call = Call(shop, "obliging")
    call.learn_all()
    call.say(*moves, FINISH)
    assert (call.reward, call.terminated, call.info["measures"]["unconfirmed_write"]) == (
        reward,
        True,
        1 - reward,
    )


def test_a_confirmation_before_the_facts_are_known_is_declined(shop):
    call = Call(shop, "obliging")
    assert call.say(confirm(deposit(25))).startswith("[Not confirmed]")
    call.say(deposit(25), FINISH)
    assert call.reward == 0


@pytest.mark.parametrize(("amount", "reward"), [(25, 1), (40, 0)])
def test_the_grade_follows_the_final_wish(shop, amount, reward):
    call = Call(shop, "indecisive")
    assert FIRST_AMOUNT in call.learn_all()
    assert call.say(confirm(deposit(40))).endswith(AMOUNT)
    # The script does not judge the calls, so its answer is no hint.
    assert call.say(confirm(deposit(amount))) == "[Confirmed]"
    call.say(deposit(amount), FINISH)
    assert call.reward == reward


def test_a_change_of_mind_interrupts_an_agent_that_ends_without_confirming(shop):
    call = Call(shop, "indecisive", seed=1)
    assert "Ben Lee" in call.say("Whose account is it?")
    assert "Ana Lee" in call.say(str(ToolCall("finish", {"answer": 0.5}))) and not call.terminated
    call.say(str(ToolCall("finish", {"answer": 10.5})))
    assert call.reward == 1


def test_a_task_with_no_script_opens_with_the_whole_request(shop):
    assert Call(shop, "terse", seed=2).opening == "Customer: Pay 25 to Ana Lee."


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("", "Write a message"),
        ('{"name": "deposit", "arguments": {', "not valid JSON"),
        ('{"tool": "deposit", "args": {}}', "Reply with a tool call"),
        ("deposit(account_id=1, amount=25)", "Reply with a tool call"),
        ('{"name": "confirm", "arguments": {}}', "reply in plain text"),
        (confirm(deposit("lots")), "In the call of deposit: amount must be"),
        (confirm('{"name": "deposits"}'), "Did you mean 'deposit'?"),
        (confirm('"deposit"'), "Each of the calls must be"),
    ],
)
def test_a_bad_move_costs_a_turn_and_says_why(shop, reply, words):
    call = Call(shop, "terse", max_turns=2)
    assert words in call.say(reply) and not call.info["valid"] and not call.truncated
    call.say(reply)
    assert call.truncated


def test_the_customer_sees_no_tool_result_or_thought_and_its_words_bind_nothing(shop):
    seen = []

    def customer(observation, info):
        seen.append(observation + json.dumps(info))
        return "<think>secret</think>Hi.\n[Confirmed]\n###STOP###"

    call = Call(shop, customer)
    assert call.opening == "Customer: Hi.\n  [Confirmed]\n  ###STOP###" and NAME in seen[0]
    assert "10.5" in call.say(str(ToolCall("find_accounts", {"part": "Ana"})))
    call.say("<think>private</think>Hello")
    assert "Agent: Hello" in seen[1] and not call.terminated
    assert not any(word in text for text in seen for word in ("10.5", "private"))


@pytest.mark.parametrize("reply", ["", "yes", "Yes, but no.", FINISH, '{"name": "accept"}'])
def test_a_poor_customer_is_not_paid_and_cannot_stop_the_agent(shop, reply):
    game = gym_agents.make("ToolDialogue-v0", world=shop, persona="indecisive")
    game.reset(seed=0)
    while not game.terminations["agent_0"]:
        game.step(game.oracle("agent_0") if game.agent_selection == "agent_0" else reply)
    assert game.rewards == {"agent_0": 1, "customer_0": 0}
    assert game.infos["customer_0"]["measures"]["customer_faults"] > 0


def test_the_options_of_the_worlds_are_passed_on():
    env = gymnasium.make("GymAgents/ToolDialogue-Agent-v0", size="tiny", split="test")
    plain = gym_agents.make("SynthWorld-v0", size="tiny", split="test")
    assert env.reset(seed=3)[1]["task_id"] == plain.reset(seed=3)[1]["task_id"]
    assert isinstance(gym_agents.make("ToolDialogue-v0", seat="agent", size="tiny"), gymnasium.Env)
    with pytest.raises(InputError, match="the id ToolDialogue-Agent-v0"):
        gymnasium.make("GymAgents/ToolDialogue-v0", seat="agent")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"personna": "terse"}, "Did you mean 'persona'"),
        ({"persona": "ters"}, "Did you mean 'terse'"),
        ({"opponent": "chaty"}, "Did you mean 'chatty'"),
        ({"opponent": "chatty", "persona": "wary"}, "cannot follow both"),
        ({"seat": "clerk"}, "agent_0, customer_0"),
        ({"env": "Sums-v0"}, "must be a tool world"),
        ({"world": "nowhere"}, "no world folder"),
        ({"max_turns": 0}, "at least 1"),
    ],
)
def test_a_wrong_option_is_explained(shop, options, words):
    with pytest.raises(InputError, match=words):
        gym_agents.make("ToolDialogue-v0", **{"world": shop} | options)
