"""Whatever a model writes is read or refused, and what we write in its place is read back."""

import json
from contextlib import suppress
from fractions import Fraction
from functools import partial
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gym_agents import InvalidAction, parse_tool_call
from gym_agents.core.actions import extract_action
from gym_agents.envs.household.generated import spelling
from gym_agents.envs.household.generated.wording import TEMPLATES
from gym_agents.envs.negotiation.bargaining.prices import MAX_CENTS, read_price, write_price
from gym_agents.envs.negotiation.moves import read_reply
from gym_agents.envs.negotiation.multi_issue.portions import read_portion, write_portion
from gym_agents.envs.puzzles.replies import parse_direction, parse_place
from gym_agents.envs.questions.marks import answers_given
from gym_agents.envs.questions.matching import number_in, plain
from gym_agents.envs.search import tags
from gym_agents.envs.sql import wording as sql
from gym_agents.envs.sql.expansion import grows_too_large
from gym_agents.envs.swe.locating import read_locations
from gym_agents.envs.swe.python_tool import wording as python
from gym_agents.envs.team.debate.ballot import read_answer, read_vote
from gym_agents.envs.toolworld.dialogue.moves import Prompt, Response, read_response
from gym_agents.envs.toolworld.tau2.arithmetic import evaluate
from gym_agents.envs.web.browser.actions import Action, parse_action
from gym_agents.repos.results import read_junit
from gym_agents.serve.messages import Refusal, read_frame, read_reset
from tests.properties.damage import spoilt
from tests.properties.seeded import seeded

CALL = '{"name": "pay", "arguments": {"to": "Zoë", "cents": 250, "tags": ["a", null]}}'


def household(reply):
    command = spelling.tidy(reply)
    return spelling.readings(command) or spelling.advice(command)


def price(reply):
    return read_price(read_reply(reply).terms, "$")


def portion(reply):
    return read_portion(read_reply(reply).terms, (2, 1, 3))


PARSERS = {
    "action": (extract_action, "<think>hm</think>\n<action>go to bed 1</action>"),
    "tool call": (parse_tool_call, CALL, f"<tool_call>{CALL}</tool_call>", f"```json\n{CALL}\n```"),
    "browser": (parse_action, "type[3][hello]", 'type(3, "a\\nb")', "press[2][Control+a]", "scroll down"),
    "household": (household, "Put the mug 1 in/on shelf 2.", "clean pot 1 with sink 1"),
    "direction": (parse_direction, "I will go **left**.", "\\boxed{up}"),
    "cell": (parse_place, "reveal 2 5", "<answer>row 1, column 3</answer>"),
    "price": (price, "offer 120", "I counter-offer $1,299.99. Fair?", "```\noffer 7.50\n```"),
    "portion": (portion, "offer 2 books, 1 hat", "propose books=2 hats=1", "offer 1 0 3"),
    "vote": (partial(read_vote, candidates=["debater_1", "debater_2"]), "Debater 2.", "1"),
    "debate": (partial(read_answer, has_tools=True), f"{CALL}<why>It is owed.</why>"),
    "customer": (partial(read_response, prompt=Prompt("confirmation")), str(Response("No.", False)), "Yes!"),
    "search": (tags.read_action, "<search>Port Ash</search>"),
    "sql": (sql.read_action, "<sql>```sql\nSELECT 1```</sql>"),
    "subqueries": (grows_too_large, 'WITH a(x) AS (SELECT 1), "b" AS (SELECT x, x FROM a) SELECT * FROM b'),
    "python": (python.read_action, "<python>\n  print(1)\n</python>", "```py\nx = 1\n```"),
    "arithmetic": (evaluate, "(12.5 + 3) * -2 / 7", "2 ** 10 // 3"),
    "marks": (answers_given, "So \\boxed{\\frac{1}{2}}.\n#### 0.5", "The answer is <answer>B</answer>"),
    "number": (number_in, "-$1,234.50", "\\frac{3}{4}", "1.5e3 / 2"),
    "spelling": (plain, '**"The New-York, Times."**'),
    "locations": (lambda reply: read_locations(reply.split(), "/repo"), "/repo/a.py::B::c ./d.py"),
}


