import json
import subprocess
from contextlib import closing

import pytest
from click.testing import CliRunner

import gym_agents
from gym_agents import InputError, export
from gym_agents.agents.protocol import Reply
from gym_agents.cli.export import command
from gym_agents.core.actions import ToolCall
from gym_agents.core.errors import ContextOverflow
from tests.repos.sample import FILES, FIXED, RECORD, call, play_oracle, sample_env, write_files, write_records

pytestmark = pytest.mark.usefixtures("bubblewrap")


def test_locations_are_paid_by_f1(tmp_path):
    with closing(sample_env(tmp_path, mode="locate")) as env:
        for locations, paid in [
            (["calc/__init__.py:double"], 1),
            (["/workspace/calc/__init__.py::double", "./calc/__init__.py: double"], 1),
            (["calc/__init__.py"], 1 / 2),
            (["calc/__init__.py:double", "calc/__init__.py:name"], (1 + 2 / 3) / 2),
            (["calc/__init__.py:double", "a.py", "b.py"], 1 / 2),
            (["tests/test_calc.py"], 0),
            ([], 0),
        ]:
            env.reset(seed=0)
            _, reward, terminated, _, info = call(env, "submit", locations=locations)
            assert (reward, terminated, info["success"]) == (pytest.approx(paid), True, paid == 1)
        replies, reward = play_oracle(env)
        assert (len(replies), reward) == (2, 1)
        env.reset(seed=0)
        assert "Unknown tool" in call(env, "edit", path="a", new="")[0]


class Editor:
    """Fixes the bug, and never submits."""

    def __init__(self, overflows):
        self.overflows = overflows

    async def act(self, view):
        if view.history and self.overflows:
            raise ContextOverflow("full")
        return Reply(str(ToolCall("edit", {"path": "calc/__init__.py", "new": FIXED})))

    async def close(self):
        pass


def evaluated(folder, agent, **options):
    repository = write_files(folder / "repository", FILES)
    options |= {
        "instances": str(write_records(folder, RECORD)),
        "repository": str(repository),
        "split": "all",
    }
    gym_agents.evaluate("SWE-v0", agent, folder / "run", options=options)
    return folder / "run"


@pytest.mark.parametrize("ending", ["terminated", "truncated", "overflow"])
def test_a_prediction_is_a_patch_that_git_applies_however_the_episode_ended(tmp_path, ending):
    agent = "oracle" if ending == "terminated" else Editor(ending == "overflow")
    run = evaluated(tmp_path, agent, max_turns=3)
    assert [each.ending for each in gym_agents.read_episodes(run)] == [ending]
    printed = CliRunner().invoke(command, [str(run), "--format", "swe-bench", "--json"]).stdout
    assert json.loads(printed) == {
        "out": str(run / "predictions.jsonl"),
        "records": 1,
        "errors": 0,
        "held_out": 0,
    }
    prediction = json.loads((run / "predictions.jsonl").read_text())
    patch = prediction.pop("model_patch")
    name = "oracle" if agent == "oracle" else "Editor"
    assert prediction == {"instance_id": "acme__calc-1", "model_name_or_path": name}
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=tmp_path / "repository", check=True)
    assert (tmp_path / "repository" / "calc" / "__init__.py").read_text() == FIXED


def test_bad_exports_are_explained_and_lose_nothing(tmp_path):
    run = evaluated(tmp_path, "noop")
    gym_agents.evaluate("Sums-v0", "oracle", tmp_path / "sums", tasks=1)
    for arguments, settings, message in [
        ((run,), {"format": "swebench"}, "Did you mean 'swe-bench'"),
        ((run, run / "episodes.jsonl"), {}, "part of the run"),
        ((run, run), {}, "cannot be written"),
        ((run,), {"attempt": 1}, "no scored episode with attempt 1"),
        ((tmp_path / "sums",), {}, "holds no patches"),
        ((tmp_path / "absent",), {}, "no file .*run.json"),
    ]:
        with pytest.raises(InputError, match=message):
            export(*arguments, **{"format": "swe-bench"} | settings)
    export(run, tmp_path / "new" / "empty.jsonl", format="swe-bench")
    assert json.loads((tmp_path / "new" / "empty.jsonl").read_text())["model_patch"] == ""
