"""Critics, seats, stored runs, resuming and faults, in whole training runs on the tiny tasks."""

import json
import re
from pathlib import Path

import peft
import pytest
import torch
import transformers
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gym_agents
from benchmarks.tiny_tasks import Doors, Signals
from gym_agents import GameOutcome, InfrastructureError, InputError, Outcome, evaluate, read_episodes, train
from gym_agents.benchmarks.report.results import first_and_last
from gym_agents.trainers import Estimate
from gym_agents.trainers.local import critic, learner
from gym_agents.trainers.local.players import Players
from gym_agents.trainers.recipe import load_recipe
from tests.support.learning import DOORS, SIGNALS, metrics, recipe, stage, weights
from tests.support.models import plain_logprobs, save_tiny_model
from tests.support.vllm_server import serve_vllm


def warned(out):
    return [[each.partition(":")[0] for each in row["warnings"]] for row in metrics(out)]


def spy(monkeypatch, owner, name):
    """Record the arguments and the result of each call."""
    calls, real = [], getattr(owner, name)

    def recording(*arguments, **keywords):
        calls.append((arguments, real(*arguments, **keywords)))
        return calls[-1][1]

    monkeypatch.setattr(owner, name, recording)
    return calls


# Critics


class Fated(Doors):
    """The first door's colour decides the return, whatever is done."""

    def act(self, action):
        return Outcome("owl", done=self.turn == 2, success=self.turn == 2 and len(self.task[0][0]) == 5)


@pytest.mark.long
@pytest.mark.parametrize("method", ["ppo", "turn_ppo"])
def test_a_critic_learns_to_predict_returns_while_it_warms_up(starts, tmp_path, method):
    stages = stage(method, steps=9, tasks=32, updates=4, critic={"warmup": 8, "learning_rate": 2e-3})
    train(recipe(starts[DOORS], f"{__name__}:Fated", stages), tmp_path)
    rows = metrics(tmp_path)
    assert rows[0]["explained_variance"] == 0 and rows[-1]["explained_variance"] > 0.8
    assert [bool(row["trained_groups"]) for row in rows] == [False] * 8 + [True]
    assert not any(row["warnings"] for row in rows)


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "critics", "sees_both"), [("shared", 1, False), ("separate", 2, False), ("central", 1, True)]
)
def test_only_a_central_critic_sees_the_other_seats_secret(
    starts, tmp_path, monkeypatch, kind, critics, sees_both
):
    reads = spy(monkeypatch, critic.Critics, "read")
    train(recipe(starts[SIGNALS], SIGNALS, stage("maac", steps=1, critic={"kind": kind})), tmp_path)
    (owner, groups), (_, readings) = reads[0]
    template = next(iter(owner.models.values())).template
    first, opening = readings[0], groups[0][0].turns[:2]
    seen = template.decode(first.ids[: first.mask.index(True)])
    assert len(owner.models) == critics and opening[0].observation in seen
    assert (opening[1].observation in seen) == sees_both and opening[0].reply not in seen


def test_a_central_critic_reads_a_game_longer_than_its_context(tmp_path):
    model = save_tiny_model(tmp_path / "model", family="gpt2", max_position_embeddings=96)
    stages = stage("maac", steps=1, tasks=2)
    train(
        recipe(str(model), SIGNALS, stages, prompt={"template": "{{ observation }}{{ history[:0] }}"}),
        tmp_path / "run",
    )
    [row] = metrics(tmp_path / "run")
    assert row["value_loss"] is not None and not row["overflows"]


def test_a_kl_reward_is_zero_at_first_and_then_the_log_ratio(starts, tmp_path, monkeypatch):
    calls = spy(monkeypatch, learner.Learner, "_charged")
    stages = stage(
        "reinforce_pp", tasks=16, learning_rate=5e-3, loss={"kl": {"use": "reward", "weight": 0.5}}
    )
    train(recipe(starts[DOORS], DOORS, stages), tmp_path)
    first, second = (batch.groups[0][0].turns[0] for _, batch in calls)
    network, tokens = transformers.AutoModelForCausalLM.from_pretrained(starts[DOORS]), second.tokens
    before = plain_logprobs(network, [*tokens.added, *tokens.sampled])[-len(tokens.sampled) :].sum().item()
    assert abs(first.rewards.get("kl", 0)) < 1e-4 < abs(second.rewards["kl"])
    assert second.rewards["kl"] == pytest.approx(-0.5 * (sum(tokens.logprobs) - before), abs=1e-4)