@pytest.mark.parametrize("name", PARSERS)
def test_a_spoilt_reply_is_read_or_refused_with_a_short_message(name):
    parse, *replies = PARSERS[name]
    for reply in replies:
        parse(reply)
    for reply in spoilt(1000, *replies):
        try:
            parse(reply)
        except InvalidAction as error:
            assert 0 < len(str(error)) < 500, reply


@seeded
@given(st.integers(1, MAX_CENTS - 1), st.sampled_from("$€£¥"), st.text())
def test_a_price_is_read_back_whatever_talk_follows(cents, currency, talk):
    reading = read_reply(f"offer {write_price(cents, currency)}\n{talk}")
    assert (reading.verb, read_price(reading.terms, currency)) == ("offer", cents)


@seeded
@given(st.tuples(*[st.integers(0, 9)] * 3))
def test_a_portion_is_read_back(kept):
    assert read_portion(read_reply(f"offer {write_portion(kept)}").terms, (9, 9, 9)) == kept


@seeded
@given(st.integers(0, 9_999_999), st.text(st.characters(exclude_categories=["Cc", "Cs"])))
def test_typed_text_is_read_back(number, text):
    action = Action("type", number, text)
    assert parse_action(str(action)) == parse_action(f"type({number}, {json.dumps(text)})") == action


@seeded
@given(st.sampled_from(list(TEMPLATES)), st.sampled_from([str, str.upper, "`{}`".format, " {}.".format]))
def test_a_household_command_is_read_however_it_is_dressed(verb, dress):
    names = {"thing": "mug 2", "receptacle": "shelf 11", "tool": "knife 1"}
    [action] = [each for each in household(dress(TEMPLATES[verb].format(**names))) if each.verb == verb]
    assert {name for name in names if getattr(action, name) == names[name]} == {
        name for name in names if f"{{{name}}}" in TEMPLATES[verb]
    }


@seeded
@given(
    st.integers(0, 999), st.integers(0, 999), st.sampled_from(["reveal {} {}", "({}, {})", "row {} col {}"])
)
def test_a_cell_is_read_back(row, column, form):
    assert parse_place(form.format(row, column)) == (row, column)


@seeded
@given(st.integers(-(10**12), 10**12), st.integers(1, 10**6))
def test_a_number_has_one_value_in_every_spelling(top, bottom):
    spellings = [f"{top}/{bottom}", f"{top:,} / {bottom}", f"$\\frac{{{top}}}{{{bottom}}}$"]
    assert {number_in(each) for each in spellings} == {Fraction(top, bottom)}


@seeded
@given(st.integers(-999, 999), st.integers(-999, 999), st.integers(1, 999))
def test_arithmetic_keeps_precedence(a, b, c):
    assert evaluate(f"{a} - {b} * 2 / {c}") == round(a - b * 2 / c, 2)


def test_text_that_was_made_inert_is_no_action():
    for text in spoilt(100, "<search>a</search> <answer>b</answer>", "<sql>a</sql> <answer>b</answer>"):
        for module in (tags, sql):
            with pytest.raises(InvalidAction):
                module.read_action(module.inert(text))


def test_a_spoilt_frame_gives_a_sound_reset_or_a_refusal():
    for text in spoilt(150, '{"type": "reset", "data": {"seed": 12, "split": "test", "episode_id": "a"}}'):
        with suppress(Refusal):
            seed = read_reset(read_frame(text)[1]).seed
            assert seed is None or (type(seed) is int and 0 <= seed < 2**128)


@seeded
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), st.text('<>/a ="&'))
def test_a_failed_test_is_found_in_any_log(name, noise):
    [case] = read_junit(f"{noise}<testcase name={quoteattr(name)}><failure/></testcase>{noise}")
    assert (case.outcome, case.aliases[0]) == ("failed", name)
