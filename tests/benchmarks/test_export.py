import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from gym_agents import InputError, evaluate, export, read_episodes, register, tournament
from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import Reply
from gym_agents.agents.scripted import OracleAgent
from gym_agents.cli.export import command
from gym_agents.models.protocol import Completion
from tests.support.envs import Countdown
from tests.support.runs import edit_episodes, lines_of, put

SAMPLES = Path(__file__).parents[1] / "samples"
ENV = "ExportedCountdown-v0"
register(ENV, Countdown)


class Listener:
    """A model that keeps each conversation that it was sent, with its reply."""

    def __init__(self):
        self.calls = []

    async def generate(self, request):
        code = request.messages[-1].content.rpartition("Code ")[2][:6]
        self.calls.append(
            [*((each.role, each.content) for each in request.messages), ("assistant", code[::-1])]
        )
        return Completion(code[::-1], extras={"prompt_tokens": 7, "completion_tokens": 2})

    async def close(self):
        pass


def saying(*replies):
    class Speaker(OracleAgent):
        async def act(self, view):
            said = replies[len(view.history) :]
            return Reply(said[0] if said else await view.oracle())

    return Speaker()


@pytest.mark.parametrize(
    ("prompt", "records"),
    [
        ({}, 1),
        ({"system": "Be brief.", "template": "Turn {{ turn }}: {{ observation }}"}, 1),
        ({"history": 1}, 3),
        ({"template": "{{ history | length }} so far. {{ observation }}"}, 4),
        ({"context": {"name": "window", "budget": 2000}, "history": 1}, 3),
    ],
)
def test_each_reply_is_taught_once_after_exactly_what_the_model_was_sent(tmp_path, prompt, records):
    model = Listener()
    evaluate(ENV, ChatAgent(model, prompt=Prompt(**prompt)), tmp_path, tasks=1)
    assert export(tmp_path).records == records
    taught = [
        [(each["role"], each["content"]) for each in record["messages"][: place + 1]]
        for record in lines_of(tmp_path / "chat.jsonl")
        for place, message in enumerate(record["messages"])
        if message["role"] == "assistant" and message.get("weight", 1)
    ]
    assert taught == model.calls and len(taught) == 4


def test_an_invalid_move_is_shown_but_not_taught(tmp_path):
    evaluate(ENV, saying("oops \ud800\u2028"), tmp_path, tasks=1)
    export(tmp_path)
    [record] = lines_of(tmp_path / "chat.jsonl")
    assert record["messages"][2] == {"role": "assistant", "content": "oops \ufffd\u2028", "weight": 0}
    assert [each.get("weight") for each in record["messages"][4::2]] == [None] * 4


@pytest.fixture(scope="module")
def tool_run(tmp_path_factory):
    class Reasoner(OracleAgent):
        async def act(self, view):
            return Reply(f"<think>a {{plan}}</think>Next: <tool_call>{await view.oracle()}</tool_call>")

    folder = tmp_path_factory.mktemp("tools")
    evaluate("ToolWorld-v0", Reasoner(), folder, options={"world": str(SAMPLES / "world-1"), "split": "all"})
    return folder


def test_tool_calls_are_native_and_answered_under_their_ids(tool_run):
    export(tool_run, format="openai")
    for record, episode in zip(lines_of(tool_run / "openai.jsonl"), read_episodes(tool_run), strict=True):
        assert record.keys() == {"messages", "tools"}
        assert [each["function"] for each in record["tools"]] == list(episode.seats["agent_0"].tools)
        calls, results = record["messages"][2::2], record["messages"][3::2]
        for message, turn in zip(calls, episode.turns, strict=True):
            function = message["tool_calls"][0]["function"]
            made = json.loads(turn.action.partition("<tool_call>")[2].removesuffix("</tool_call>"))
            assert (function["name"], json.loads(function["arguments"])) == (made["name"], made["arguments"])
            assert message["content"] == "<think>a {plan}</think>Next:"
        assert [(each["role"], each["tool_call_id"], each["content"]) for each in results] == [
            ("tool", call["tool_calls"][0]["id"], turn.observation)
            for call, turn in zip(calls, episode.turns[1:], strict=False)
        ]


