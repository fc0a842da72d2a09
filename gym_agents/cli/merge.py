"""`gym-agents merge`."""

import click

from gym_agents.cli.shared import json_flag, print_json, stdout_kept_clean


@click.command("merge")
@click.argument("checkpoint")
@click.option("--out", metavar="DIR", required=True, help="A new or empty folder.")
@click.option("--dtype", default="float32", show_default=True, help="Or bfloat16 or float16, which round.")
@json_flag
def command(checkpoint: str, out: str, dtype: str, as_json: bool) -> None:
    """Merge a LoRA checkpoint into a plain model folder, for serving."""
    from gym_agents.models.merge import merge_checkpoint

    with stdout_kept_clean():
        folder = merge_checkpoint(checkpoint, out, dtype=dtype)
    if as_json:
        print_json({"out": str(folder)})
    else:
        click.echo(f"Wrote the merged model to {out}")
