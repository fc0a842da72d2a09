import gc
import json
from pathlib import Path

import pytest

trl = pytest.importorskip("trl")

import torch  # noqa: E402
import transformers  # noqa: E402

from gym_agents import InputError, evaluate, read_episodes, train  # noqa: E402
from gym_agents.trainers.local import learner  # noqa: E402
from gym_agents.trainers.trl.grpo import RowTrainer  # noqa: E402
from tests.support.trl_runs import metrics, recipe, warm_start, weights  # noqa: E402


@pytest.fixture(scope="module")
def start(tiny_model, tmp_path_factory):
    return warm_start(tiny_model, tmp_path_factory.mktemp("start"))


@pytest.fixture(autouse=True)
def no_collections(monkeypatch):
    """Each takes longer than a tiny run."""
    monkeypatch.setattr(gc, "collect", lambda *_: 0)


def by_token(groups):
    """A user's estimator, which gives each sampled token a value of its own."""
    return [
        [
            [
                [(each.reward - 0.4) * (number + place + 1) for place in range(len(turn.tokens.sampled))]
                for number, turn in enumerate(each.turns)
            ]
            for each in group
        ]
        for group in groups
    ]


OWN = f"{__file__}:by_token"
CASES = {
    "grpo": ({}, {}),
    "lora, small micro-batches": ({"schedule": "linear"}, {"lora": {"rank": 4}, "micro_batch_tokens": 300}),
    "gigpo, a row a turn": ({"method": "gigpo", "invalid_penalty": 0.1}, {"prompt": {"history": 0}}),
    "own estimator, two seats": ({"advantage": OWN, "group_size": 2}, {"env": "Handshake-v0"}),
    "dr_grpo": ({"method": "dr_grpo", "temperature": 0.8}, {"trainer_options": {"pad_to_multiple_of": 32}}),
    "gspo": ({"method": "gspo", "epochs": 2}, {"micro_batch_tokens": 300}),
    "clipped": ({"updates": 2, "epochs": 2, "loss": {"clip_high": 0.28, "dual_clip": 1.3}}, {}),
    "kl and entropy": ({"loss": {"kl": {"weight": 0.5}, "entropy": 0.1}}, {"micro_batch_tokens": 300}),
    "ppo": ({"method": "ppo"}, {}),
    "forks": ({"method": "tree_grpo", "group_size": 8}, {}),
}


@pytest.mark.long
@pytest.mark.parametrize(("stage", "settings"), CASES.values(), ids=CASES)
def test_trl_is_given_the_local_rows_and_finds_the_local_gradient(
    start, tmp_path, monkeypatch, stage, settings
):
    local_rows, trl_rows = [], []
    real_update, real_loss = learner.update, trl.GRPOTrainer._compute_loss

    def update(policy, optimiser, rows, *rest):
        local_rows.extend((row.ids, row.mask, row.advantages) for row in rows)
        return real_update(policy, optimiser, rows, *rest)

    def loss(self, model, inputs):
        names = ("prompt_ids", "completion_ids", "completion_mask", "tool_mask", "advantages")
        for prompt, ids, present, mask, values in zip(
            *(inputs[name].tolist() for name in names), strict=True
        ):
            blank, end = [0] * len(prompt), sum(present)
            assert not any(mask[end:])
            trl_rows.append((prompt + ids[:end], blank + mask[:end], blank + values[:end]))
        return real_loss(self, model, inputs)

    def rounded(rows):
        return sorted((ids, mask, [round(value, 2) for value in values]) for ids, mask, values in rows)

    monkeypatch.setattr(learner, "update", update)
    monkeypatch.setattr(trl.GRPOTrainer, "_compute_loss", loss)
    given = recipe(start, stage, device="cpu", **settings)
    train(given | {"trainer": "local", "trainer_options": {}}, tmp_path / "local")
    train(given, tmp_path / "trl")
    assert local_rows
    assert rounded(trl_rows) == rounded(local_rows)
    for ours, theirs in zip(metrics(tmp_path / "local"), metrics(tmp_path / "trl"), strict=True):
        assert theirs["grad_norm"] == pytest.approx(ours["grad_norm"], rel=5e-3)
        assert theirs["loss"] == pytest.approx(ours["loss"], abs=2e-3)
    ours, theirs = (weights(tmp_path / trainer / "checkpoints/grpo") for trainer in ("local", "trl"))
    assert (ours - theirs).abs().mean() < 1e-5