@pytest.mark.slow
def test_datasets_and_trl_read_the_conversations(tool_run, tmp_path):
    datasets, trl = pytest.importorskip("datasets"), pytest.importorskip("trl")
    import transformers

    path = export(tool_run, tmp_path / "chat.jsonl", format="chat").out
    rows = datasets.Dataset.from_json(path, cache_dir=str(tmp_path / "cache"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(SAMPLES / "model")
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates/qwen3.jinja").read_text()
    for row, episode in zip(rows, read_episodes(tool_run), strict=True):
        text = trl.apply_chat_template({"messages": row["messages"]}, tokenizer, row["tools"])["text"]
        calls = [json.loads(each.partition("</tool_call>")[0]) for each in text.split("<tool_call>\n")[2:]]
        assert calls == [json.loads(turn.action[17:-12]) for turn in episode.turns]
        assert f"<tool_response>\n{episode.turns[1].observation}" in text


def test_seats_successes_and_held_out_tasks(tmp_path):
    evaluate("ToolDialogue-v0", "oracle", tmp_path, tasks=3)
    lost = {"ending": "error", "error": "down"}
    edit_episodes(
        tmp_path, lambda found: (found[0].update(lost), put(found[1], "seats.agent_0.success", False))
    )
    printed = CliRunner().invoke(command, [str(tmp_path), "--json"])
    assert json.loads(printed.stdout) == {
        "out": f"{tmp_path}/chat.jsonl",
        "records": 1,
        "errors": 1,
        "held_out": 1,
    }
    assert "-o split=train" in printed.stderr
    assert export(tmp_path, keep="all").records == 2
    assert export(tmp_path, keep="all", seats=["agent", "customer"]).records == 4
    export(tmp_path, seats="customer")
    [record], customer = (
        lines_of(tmp_path / "chat.jsonl"),
        list(read_episodes(tmp_path))[2].seats["customer_0"],
    )
    assert record["messages"][0]["content"] == customer.instructions


def test_the_train_split_brings_no_warning(tmp_path):
    evaluate(ENV, "oracle", tmp_path, tasks=1, options={"split": "train"})
    assert CliRunner().invoke(command, [str(tmp_path)]).stderr == ""


def test_parquet_keeps_text_and_types(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    evaluate(ENV, saying("=1+1", "é\0\ud800"), tmp_path / "rude", tasks=2, concurrency=1)
    turns = parquet.read_table(export(tmp_path / "rude", format="parquet", rows="turns").out).to_pydict()
    assert turns["reply"][:2] == ["=1+1", "é\0\ufffd"]
    assert (turns["valid"][:3], turns["reward"]) == ([False, False, True], [0, 0, 0, 0, 0, 1] * 2)
    evaluate(ENV, ChatAgent(Listener()), tmp_path / "model", tasks=1)
    [row] = parquet.read_table(export(tmp_path / "model", format="parquet").out).to_pylist()
    assert [row[name] for name in ("success", "turns", "prompt_tokens", "cost")] == [True, 4, 28, None]


def test_no_csv_cell_is_a_formula_whichever_separator_is_assumed(tmp_path):
    replies = ["=1+1", " +1", "\t@SUM(A1)", 'a;"-1', "a\r\n=1", "\uff1d1", 'é, "a-b"', "\U0001f600" * 20_000]
    evaluate(ENV, saying(*replies), tmp_path, tasks=1)
    edit_episodes(tmp_path, lambda episodes: put(episodes[0], "turns.0.rewards.task", -0.5))
    text = Path(export(tmp_path, format="csv", rows="turns").out).read_bytes().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    expected = ["'=1+1", "' +1", "\t'@SUM(A1)", "a;'\"-1", "a\r\n'=1", "'\uff1d1", 'é, "a-b"']
    assert [row["reply"] for row in rows] == [*expected, "\U0001f600" * 16_000 + " [cut]"]
    assert rows[0]["reward"] == "-0.5"
    for separator in ";\t":
        cells = [
            cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row
        ]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))]


def test_a_tournament_is_one_table(tmp_path):
    tournament("Bargaining-v0", ["script:firm", "oracle"], tmp_path, tasks=2)
    with Path(export(tmp_path, format="csv").out).open(encoding="utf-8-sig") as file:
        assert [row["run"] for row in csv.DictReader(file)] == ["runs/0-1"] * 2 + ["runs/1-0"] * 2
    with pytest.raises(InputError, match="part of the run"):
        export(tmp_path, tmp_path / "runs/0-1/episodes.jsonl", format="csv")


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    evaluate(ENV, saying(*["no"] * 8), tmp_path, tasks=1)
    (tmp_path / "chat.jsonl").write_text("earlier")
    for settings, message in [
        ({}, "--keep all"),
        ({"seats": ["agnet_0"]}, "Did you mean 'agent_0'"),
        ({"keep": "best"}, "Unknown value of keep"),
        ({"rows": "turns"}, "goes with csv"),
    ]:
        with pytest.raises(InputError, match=message):
            export(tmp_path, **settings)
    assert [path.read_text() for path in tmp_path.glob("*chat*")] == ["earlier"]
