"""Time a whole GRPO iteration of the local trainer against TRL's own `environment_factory`, on the CPU.

Both sides get the same weights, LoRA, prompt, tool world, tasks and number of turns, and both take one
optimiser step on every episode. TRL's tool loop refuses SmolLM2's chat template, so both use Qwen2.5's.
The first run teaches the model to call tools under it, in a few minutes, and keeps it in `.peers/`.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import datasets
import peft
import transformers
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

import gym_agents
from gym_agents import Episode
from gym_agents.trainers.advantages.outcomes import grpo

FOLDER = Path(__file__).resolve().parents[1] / ".peers" / "trl-iteration"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TURNS, MAX_TOKENS, RANK, LEARNING_RATE = 3, 56, 16, 2e-4
# At 1, the taught model repeats itself word for word, which would flatter the local trainer's prefix tree.
TEMPERATURE = 1.2
WORLD: dict[str, Any] = {"world": str(FOLDER / "worlds" / "world-0000"), "max_turns": TURNS}
RECIPE = {"env": "ToolWorld-v0", "env_options": WORLD, "max_tokens": MAX_TOKENS, "device": "cpu"}


@dataclass
class Iteration:
    seconds: float
    episodes: int
    distinct: int
    calls: int
    """Those that the world accepted."""
    sampled_tokens: int
    tokens: int
    """In all rows, prompts and tool results included."""
    grad_norm: float


def prepare() -> Path:
    """Give a model that calls tools. Each part that is done is kept."""
    base, start = FOLDER / "base", FOLDER / "start"
    if not start.exists():
        print("Teaching the model to call tools, once.", flush=True)
        gym_agents.synth_worlds(FOLDER / "worlds", size="tiny", tasks=200)
        tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        tokenizer.chat_template = (resources.files("trl") / "chat_templates/qwen2_5.jinja").read_text()
        tokenizer.save_pretrained(base)
        transformers.AutoModelForCausalLM.from_pretrained(MODEL).save_pretrained(base)
        stages = {"imitation": {"steps": 16, "tasks": 2, "learning_rate": 1.5e-3}}
        taught = gym_agents.train({**RECIPE, "model": str(base), "stages": stages}, FOLDER / "imitation")
        network = peft.AutoPeftModelForCausalLM.from_pretrained(str(taught.checkpoint), dtype="float32")
        network.merge_and_unload().save_pretrained(FOLDER / "partial")
        tokenizer.save_pretrained(FOLDER / "partial")
        (FOLDER / "partial").rename(start)
        shutil.rmtree(base)
        shutil.rmtree(FOLDER / "imitation")
    return start


def never_zero(groups: Sequence[Sequence[Episode]]) -> list[list[list[Any]]]:
    """GRPO, nudged: the local trainer skips an episode whose advantage is zero, and TRL does not."""
    by_group: Any = grpo(groups)
    return [[[value or 1e-3 for value in episode] for episode in group] for group in by_group]


def local_iteration(model: Path, tasks: int, group_size: int, out: Path) -> tuple[Iteration, list[int]]:
    stage = {"steps": 1, "tasks": tasks, "group_size": group_size, "learning_rate": LEARNING_RATE}
    stages = {"grpo": {**stage, "temperature": TEMPERATURE, "advantage": f"{__file__}:never_zero"}}
    gym_agents.train({**RECIPE, "model": str(model), "lora": {"rank": RANK}, "stages": stages}, out)
    row, episodes = json.loads((out / "metrics.jsonl").read_text()), list(gym_agents.read_episodes(out))
    turns = [turn for episode in episodes for turn in episode.turns]
    tokens = [turn.tokens for turn in turns if turn.tokens]
    if row["trained_tokens"] != sum(len(each.sampled) for each in tokens):
        raise SystemExit("The local trainer left episodes out, so the sides cannot be compared.")
    iteration = Iteration(
        row["play_seconds"] + row["update_seconds"],
        len(episodes),
        len({tuple(turn.reply for turn in episode.turns) for episode in episodes}),
        sum(turn.valid for turn in turns),
        row["trained_tokens"],
        sum(len(each.added + each.sampled) for each in tokens),
        row["grad_norm"],
    )
    return iteration, [episode.task.seed for episode in episodes if episode.attempt == 0]


class World:
    """The tool world as TRL wants it. A method is added for each tool."""

    def __init__(self) -> None:
        self._env = gym_agents.make("ToolWorld-v0", **WORLD)

    def reset(self, **row: Any) -> str:
        self._reward, self._calls, self._is_over = 0.0, 0, False
        return str(self._env.reset(seed=row["seed"])[0])

    def _call(self, name: str, arguments: Any) -> str:
        if self._is_over:
            return "The task is over."
        result, reward, *endings, info = self._env.step(json.dumps({"name": name, "arguments": arguments}))
        self._reward, self._calls, self._is_over = (
            self._reward + reward,
            self._calls + info["valid"],
            any(endings),
        )
        return str(result)


def tool_method(name: str) -> Callable[..., str]:
    def call(self: World, **arguments: Any) -> str:
        return self._call(name, arguments)

    call.__name__ = name
    return call


def reward(completions: list[Any], environments: list[World], **_: Any) -> list[float | None]:
    """TRL samples once more after each call that it makes, so the last turn's call is made here."""
    for messages, world in zip(completions, environments, strict=True):
        for call in messages[-1].get("tool_calls", [])[:1]:
            world._call(call["function"]["name"], call["function"]["arguments"])
    # Nudged like `never_zero`, so that equal rewards leave a gradient too.
    return [world._reward + 1e-6 * number for number, world in enumerate(environments)]