def test_observations_get_no_gradient(start, tmp_path, monkeypatch):
    seen, real = [], trl.GRPOTrainer._get_per_token_logps_and_entropies

    def spy(self, model, ids, *arguments, **options):
        logprobs, *rest = real(self, model, ids, *arguments, **options)
        logprobs.register_hook(lambda gradient: seen.extend(zip(ids, gradient, strict=True)))
        return logprobs, *rest

    monkeypatch.setattr(trl.GRPOTrainer, "_get_per_token_logps_and_entropies", spy)
    train(recipe(start, {"steps": 1}), tmp_path)
    sampled_at = {}
    for episode in read_episodes(tmp_path):
        ids, places = (), []
        for turn in episode.turns:
            ids += turn.tokens.added + turn.tokens.sampled
            places += range(len(ids) - len(turn.tokens.sampled), len(ids))
        sampled_at[ids] = places
    assert seen
    for ids, gradient in seen:
        [places] = [each for own, each in sampled_at.items() if tuple(ids[: len(own)].tolist()) == own]
        assert (gradient.nonzero().flatten() + len(ids) - len(gradient)).tolist() == places
        assert places[-1] - places[0] >= len(places), "an observation lies between the replies"


@pytest.mark.long
def test_a_tiny_model_learns_after_an_imitation_stage(tiny_model, tmp_path):
    settings = recipe(tiny_model, {"steps": 25})
    settings["stages"] = {"imitation": {"steps": 9, "tasks": 4, "learning_rate": 6e-3}} | settings["stages"]
    result = train(settings, tmp_path / "train")
    before, after = (
        evaluate("Echo-v0", f"hf:{path}", tmp_path / stage, tasks=200, temperature=1, max_tokens=3)
        for stage, path in result.checkpoints.items()
    )
    assert after.interval[0] > before.interval[1] + 0.2
    assert result.steps == 34
    assert (tmp_path / "train/report.html").is_file()
    assert transformers.AutoConfig.from_pretrained(result.checkpoint).use_cache


@pytest.mark.long
def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(start, tmp_path, monkeypatch):
    def interrupted(self, *arguments):
        if self.state.global_step == 2:
            raise KeyboardInterrupt
        return real(self, *arguments)

    stage = {"steps": 4, "schedule": "linear", "loss": {"kl": {"weight": 1.0}}}
    settings, real = recipe(start, stage, lora={"rank": 4}, device="cpu"), RowTrainer.training_step
    train(settings, tmp_path / "unbroken")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(RowTrainer, "training_step", interrupted)
        train(settings, tmp_path / "resumed")
    assert len(metrics(tmp_path / "resumed")) == 2
    train(settings, tmp_path / "resumed")
    runs = [tmp_path / "unbroken", tmp_path / "resumed"]
    assert torch.allclose(*(weights(run / "checkpoints/grpo") for run in runs), atol=1e-6)
    assert len(list(read_episodes(runs[1]))) == 4 * 4 * 16


def test_a_second_stage_and_held_out_benchmarks_follow_the_first(start, tmp_path):
    settings = recipe(start, env="Handshake-v0", evaluation={"every": 1, "tasks": 2}, bf16=True)
    stage = {"steps": 1, "tasks": 1, "group_size": 2, "learning_rate": 1e-3, "advantage": OWN}
    settings |= {"stages": {"grpo": stage, "rloo": stage}, "gradient_checkpointing": True}
    result = train(settings, tmp_path)
    assert [row["held_out"]["Handshake-v0"]["episodes"] for row in metrics(tmp_path)] == [2, 2]
    assert not torch.equal(*(weights(Path(each)) for each in result.checkpoints.values()))


