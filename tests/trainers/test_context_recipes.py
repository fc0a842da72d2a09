"""Training with a context strategy or with help: the shipped recipes, critics, imitation and refusals."""

import json
import math
from pathlib import Path

import pytest

from gym_agents import InputError, evaluate, read_episodes, train
from gym_agents.agents import ChatAgent, Prompt
from gym_agents.agents.context.settings import BUILT_IN
from gym_agents.core.episode import HELPED
from gym_agents.trainers.recipe import load_recipe
from tests.support.commands import ROOT
from tests.support.context import LEDGER, Saying, save_asking_model
from tests.support.learning import metrics, recipe, stage, weights
from tests.support.needs import skip_without_trl

RECIPES = sorted((ROOT / "trainers" / "context").glob("*.yaml"))
HELP, PRICED = {"help": {"to": "oracle"}}, {"rewards": {"help": {"cost": 0.1}}}
MEMORY = {"context": {"name": "memory", "budget": 400, "memory_tokens": 2}}
IMITATION = {"imitation": {"steps": 1, "tasks": 2, "learning_rate": 1e-3}}


@pytest.fixture(scope="module")
def asking(tmp_path_factory):
    return save_asking_model(tmp_path_factory.mktemp("asking"))


def on_the_ledger(model, stages, prompt, **settings):
    return recipe(model, LEDGER, stages, prompt=prompt, env_options={"lines": 3}, device="cpu", **settings)


def test_each_strategy_has_a_recipe():
    assert {path.stem for path in RECIPES} == {*BUILT_IN, "help", "own_strategy"}


@pytest.mark.long
@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_each_recipe_runs_for_a_step_and_its_checkpoint_keeps_the_prompt(
    tiny_model, tmp_path, path, monkeypatch
):
    monkeypatch.chdir(ROOT)
    smaller = [f"model={tiny_model}", "max_tokens=3", "env_options.max_turns=2", "stages.grpo.group_size=2"]
    smaller += [f"stages.{name}.{key}=1" for name in load_recipe(path).stages for key in ("steps", "tasks")]
    smaller += ["prompt.context.memory_tokens=3"] if path.stem in ("memory", "curator") else []
    smaller += [f"prompt.context.actor=hf:{tiny_model}"] if path.stem == "curator" else []
    result = train(path, tmp_path, overrides=smaller)
    assert not result.errors and all(row["episodes"] and not row["overflows"] for row in metrics(tmp_path))
    assert all(row["trained_tokens"] for row in metrics(tmp_path) if row["method"] == "imitation")
    kept = json.loads(Path(result.checkpoint, "prompt.json").read_text())
    assert kept.pop("format") == 1 and Prompt(**kept) == load_recipe(path, smaller).prompt


@pytest.mark.long
@pytest.mark.parametrize(
    "method",
    [
        {"method": "gigpo"},
        {"method": "ppo"},
        {"method": "ppo", "advantage": "turn_gae", "critic": {"kind": "central"}},
        {"method": "grpo", "loss": {"kl": {"use": "reward"}}},
    ],
    ids=["gigpo", "ppo", "central", "kl"],
)
def test_requests_are_trained_and_helpers_moves_are_not(asking, tmp_path, method):
    stages = stage(**method, **PRICED, steps=1, tasks=2, group_size=6)
    settings = on_the_ledger(
        asking, stages, MEMORY | HELP, evaluation={"every": 1, "tasks": 8, "temperature": 1}
    )
    trained = train(settings, tmp_path).checkpoint
    turns = [turn for episode in read_episodes(tmp_path) for turn in episode.turns]
    moves = [turn for turn in turns if HELPED in turn.extras]
    assert moves and not any(turn.tokens for turn in moves)
    [row] = metrics(tmp_path)
    assert row["trained_tokens"] == sum(len(turn.tokens.sampled) for turn in turns if turn.tokens)
    assert row["logprob_gap"] < 1e-3 and math.isfinite(row.get("value_loss", 0))
    assert (weights(trained) != weights(asking)).any()
    held_out = [
        turn for each in read_episodes(tmp_path / "evaluations" / "step-000000") for turn in each.turns
    ]
    assert any(turn.extras.get("aside") == "help" for turn in held_out)
    assert not any(HELPED in turn.extras for turn in held_out)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["shared", "central"])
def test_a_critic_values_a_frozen_actors_moves_even_where_the_policy_wrote_nothing(
    tiny_model, tmp_path, kind
):
    (tmp_path / "own.py").write_text(
        "from gym_agents.agents import Page\n"
        "async def own(desk):\n"
        "    if len(desk.moves) == 1:\n"
        "        await desk.write(Page('Note?'), 'note')\n"
        "    return await desk.ask(Page(desk.observation))\n"
    )
    prompt = {"context": {"name": f"{tmp_path}/own.py:own", "budget": 200, "actor": f"hf:{tiny_model}"}}
    costs = {"turns": {"cost": 0.5}}
    stages = stage("ppo", advantage="turn_gae", critic={"kind": kind}, rewards=costs, steps=1, tasks=2)
    train(on_the_ledger(tiny_model, stages, prompt), tmp_path / "run")
    [row] = metrics(tmp_path / "run")
    assert row["value_loss"] > 0 and not row["skipped_updates"]


def test_imitating_a_run_leaves_out_the_moves_of_its_helper(tiny_model, tmp_path):
    agent = ChatAgent(Saying(["first", "<help>", "ok"]), None, Prompt(**HELP))
    evaluate(LEDGER, agent, tmp_path / "shown", options={"lines": 3, "split": "train"}, tasks=1)
    stages = {"imitation": IMITATION["imitation"] | {"tasks": 1, "run": str(tmp_path / "shown")}}
    train(on_the_ledger(tiny_model, stages, {}), tmp_path / "run")
    # Each byte of the two replies is a token, and so is the end of each.
    assert metrics(tmp_path / "run")[0]["trained_tokens"] == len("first") + len("ok") + 2


@pytest.mark.parametrize(
    ("stages", "prompt", "message"),
    [
        (IMITATION, MEMORY, "memory context cannot be imitated"),
        (stage(), HELP, "Help would be free in the stage rl"),
        (stage("rejection"), HELP, "cannot charge for help"),
        (stage(), {"context": {"name": "window", "budget": 2}}, "max_tokens must be below"),
        (stage(**PRICED), {"help": {"to": "hf:/no/such/folder"}}, "/no/such/folder"),
    ],
)
def test_a_dry_run_refuses_what_cannot_work(tiny_model, tmp_path, stages, prompt, message):
    with pytest.raises(InputError, match=message):
        train(on_the_ledger(tiny_model, stages, prompt), tmp_path, dry_run=True)


@pytest.mark.parametrize("trainer", ["trl", "verl", "skyrl"])
@pytest.mark.parametrize("prompt", [MEMORY, {"help": {"to": None}}], ids=["context", "help"])
def test_the_adapters_refuse_a_context_and_help(tiny_model, tmp_path, trainer, prompt):
    skip_without_trl() if trainer == "trl" else pytest.importorskip("pyarrow")
    settings = {"trainer": trainer, "env": LEDGER, "model": tiny_model, "stages": stage(), "prompt": prompt}
    with pytest.raises(InputError, match=f"{trainer} trainer cannot honour prompt.{next(iter(prompt))}"):
        train(settings, tmp_path, dry_run=True)