# Seats


@pytest.mark.long
def test_each_adapter_is_trained_in_its_own_stage_and_loads_alone(starts, tmp_path):
    first = stage(seats={"left": "train:talker", "right": "oracle"})["rl"]
    second = stage(seats={"left": "frozen:talker", "right": "train:listener"})["rl"]
    result = train(
        recipe(starts[SIGNALS], SIGNALS, {"one": first, "two": second}, lora={"rank": 4}), tmp_path
    )
    one, two = map(Path, result.checkpoints.values())
    assert torch.equal(weights(one), weights(two))
    assert torch.equal(weights(one / "policies/talker"), weights(two / "policies/talker"))
    assert len({weights(each).sum().item() for each in (two, *two.glob("policies/*"))}) == 3
    tokens = list(read_episodes(tmp_path))[-1].turns[0].tokens
    network = peft.AutoPeftModelForCausalLM.from_pretrained(two / "policies/talker")
    expected = plain_logprobs(network, [*tokens.added, *tokens.sampled])[-len(tokens.sampled) :]
    assert tokens.logprobs == pytest.approx(expected.tolist(), abs=1e-4)
    assert all(row["logprob_gap"] < 1e-3 for row in metrics(tmp_path))


@pytest.mark.long
def test_a_named_policy_of_the_model_is_found_in_a_later_stage_too(starts, tmp_path):
    first = recipe(starts[SIGNALS], SIGNALS, stage(steps=1, seats={"left": "train:old"}))
    model = Path(train(first, tmp_path / "first").checkpoint)
    stages = {"one": stage(steps=1)["rl"], "two": stage(steps=1, seats={"left": "frozen:old"})["rl"]}
    last = Path(train(recipe(str(model), SIGNALS, stages), tmp_path / "second").checkpoint)
    assert not torch.equal(weights(model / "policies/old"), weights(model))
    assert torch.equal(weights(model / "policies/old"), weights(last / "policies/old"))


def test_a_policy_that_joins_in_a_later_stage_is_not_reported_as_stale(starts, tmp_path):
    stages = {"one": stage(steps=1)["rl"], "two": stage(steps=1, seats={"left": "train:new"})["rl"]}
    train(recipe(starts[SIGNALS], SIGNALS, stages), tmp_path)
    assert [row["staleness"] for row in metrics(tmp_path)] == [0, 0]


class Lopsided(Signals):
    """Two seats always win, and the third always loses."""

    seats = ("left_0", "right_0", "right_1")

    def act(self, actions):
        rewards = {seat: {"task": -2.0 if seat == "left_0" else 1.0} for seat in self.seats}
        return GameOutcome(done=True, rewards=rewards, success=self.seats[1:])


def test_held_out_figures_and_the_report_are_those_of_the_learning_seats(starts, tmp_path):
    env, stages = f"{__name__}:Lopsided", stage(steps=1, tasks=1, seats={"left": "random"})
    train(recipe(starts[SIGNALS], env, stages, evaluation={"every": 1, "tasks": 4}), tmp_path)
    held_out = metrics(tmp_path)[0]["held_out"][env]
    assert (held_out["success_rate"], held_out["mean_reward"]) == (1, 1)
    assert [each.summary.success_rate for each in first_and_last(tmp_path)] == [1, 1]
    rewards = (tmp_path / "report.html").read_text().split('aria-label="Mean reward"')[1].split("</svg>")[0]
    assert sorted(re.findall(r'cx="([0-9.]+)" cy="0.0" r="5"', rewards)) == ["0.0", "720.0"]


def test_adapters_share_one_copy_of_the_base(starts, tmp_path):
    players = Players(load_recipe(recipe(starts[SIGNALS], SIGNALS, stage(), lora={})), None, tmp_path)
    players.admit(["train:other"], None)
    for first, second in zip(*(each.network.parameters() for each in players.policies.values()), strict=True):
        assert (first.data_ptr() == second.data_ptr()) != first.requires_grad


