"""The main job in one call: generate a world, benchmark a model, train it, and benchmark it again."""

import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from gym_agents.benchmarks.evaluation import evaluate
from gym_agents.benchmarks.metrics import Summary, describe_success
from gym_agents.benchmarks.report import Result, write_report
from gym_agents.core.errors import InfrastructureError, InputError, require_count, require_extra
from gym_agents.core.files import write_json, write_text
from gym_agents.core.outputs import claim_folder
from gym_agents.core.schema import parse_yaml
from gym_agents.rollout.run_folder import RUN_FORMAT
from gym_agents.synthesis.from_db.derive import derive_world
from gym_agents.synthesis.from_db.job import synth_from_db
from gym_agents.synthesis.from_db.reading.copying import read_source
from gym_agents.synthesis.from_db.reading.opening import shown_location, source_name
from gym_agents.synthesis.procedural.job import synth_worlds
from gym_agents.trainers.recipe import Recipe, load_recipe, recipe_yaml
from gym_agents.trainers.training import train
from gym_agents.trainers.watch.metrics_log import read_metrics

LABELS = {"base": "Base", "imitation": "After imitation", "trained": "After GRPO"}

_MANIFEST = "quickstart.json"
_WORLD_TASKS = 1000
_CALLS_PER_TASK = 3
_CONCURRENCY = 100
# A real database's names and values take more tokens to repeat than a generated world's.
_DB_MAX_TOKENS = 64


@dataclass(frozen=True, slots=True)
class QuickstartResult:
    env: str
    env_options: dict[str, Any]
    checkpoints: dict[str, str]
    results: dict[str, Summary]
    """The benchmarks of the `base`, `imitation` and `trained` models."""
    report: str


def quickstart(
    out: str | os.PathLike[str] | None = None,
    *,
    db: str | os.PathLike[str] | None = None,
    tasks: int = 200,
    overrides: Sequence[str] = (),
    progress: bool = False,
) -> QuickstartResult:
    """Run the job on a generated world, or on one made from the database `db`. The same call resumes."""
    require_count("tasks", tasks)
    folder = (
        Path(out or (f"runs/quickstart-{source_name(db)}" if db else "runs/quickstart"))
        .expanduser()
        .resolve()
    )
    recipe = _recipe(folder / "world", overrides, from_db=db is not None)
    if db is not None:
        # A source that gives no task is refused before anything is loaded or written.
        derive_world(read_source(db), tasks=1, seed=0, tables=(), tiny=True)
    require_extra("train", "torch", "transformers", "peft")
    from gym_agents.trainers.local.policy import load_policy, verify_recipe

    verify_recipe(recipe)
    if not (folder / _MANIFEST).exists():
        # A recipe that does not fit the model is refused now, not after the first benchmark.
        load_policy(recipe)

    def announce(text: str) -> None:
        if progress:
            print(text, file=sys.stderr)

    def benchmark(name: str, model: str, step: int) -> Result:
        run = folder / f"eval-{name}"
        summary = evaluate(
            recipe.env,
            f"hf:{model}",
            run,
            options=recipe.env_options,
            tasks=tasks,
            max_tokens=recipe.max_tokens,
            concurrency=_CONCURRENCY,
            device=recipe.device,
            progress=progress,
        )
        if summary.errors:
            raise InfrastructureError(
                f"{summary.errors} episodes were lost to errors. First: {summary.first_error}"
            )
        announce(f"{LABELS[name]}: {describe_success(summary)}")
        return Result(LABELS[name], summary, run, step)

    settings = {"db": db and shown_location(db), "tasks": tasks, "recipe": recipe.identity()}
    with claim_folder(folder, _MANIFEST, RUN_FORMAT, settings):
        announce("1/4 Generating a tool world")
        if db is None:
            world = synth_worlds(folder / "world", size="tiny", tasks=_WORLD_TASKS)
        else:
            world = synth_from_db(db, folder / "world", tasks=_WORLD_TASKS, tiny=True)
        announce(
            f"{world.tools} tools and {world.tasks} proved tasks, of which {world.test_tasks} are held out"
        )
        announce(f"2/4 Benchmarking {recipe.model}")
        results = {"base": benchmark("base", recipe.model, 0)}
        announce("3/4 Training: imitation of the oracle, then GRPO")
        write_text(folder / "recipe.yaml", recipe_yaml(recipe))
        trained = train(recipe.model_dump(), folder / "train", progress=progress)
        announce("4/4 Benchmarking both checkpoints")
        checkpoints = {"imitation": trained.checkpoints["imitation"], "trained": trained.checkpoints["grpo"]}
        results["imitation"] = benchmark(
            "imitation", checkpoints["imitation"], recipe.stages["imitation"].steps
        )
        results["trained"] = benchmark("trained", checkpoints["trained"], trained.steps)
        report, metrics = folder / "report.html", read_metrics(folder / "train", trained.steps)
        write_report(report, f"Quickstart: {recipe.model}", settings, list(results.values()), metrics)
        summaries = {name: each.summary for name, each in results.items()}
        result = QuickstartResult(recipe.env, recipe.env_options, checkpoints, summaries, str(report))
        write_json(folder / "summary.json", {"format": RUN_FORMAT, **asdict(result)})
    return result


def _recipe(world: Path, overrides: Sequence[str], *, from_db: bool) -> Recipe:
    path = resources.files("gym_agents.trainers") / "quickstart.yaml"
    data = parse_yaml(path.read_text("utf-8"), path)
    data["env_options"]["world"] = str(world)
    recipe = load_recipe(data | {"max_tokens": _DB_MAX_TOKENS} if from_db else data, overrides)
    if list(recipe.stages) != ["imitation", "grpo"]:
        raise InputError(
            "The quickstart has the stages imitation and grpo. For others, use `gym-agents train`."
        )
    for name in recipe.env_options.keys() - {"world", "max_turns"}:
        raise InputError(f"The quickstart takes env_options.max_turns only, not {name!r}.")
    if (recipe.env, recipe.env_options["world"]) != (data["env"], str(world)):
        raise InputError("The quickstart makes its own world. For another, use `gym-agents train`.")
    require_count("env_options.max_turns", recipe.env_options["max_turns"], _CALLS_PER_TASK)
    return recipe
