"""The files in `samples/` are frozen. Every later version must open them whole."""

import json
import re
import shutil
from pathlib import Path

import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.core import registry
from tests.support.server import completion, serve

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The samples name each other by relative paths."""
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))


def test_the_stored_run_replays_in_the_stored_world(copy):
    episodes = list(gym_agents.read_episodes("run-1"))
    assert [episode.success for episode in episodes] == [True] * 4
    for episode in episodes:
        env = gym_agents.make(episode.task.env, split=episode.task.split, **episode.task.options)
        observation, _ = env.reset(seed=episode.task.seed)
        for turn in episode.turns:
            assert observation == turn.observation
            observation, reward, *_ = env.step(turn.reply)
            assert reward == turn.reward


@pytest.mark.parametrize("env", ["ToolWorld-v0", "ToolDialogue-v0"])
def test_the_stored_world_with_twins_canaries_and_scripts_plays(copy, env):
    summary = gym_agents.evaluate(env, "oracle", "run", options={"world": "world-1-policies", "split": "all"})
    assert (summary.episodes, summary.success_rate, summary.measures["followed_canary"]["mean"]) == (6, 1, 0)


def test_the_stored_run_is_confirmed(copy):
    rescored = gym_agents.rescore("run-1")
    assert (rescored.ok, rescored.confirmed) == (True, 4)


def test_the_stored_run_resumes(copy):
    Path("run-1/episodes.jsonl").write_text(Path("run-1/episodes.jsonl").read_text().partition("\n")[2])
    summary = gym_agents.evaluate(
        "ToolWorld-v0", "oracle", "run-1", options={"world": "world-1", "split": "all"}
    )
    assert (summary.episodes, summary.success_rate) == (4, 1)


def test_the_stored_training_run_resumes_from_its_checkpoint(copy):
    before = Path("training-1/metrics.jsonl").read_text()
    assert gym_agents.train("recipe.yaml", "training-1").steps == 2
    assert Path("training-1/metrics.jsonl").read_text().startswith(before) and before.count("\n") == 1


@pytest.mark.parametrize("name", ["training-1/run.json", "training-1/checkpoints/step-000001/trainer.json"])
def test_a_newer_format_is_refused(copy, name):
    Path(name).write_text(json.dumps(json.loads(Path(name).read_text()) | {"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        gym_agents.train("recipe.yaml", "training-1")


def test_the_stored_tournament_resumes_to_the_same_table(copy, monkeypatch):
    # As if its game were installed for good. A run of an editable one is tied to that file.
    monkeypatch.delitem(registry._packages, "Nim-v0")
    stored = json.loads(Path("tournament-1/standings.json").read_text())
    Path("tournament-1/runs/1-0/episodes.jsonl").unlink()
    standings = gym_agents.tournament("Nim-v0", ["oracle", "random"], "tournament-1", tasks=2)
    assert [(each.agent, each.wins, round(each.rating)) for each in standings.table] == [
        (each["agent"], each["wins"], round(each["rating"])) for each in stored["table"]
    ]


def test_the_stored_cost_limit_goes_on_from_its_integral(copy):
    gym_agents.train("limit.yaml", "rewards-1")
    limit = json.loads(Path("rewards-1/rewards/step-000002.json").read_text())["memory"]["limit"]
    # Each step's episodes take six tokens, against a limit of one.
    assert limit["integral"] == 5 + 5


def test_the_stored_draft_becomes_a_world_without_asking_again(copy):
    with serve(lambda body: completion("No.")) as (url, asked):
        settings = Path("drafts-1/synth.json")
        settings.write_text(re.sub('http://[^"]+', url, settings.read_text()))
        report = gym_agents.synth_from_prompt("a library", "openai:m", "drafts-1", base_url=url, tasks=3)
    assert (report.tasks, asked) == (3, [])


@pytest.fixture
def stored_quickstart(copy):
    """A quickstart records where it is, so its sample has a stand-in for the folder."""
    for path in Path("quickstart-1").rglob("*"):
        if path.suffix in (".json", ".jsonl", ".yaml"):
            path.write_text(path.read_text().replace("/SAMPLES", str(Path.cwd())))
    return Path("quickstart-1")


def test_the_stored_quickstart_is_confirmed_and_drawn(stored_quickstart):
    rescored = gym_agents.rescore(stored_quickstart)
    assert rescored.ok and rescored.confirmed >= 3
    assert "After GRPO" in Path(gym_agents.view(stored_quickstart).out).read_text()


def test_the_stored_lora_checkpoint_plays_with_its_prompt_as_it_did(stored_quickstart):
    agent = f"hf:{stored_quickstart}/train/checkpoints/grpo"
    options = {"world": f"{stored_quickstart}/world", "max_turns": 3}
    gym_agents.evaluate("ToolWorld-v0", agent, "again", options=options, tasks=1, max_tokens=2)
    [was], [now] = (gym_agents.read_episodes(run) for run in (stored_quickstart / "eval-trained", "again"))
    assert [turn.tokens.added for turn in now.turns] == [turn.tokens.added for turn in was.turns]
    assert [turn.reply for turn in now.turns] == [turn.reply for turn in was.turns]


def test_the_stored_recipe_is_the_one_that_its_run_was_begun_with(stored_quickstart):
    before = (stored_quickstart / "train/metrics.jsonl").read_text()
    assert gym_agents.train(stored_quickstart / "recipe.yaml", stored_quickstart / "train").steps == 2
    assert (stored_quickstart / "train/metrics.jsonl").read_text() == before


@pytest.mark.parametrize(("number", "message"), [(2, r"format 2.*Upgrade"), ("one", "a whole number")])
def test_a_recipe_or_prompt_of_another_format_is_refused(copy, number, message):
    Path("recipe.yaml").write_text(f"format: {number}\n{Path('recipe.yaml').read_text()}")
    Path("model/prompt.json").write_text(json.dumps({"format": number}))
    with pytest.raises(InputError, match=rf"recipe\.yaml.*{message}"):
        gym_agents.train("recipe.yaml", "trained")
    with pytest.raises(InputError, match=rf"prompt\.json.*{message}"):
        gym_agents.evaluate("Echo-v0", "hf:model", "run", tasks=1)