def test_a_past_checkpoint_plays_with_its_old_weights_and_is_not_trained(starts, tmp_path):
    stages = stage(steps=3, learning_rate=5e-3, self_play={"every": 9, "current": 0})
    train(recipe(starts[SIGNALS], SIGNALS, stages), tmp_path)
    last = list(read_episodes(tmp_path))[-1]
    network = transformers.AutoModelForCausalLM.from_pretrained(starts[SIGNALS])
    for turn in last.turns[:2]:
        tokens = turn.tokens
        old = plain_logprobs(network, [*tokens.added, *tokens.sampled])[-len(tokens.sampled) :].tolist()
        assert (tokens.logprobs == pytest.approx(old, abs=1e-4)) == (last.seats[turn.seat].player == "past-0")
    assert all(row["logprob_gap"] < 1e-3 for row in metrics(tmp_path))


# Warm starts


def test_imitation_of_a_run_takes_its_successes_in_the_models_own_tokens(starts, tmp_path):
    evaluate(DOORS, "random", tmp_path / "run", options={"split": "train"}, tasks=40)
    solved = {each.task.seed for each in read_episodes(tmp_path / "run") if each.success}
    train(
        recipe(starts[DOORS], DOORS, stage("imitation", steps=1, tasks=40, run=str(tmp_path / "run"))),
        tmp_path / "out",
    )
    copied = list(read_episodes(tmp_path / "out"))
    assert 0 < len(solved) < 20 and {each.task.seed for each in copied} == solved
    assert metrics(tmp_path / "out")[0]["trained_tokens"] == 2 * sum(len(each.turns) for each in copied)


@pytest.mark.parametrize(
    ("agent", "split", "message"), [("oracle", "test", "held-out"), ("noop", "train", "keep: all")]
)
def test_a_run_of_test_tasks_or_of_failures_is_refused(starts, tmp_path, agent, split, message):
    evaluate(DOORS, agent, tmp_path / "run", options={"split": split}, tasks=2)
    with pytest.raises(InputError, match=message):
        train(recipe(starts[DOORS], DOORS, stage("imitation", run=str(tmp_path / "run"))), tmp_path / "out")


def test_rejection_sampling_trains_on_distinct_successes_alone(starts, tmp_path):
    train(recipe(starts[DOORS], DOORS, stage("rejection", steps=1, group_size=32)), tmp_path)
    solved = [each for each in read_episodes(tmp_path) if each.success]
    distinct = {(each.group, *(turn.reply for turn in each.turns)): each for each in solved}
    tokens = sum(len(turn.tokens.sampled) for each in distinct.values() for turn in each.turns if turn.valid)
    assert len(distinct) < len(solved) and metrics(tmp_path)[0]["trained_tokens"] == tokens


def test_a_checkpoint_is_shown_the_prompt_that_it_was_trained_with(starts, tmp_path):
    # This prompt is new to the model, so it is the penalty that gives a signal.
    stages = stage("rebn", steps=1, invalid_penalty=0.1)
    settings = recipe(starts[DOORS], DOORS, stages, prompt={"choices": True, "history": 1})
    checkpoint = train(settings, tmp_path / "run").checkpoint
    evaluate(DOORS, f"hf:{checkpoint}", tmp_path / "eval", tasks=1, max_tokens=2)
    [played] = read_episodes(tmp_path / "eval")
    assert played.turns[0].extras["shown"].endswith("Choices: gold | iron | tin")
    assert [turn.context for turn in played.turns[:3]] == [0, 0, 1]
    assert metrics(tmp_path / "run")[0]["logprob_gap"] < 1e-3


