"""`gym-agents train`."""

from pathlib import Path

import click

from gym_agents.cli.shared import (
    executor_option,
    json_flag,
    out_folder,
    print_json,
    print_table,
    stdout_kept_clean,
)


@click.command("train")
@click.argument("recipe")
@click.argument("overrides", metavar="[KEY=VALUE]...", nargs=-1)
@out_folder
@click.option(
    "--dry-run",
    is_flag=True,
    help="Check the recipe, print it in full, and write what another trainer would get.",
)
@executor_option
@json_flag
def command(
    recipe: str, overrides: tuple[str, ...], out: str, dry_run: bool, executor: str, as_json: bool
) -> int:
    """Train a model as a recipe says.

    RECIPE is a YAML file, or a name from `list --recipes`. KEY=VALUE overrides a key, as in
    stages.grpo.steps=5.
    """
    from gym_agents.trainers.recipe import load_recipe, recipe_yaml
    from gym_agents.trainers.training import train

    with stdout_kept_clean():
        result = train(recipe, out, overrides=overrides, dry_run=dry_run, executor=executor, progress=True)
    if as_json:
        print_json(result)
    elif dry_run:
        click.echo(recipe_yaml(load_recipe(result.recipe)), nl=False)
        for path in result.files:
            click.echo(f"Wrote {path}", err=True)
    else:
        checkpoints = [(f"After {stage}", path) for stage, path in result.checkpoints.items()]
        report = [("Report", str(path)) for path in Path(result.out).glob("report.html")]
        print_table([("Steps", result.steps), *checkpoints, *report])
    if result.errors:
        click.echo(f"{result.errors} episodes were lost to errors, and were left out of training.", err=True)
    return 1 if result.errors else 0
