import asyncio
import json

import pytest

import gym_agents
from gym_agents import GymAgentsError, InfrastructureError, InputError
from gym_agents.cli import main
from gym_agents.models import Completion
from gym_agents.synthesis.from_prompt import trial
from gym_agents.synthesis.from_prompt.draft import Faults, read_draft
from gym_agents.synthesis.from_prompt.job import synth_from_prompt
from gym_agents.synthesis.from_prompt.proving import prove_draft
from gym_agents.synthesis.from_prompt.wording import example
from tests.support.server import completion, serve

GUARD = "0 < amount <= member.fines"
INVARIANT = "all(m.fines >= 0 for m in members)"


def edited(old, new):
    assert old in example()
    return example().replace(old, new, 1)


def faults_of(reply):
    try:
        return "\n".join(prove_draft(read_draft(reply))[1])
    except Faults as found:
        return "\n".join(found.faults)


def replying(*replies):
    waiting = list(replies)
    return serve(lambda body: completion(waiting.pop(0)) if isinstance(waiting[0], str) else waiting.pop(0))


def synth(url, out, **settings):
    return synth_from_prompt("a library", "openai:m", out, base_url=url, **{"tasks": 3} | settings)


AMBIGUOUS = edited('"where":{"name":"Ana Lee"},', "")


def test_the_example_in_the_prompt_passes_the_gate_with_rewards_worked_out_from_the_tools():
    gated, faults = prove_draft(read_draft(example()))
    payment, question, forbidden = gated.world.tasks
    assert faults == []
    assert [(change.key, change.values) for change in payment.changes] == [({"member_id": 1}, {"fines": 150})]
    assert (question.answer.value, forbidden.refusal) == ("2025-03-12", "owes_fines")
    assert sorted(task.split for task in gated.world.tasks) == ["test", "train", "train"]


@pytest.mark.parametrize(
    "wrapping",
    [
        "Here {it} is:\n```json\n%s\n```\nEnjoy!",
        '<think>{"spec": 1}</think>%s',
        '{"a": 1} or %s',
        'I mended {"tasks": [1]} and {"rows": ...}: %s',
    ],
)
def test_the_object_is_found_among_other_text(wrapping):
    assert read_draft(wrapping % example()).spec.name == "library"


BROKEN = {
    "prose": ("A library has books.", "holds no JSON object"),
    "a program": ('```python\nloans = [{"title": "Emma"}]\n```', "Write no code"),
    "truncated": (example()[:900], "stops before its end"),
    "bad JSON": (edited('"rows":{', '"rows":{,'), "not valid"),
    "deep": ('{"spec":' + "[" * 100_000, "nested too deeply"),
    "not finite": (edited("4.5", "NaN"), "impossible number"),
    "huge": (example() + " " * 200_000, "longer than 200000"),
    "wrong key": (
        edited('"guards"', '"gaurds"'),
        "spec.tools.2: Unknown key 'gaurds'. Did you mean 'guards'?",
    ),
    "missing key": (edited('"today":"2025-03-01",', ""), "spec.today: this key is required"),
    "a reward": (edited('"steps"', '"changes":[],"steps"'), "tasks.0: Unknown key 'changes'"),
    "code": (edited(GUARD, "__import__('os').getcwd()"), "not part of the expression language"),
    "loops": (edited(GUARD, "any(True" + " for m in members" * 4 + ")"), "nests more than 3"),
    "no invariant": (edited(INVARIANT, "1 == 1"), "state at least one"),
    "broken invariant": (edited(GUARD, "0 < amount"), 'invariant is broken ("Fines are never negative."'),
    "ambiguous": (AMBIGUOUS, "the request fits several rows"),
    "ungrounded": (edited("pay 3 towards", "pay towards"), "leaves out a value that the solution needs (3)"),
    "unknown tool": (edited('"tool":"pay_fine"', '"tool":"pay_fines"'), "Did you mean 'pay_fine'?"),
    "wrong type": (edited("4.5", '"lots"'), "members.0.fines must be an amount"),
    "wrong column": (edited('"fines":4.5', '"fine":4.5'), "Did you mean 'fines'?"),
    "dangling": (edited('"member_id":1,"title"', '"member_id":9,"title"'), "row of members that does not"),
    "yes or no": (
        edited('"due":"row.due"', '"due":"row.due < today()"'),
        "can be guessed. Ask for a name",
    ),
    "other words": (edited("bring Dune back", "return it"), '{"value": ..., "words": ...}'),
    "many rows": (edited('"loans":[', '"loans":[' + "{}," * 200), "202 rows in one table"),
}


@pytest.mark.parametrize(("reply", "expected"), BROKEN.values(), ids=BROKEN)
def test_a_broken_reply_is_told_what_to_mend(reply, expected):
    assert expected in faults_of(reply)


def test_the_faults_of_every_tool_invariant_and_table_are_told_at_once():
    reply = edited(GUARD, "amont > 0").replace("contains(", "holds(").replace("m.fines", "m.owed")
    faults = faults_of(reply.replace("4.5", '"lots"').replace("2025-03-09", "soon"))
    assert all(word in faults for word in ("amont", "holds", "m.owed", "members.0.fines", "loans.0.due"))