@pytest.mark.long
def test_the_pool_keeps_only_the_snapshots_that_a_resumed_run_may_meet(starts, tmp_path, monkeypatch):
    def interrupted(self, step, *arguments):
        if step.number == 4:
            raise KeyboardInterrupt
        return real(self, step, *arguments)

    def pool():
        return sorted(path.name for path in (tmp_path / "pool").iterdir())

    real, stages = (
        learner.Learner.learn,
        stage(steps=5, tasks=1, self_play={"every": 1, "size": 1, "current": 0}),
    )
    settings = recipe(starts[SIGNALS], SIGNALS, stages, checkpoint_every=2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(learner.Learner, "learn", interrupted)
        train(settings, tmp_path)
    assert pool() == ["past-1", "past-2", "past-3"]
    assert train(settings, tmp_path).steps == 5
    assert pool() == ["past-4"]


# Resuming


@pytest.mark.long
@pytest.mark.parametrize(
    ("env", "stages"),
    [
        (DOORS, stage("ppo", steps=4, tasks=16, loss={"kl": {"weight": 0.5}})),
        (
            DOORS,
            stage(
                "tree_grpo", steps=4, replay={"episodes": 8}, loss={"entropy": 0.1, "corridor": {"high": 1}}
            ),
        ),
        (SIGNALS, stage(steps=4, seats={"left": "train:a", "right": "train:b"}, self_play={"every": 1})),
    ],
    ids=["critic", "replay", "pool"],
)
def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(
    starts, tmp_path, monkeypatch, env, stages
):
    def interrupted(self, step, *arguments):
        if step.number == 4:
            raise KeyboardInterrupt
        return real(self, step, *arguments)

    real, stages = learner.Learner.learn, {"first": stage(steps=1)["rl"]} | stages
    settings = recipe(starts[env], env, stages, checkpoint_every=1, lora={"rank": 4})
    unbroken = Path(train(settings, tmp_path / "unbroken").checkpoint)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(learner.Learner, "learn", interrupted)
        train(settings, tmp_path / "resumed")
    resumed = Path(train(settings, tmp_path / "resumed").checkpoint)
    for path in unbroken.rglob("adapter_config.json"):
        assert torch.allclose(
            weights(path.parent), weights(resumed / path.parent.relative_to(unbroken)), atol=1e-5
        )
    assert len(list(read_episodes(tmp_path / "resumed"))) == len(list(read_episodes(tmp_path / "unbroken")))


# Faults


class Unreliable(Doors):
    """With the tin key the server dies, or pays NaN, or says far too much. Every other episode pays 1."""

    def __init__(self, fault: str, **options):
        super().__init__(**options)
        self.fault = fault

    def act(self, action):
        if action != "tin":
            return Outcome("out", success=True)
        if self.fault == "error":
            raise InfrastructureError("the server is down")
        return (
            Outcome("owl " * 3000)
            if self.fault == "overflow"
            else Outcome("", done=True, rewards={"task": float("nan")})
        )


gym_agents.register("Unreliable-v0", Unreliable)


@pytest.mark.long
@pytest.mark.parametrize("method", ["grpo", "gigpo", "rebn", "ppo"])
@pytest.mark.parametrize(
    ("fault", "warning"), [("error", "errors"), ("nan", "errors"), ("overflow", "overflow")]
)
def test_a_lost_episode_is_reported_and_is_not_a_failure_to_learn_from(
    starts, tmp_path, method, fault, warning
):
    settings = recipe(
        starts[DOORS], "Unreliable-v0", stage(method, steps=1, group_size=4), env_options={"fault": fault}
    )
    checkpoint = train(settings, tmp_path).checkpoint
    assert warned(tmp_path) == [["no signal", warning]]
    assert torch.equal(weights(checkpoint), weights(starts[DOORS]))


def test_an_overflow_can_be_scored_as_the_agents_failure(starts, tmp_path):
    stages = stage(steps=1, group_size=4, overflow="score")
    train(recipe(starts[DOORS], "Unreliable-v0", stages, env_options={"fault": "overflow"}), tmp_path)
    assert warned(tmp_path) == [["overflow"]] and metrics(tmp_path)[0]["trained_groups"]


class Thankless(Doors):
    def act(self, action):
        return Outcome("owl", done=self.turn == 2)


@pytest.mark.long
@pytest.mark.parametrize("method", ["grpo", "reinforce_pp", "ppo"])
def test_a_kl_reward_alone_is_no_signal(starts, tmp_path, method):
    stages = stage(method, steps=1, loss={"kl": {"use": "reward", "weight": 0.1}})
    checkpoint = train(recipe(starts[DOORS], f"{__name__}:Thankless", stages), tmp_path).checkpoint
    assert warned(tmp_path) == [["no signal"]]
    assert torch.equal(weights(checkpoint), weights(starts[DOORS]))


def test_a_corridor_leaves_replayed_episodes_their_ratio(starts, tmp_path):
    train(recipe(starts[DOORS], DOORS, stage("epo", learning_rate=5e-3, replay={})), tmp_path)
    first, second = metrics(tmp_path)
    assert first["clip_fraction"] == 0 < second["clip_fraction"]


def flat_targets(groups, values):
    returns = [[episode.reward for episode in group] for group in groups]
    return Estimate(returns, returns)


def test_targets_of_another_shape_than_the_values_are_refused(starts, tmp_path):
    with pytest.raises(InputError, match="targets in the shape of the values"):
        train(recipe(starts[DOORS], DOORS, stage("ppo", advantage=f"{__name__}:flat_targets")), tmp_path)


def not_a_number(groups):
    return [[float("nan") if episode.attempt else 1.0 for episode in group] for group in groups]


def test_an_advantage_that_is_not_a_number_is_reported_and_changes_nothing(starts, tmp_path):
    result = train(recipe(starts[DOORS], DOORS, stage(advantage=f"{__name__}:not_a_number")), tmp_path)
    assert warned(tmp_path) == [["not finite"]] * 2
    assert torch.equal(weights(result.checkpoint), weights(starts[DOORS]))


def test_a_critic_that_gives_nan_harms_no_policy(starts, tmp_path, monkeypatch):
    def broken(model):
        torch.nn.init.constant_(real(model).network.get_output_embeddings().bias, torch.nan)
        return model

    real = critic._with_value_head
    monkeypatch.setattr(critic, "_with_value_head", broken)
    result = train(recipe(starts[DOORS], DOORS, stage("ppo", tasks=16)), tmp_path)
    assert warned(tmp_path) == [["not finite"]] * 2
    assert torch.equal(weights(result.checkpoint), weights(starts[DOORS]))


# Watching


def test_a_run_is_benchmarked_plotted_and_copied_to_tensorboard(starts, tmp_path, capsys):
    stages = stage(steps=3, mutual_information={"every": 2, "samples": 12})
    train(recipe(starts[DOORS], DOORS, stages, evaluation={"every": 2, "tasks": 10}), tmp_path, progress=True)
    rows, runs = metrics(tmp_path), sorted((tmp_path / "evaluations").iterdir())
    assert [run.name for run in runs] == ["step-000000", "step-000002", "step-000003"]
    assert {each.task.split for each in read_episodes(runs[1])} == {"test"}
    assert (
        rows[1]["held_out"][DOORS]["success_rate"]
        == json.loads((runs[1] / "summary.json").read_text())["success_rate"]
    )
    # Random play does not depend on the door.
    assert [abs(row.get("mutual_information", 1)) < 0.1 for row in rows] == [True, False, True]
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("mean_reward")
    assert [each.value for each in events] == pytest.approx([row["mean_reward"] for row in rows])
    assert (tmp_path / "report.html").read_text().count("<polyline") >= 5
    assert "training 3/3 rl: success" in capsys.readouterr().err


# A vLLM server as the sampler


@pytest.mark.long
@pytest.mark.parametrize(("staleness", "expected"), [(0, [0, 0, 0, 0]), (2, [0, 1, 2, 2])])
def test_a_server_samples_with_weights_no_staler_than_asked(starts, tmp_path, staleness, expected):
    with serve_vllm(starts[DOORS]) as (url, _):
        stages = stage(steps=4, tasks=4, learning_rate=5e-3, loss={"tis": {}})
        sampler = {"base_url": url, "staleness": staleness}
        train(recipe(starts[DOORS], DOORS, stages, lora={"rank": 4}, sampler=sampler), tmp_path)
    rows = metrics(tmp_path)
    assert [row["staleness"] for row in rows] == expected
    assert [row["logprob_gap"] > 1e-3 for row in rows] == list(map(bool, expected))


def test_a_server_is_refused_without_lora(starts, tmp_path):
    with pytest.raises(InputError, match="needs `lora`"):
        train(recipe(starts[DOORS], DOORS, stage(), sampler={}), tmp_path)