def test_a_step_with_no_signal_changes_nothing(start, tmp_path):
    result = train(recipe(start, {"group_size": 2, "weight_decay": 0.5}, env="Sums-v0"), tmp_path)
    assert result.steps == 2
    assert torch.equal(weights(Path(result.checkpoint)), weights(Path(start)))


def test_an_update_that_is_not_finite_changes_nothing(start, tmp_path, monkeypatch):
    real = trl.GRPOTrainer._compute_loss
    monkeypatch.setattr(trl.GRPOTrainer, "_compute_loss", lambda *arguments: real(*arguments) * torch.nan)
    result = train(recipe(start), tmp_path)
    assert [row["skipped_updates"] for row in metrics(tmp_path)] == [1, 1]
    assert torch.equal(weights(Path(result.checkpoint)), weights(Path(start)))


def test_a_dry_run_needs_no_gpu_and_leaves_the_folder_free(start, tmp_path):
    stage = {"loss": {"clip_high": 0.28, "tis": {"cap": 4}}}
    settings = recipe(start, stage, device="cuda", bf16=True, trainer_options={"use_vllm": True})
    [path] = train(settings, tmp_path, dry_run=True).files
    config = trl.GRPOConfig(use_cpu=True, **json.loads(Path(path).read_text()))
    assert (config.use_vllm, config.epsilon_high, config.vllm_importance_sampling_clip_max) == (True, 0.28, 4)
    assert train(recipe(start, {"steps": 1}), tmp_path).steps == 1


@pytest.mark.parametrize(
    ("stage", "settings", "message"),
    [
        ({"replay": {}}, {}, "stages.grpo.replay"),
        ({"method": "epo"}, {}, "loss.corridor"),
        ({"loss": {"sequence": "turn"}}, {}, "loss.sequence"),
        ({"loss": {"kl": {"form": "k2"}}}, {}, "k2"),
        ({"loss": {"tis": {}}}, {}, "without use_vllm"),
        ({"loss": {"dual_clip": 1.1}}, {}, "dual_clip"),
        ({"method": "gspo", "advantage": "gigpo"}, {}, "differ by turn"),
        ({"method": "gspo", "loss": {"entropy": 0.1}}, {}, "entropy"),
        ({"method": "rejection"}, {}, "no RL stage"),
        ({}, {"sampler": {}}, "sampler"),
        ({}, {"device": "cuda:1"}, "CUDA_VISIBLE_DEVICES"),
        ({}, {"env": "Handshake-v0", "seats": {"left": "train:left"}}, "named policy"),
        ({}, {"trainer_options": {"use_vlm": True}}, "use_vllm"),
        ({}, {"trainer_options": {"scale_rewards": "batch"}}, "scale_rewards"),
        ({}, {"trainer_options": {"report_to": "wnadb"}}, "wnadb"),
        ({"temperature": 0.001}, {"trainer_options": {"use_vllm": True}}, "vLLM's least"),
    ],
)
def test_what_trl_cannot_honour_is_refused(tiny_model, tmp_path, stage, settings, message):
    with pytest.raises(InputError, match=message):
        train(recipe(tiny_model, stage, **settings), tmp_path / "run", dry_run=True)
    assert not (tmp_path / "run").exists()


def test_a_logger_that_is_not_installed_is_refused_before_any_training(tiny_model, tmp_path):
    with pytest.raises(InputError, match="mlflow, which is not installed"):
        train(recipe(tiny_model, trainer_options={"report_to": "mlflow"}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_several_processes_are_refused(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(InputError, match="one process"):
        train(recipe(tiny_model), tmp_path)