class Stopwatch(transformers.TrainerCallback):
    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self.started = time.perf_counter()

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.seconds = time.perf_counter() - self.started


def trl_iteration(model: Path, seeds: list[int], group_size: int, micro_batch: int, out: Path) -> Iteration:
    info = World()._env.reset(seed=seeds[0])[1]
    for tool in info["tools"]:
        setattr(World, tool["name"], tool_method(tool["name"]))
    prompt = [{"role": "system", "content": info["instructions"]}, {"role": "user", "content": ""}]
    config = GRPOConfig(
        str(out),
        use_cpu=True,
        bf16=False,
        activation_checkpointing=False,
        model_init_kwargs={"dtype": "float32"},
        max_steps=1,
        temperature=TEMPERATURE,
        learning_rate=LEARNING_RATE,
        num_generations=group_size,
        per_device_train_batch_size=micro_batch,
        gradient_accumulation_steps=len(seeds) * group_size // micro_batch,
        max_tool_calling_iterations=TURNS - 1,
        max_completion_length=1024,
        generation_kwargs={"max_new_tokens": MAX_TOKENS},
        logging_steps=1,
        save_strategy="no",
        disable_tqdm=True,
        dataloader_pin_memory=False,
    )
    stopwatch = Stopwatch()
    trainer: Any = GRPOTrainer(
        str(model),
        reward_funcs=reward,
        args=config,
        train_dataset=datasets.Dataset.from_list([{"prompt": prompt, "seed": seed} for seed in seeds]),
        peft_config=peft.LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear"),
        environment_factory=World,
        callbacks=[stopwatch],
    )
    # Schemas that TRL derives from docstrings are longer, which would cost it time.
    trainer._env_tools[None] = [{"type": "function", "function": tool} for tool in info["tools"]]
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    batches = trainer._buffered_inputs
    return Iteration(
        stopwatch.seconds,
        sum(len(batch["advantages"]) for batch in batches),
        len(set(map(str, trainer._logs["completion"]))),
        sum(world._calls for world in trainer.environments),
        sum(int((batch["completion_mask"] * batch["tool_mask"]).sum()) for batch in batches),
        sum(int(batch["prompt_mask"].sum() + batch["completion_mask"].sum()) for batch in batches),
        trainer.state.log_history[0]["grad_norm"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=2)
    parser.add_argument("--group-size", type=int, default=6)
    parser.add_argument("--micro-batch", type=int, default=2, help="TRL's, in episodes")
    asked = parser.parse_args()
    if asked.tasks * asked.group_size % asked.micro_batch:
        parser.error("--micro-batch must divide the number of episodes")
    model = prepare()
    with tempfile.TemporaryDirectory() as scratch:
        ours, seeds = local_iteration(model, asked.tasks, asked.group_size, Path(scratch, "local"))
        theirs = trl_iteration(model, seeds, asked.group_size, asked.micro_batch, Path(scratch, "trl"))
    print(
        f"{'':6}{'seconds':>9}{'episodes':>10}{'distinct':>10}{'tool calls':>12}"
        f"{'sampled':>9}{'tokens':>8}{'grad norm':>11}"
    )
    for name, each in (("local", ours), ("TRL", theirs)):
        print(
            f"{name:6}{each.seconds:9.1f}{each.episodes:10}{each.distinct:10}{each.calls:12}"
            f"{each.sampled_tokens:9}{each.tokens:8}{each.grad_norm:11.3g}"
        )
    print(f"The local iteration is {theirs.seconds / ours.seconds:.1f} times as fast. The target is 3.")
    if min(ours.calls, theirs.calls) < 1.5 * ours.episodes:
        raise SystemExit("A side made too few tool calls for this to be a multi-turn comparison.")


if __name__ == "__main__":
    main()