def test_an_answer_may_be_written_as_money_or_a_date_and_the_models_type_is_not_shown():
    draft = json.loads(example())
    owed = {"tool": "finish", "arguments": {"answer": {"from": "find_members", "field": "fines"}}}
    look_up = {"tool": "find_members", "arguments": {"name": "Ana Leeson"}}
    draft["tasks"].append({"request": "What does Ana Leeson owe?", "steps": [look_up, owed]})
    draft["tasks"][2]["type"] = "refusal"
    _, due, forbidden, fines = prove_draft(read_draft(json.dumps(draft)))[0].world.tasks
    assert due.answer.accepts("March 12, 2025") and not due.answer.accepts("March 9, 2025")
    assert fines.answer.accepts("$12.00") and not fines.answer.accepts(1200)
    assert forbidden.type == "written"


@pytest.mark.long
def test_more_tries_go_on_from_a_world_that_lacks_tasks(tmp_path):
    with replying(AMBIGUOUS, example()) as (url, seen):
        assert [synth(url, tmp_path, tries=tries).tasks for tries in (1, 1, 3, 5)] == [2, 2, 3, 3]
    assert len(seen) == 2


def test_a_repeated_task_is_rejected():
    draft = json.loads(example())
    draft["tasks"].append(draft["tasks"][1] | {"request": "Ana Lee asks when Dune is due."})
    assert "repeats an earlier task" in faults_of(json.dumps(draft))


def test_the_model_gets_its_faults_back_until_the_world_passes(tmp_path, monkeypatch, capsys):
    key = "sk-0123456789abcdef"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    out = tmp_path / "world"
    with replying(f"Your key is {key}.", (503, "busy"), AMBIGUOUS, example()) as (url, seen):
        line = f"synth from-prompt library --agent openai:m --base-url {url} --tasks 3 --out {out} --json"
        for _ in range(2):
            with pytest.raises(SystemExit) as stopped:
                main(line.split())
            assert (stopped.value.code, json.loads(capsys.readouterr().out)["tasks"]) == (0, 3)
    assert len(seen) == 4
    *_, shown, told = (message["content"] for message in seen[-1]["body"]["messages"])
    assert shown == AMBIGUOUS and "tasks.0" in told and "Name what tells the rows apart" in told
    assert not any(key.encode() in path.read_bytes() for path in out.iterdir())
    options = {"world": out, "split": "all"}
    assert gym_agents.evaluate("ToolWorld-v0", "oracle", tmp_path / "run", options=options).success_rate == 1


def test_failure_keeps_the_exchange_and_more_tries_go_on_from_it(tmp_path):
    with replying("No.", "Never.", AMBIGUOUS) as (url, seen):
        for _ in range(2):
            with pytest.raises(GymAgentsError, match=r"(?s)in 2 tries.*no JSON object.*exchange\.json"):
                synth(url, tmp_path, tries=2)
        tries = json.loads((tmp_path / "exchange.json").read_text())["tries"]
        assert [each["reply"] for each in tries] == ["No.", "Never."] and len(seen) == 2
        with pytest.raises(InputError, match="tasks was 3 and is now 4"):
            synth(url, tmp_path, tasks=4)
        report = synth(url, tmp_path, tries=3)
    assert (report.tasks, report.reasons) == (2, {"the request fits several rows": 1})


def test_a_reply_that_asks_for_endless_work_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "CPU_SECONDS", 1)
    costly = "amount"
    for _ in range(20):
        costly = f"({costly} in [1, 2, 3, 4, 5])"
    verdict = trial.try_reply(edited(GUARD, costly), tmp_path)
    assert verdict.proved == 0 and "too much time" in verdict.faults[0]


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        ((401, "who?"), InputError, "wants a key|refused the key"),
        ((500, "on fire"), InfrastructureError, "failed 5 times"),
        ((200, "<html>"), InfrastructureError, "something other than a chat completion"),
        ((400, "context length exceeded"), InputError, "do not fit the model's context"),
    ],
)
def test_a_server_that_fails_leaves_the_folder_free(tmp_path, reply, error, words):
    with serve(lambda body: reply) as (url, _), pytest.raises(error, match=words):
        synth(url, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_reply_too_long_to_send_back_is_dropped(tmp_path):
    with (
        replying("No.", (400, "context length exceeded"), "No.") as (url, seen),
        pytest.raises(GymAgentsError),
    ):
        synth(url, tmp_path, tries=2)
    assert [len(each["body"]["messages"]) for each in seen] == [2, 4, 2]


def test_a_model_object_works_inside_a_running_loop_and_is_asked_for_missing_tasks(tmp_path):
    requests = []

    class Fixed:
        async def generate(self, request):
            requests.append(request)
            return Completion("No." if requests[1:] else example())

        async def close(self):
            pass

    async def notebook():
        return synth_from_prompt("a library", Fixed(), tmp_path, tasks=5, tries=2)

    assert asyncio.run(notebook()).tasks == 3
    assert "3 tasks, and 5 were asked for" in requests[1].messages[-1].content


@pytest.mark.parametrize(
    ("text", "agent", "settings", "words"),
    [
        (" ", "openai:m", {}, "Describe the world"),
        ("shop", "oracle", {}, "Choose from: hf:MODEL, openai:MODEL"),
        ("shop", "openai:m", {}, "needs a server"),
        ("shop", "openai:m", {"tries": 0}, "tries must be"),
        ("shop", "openai:m", {"tasks": 51}, "at most 50 tasks"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, monkeypatch, text, agent, settings, words):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(InputError, match=words):
        synth_from_prompt(text, agent, tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()
