import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gym_agents import InvalidAction, ToolCall, extract_action, parse_tool_call

CALL = '{"name": "pay", "arguments": {"to": "Ana"}}'


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("  go north\n", "go north"),
        ("<think>maybe <action>south</action></think> go north", "go north"),
        ("<think>a</think>go <think>b</think>north", "go north"),
        ("the template opened this</think>go north", "go north"),
        ("go north<think>cut off", "go north"),
        ("Like <action>this</action>. So: <action> go north </action> ok", "go north"),
        ("<action>never closed", "<action>never closed"),
    ],
)
def test_the_action_is_the_reply_without_thoughts_or_its_last_action_block(reply, action):
    assert extract_action(reply) == action


@pytest.mark.parametrize(
    "action",
    [
        CALL,
        f"```json\n{CALL}\n```",
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"I will use {{braces}} and call {CALL} now.",
        f'The row {{"name": "Ana"}} fits. <tool_call>{CALL}</tool_call>',
        f'The row {{"name": "Ana", "id": 3}} fits, so: {CALL}',
        '{"name": "pay", "parameters": {"to": "Ana"}}',
        '{"name": "pay", "arguments": "{\\"to\\": \\"Ana\\"}"}',
    ],
)
def test_a_call_is_read_in_each_usual_form(action):
    assert parse_tool_call(action) == ToolCall("pay", {"to": "Ana"})


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        ("pay Ana", "Reply with a tool call"),
        (CALL + CALL, "one tool call"),
        ('{"name": 3}', "name of a tool"),
        ('{"name": "pay", "arguments": [1]}', "JSON object"),
        ('{"name": "pay", "arguments": {"name": "finish"}', "not valid JSON"),
        ('{"name": "pay", "arguments": {"sum": NaN}}', "out of range"),
        ('{"name": "pay", "arguments": {"sum": 1e400}}', "out of range"),
        ('{"name": ' + "[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_call_is_refused_with_what_is_wrong(action, complaint):
    with pytest.raises(InvalidAction, match=complaint):
        parse_tool_call(action)


TRICKY = st.lists(
    st.sampled_from(["<think>", "</think>", "<action>", "</action>", "```", '"', "{", "}"]) | st.text()
)


@settings(derandomize=True)
@given(TRICKY.map("".join))
def test_any_argument_survives_being_written_and_read(text):
    call = ToolCall("say", {"text": text})
    assert parse_tool_call(extract_action(str(call))) == call
