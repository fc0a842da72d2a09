"""`gym-agents synth from-prompt`."""

from typing import Any

import click

from gym_agents.cli.shared import json_flag, out_folder, stdout_kept_clean
from gym_agents.cli.synth.printing import print_report


@click.command("from-prompt")
@click.argument("text")
@click.option("--agent", required=True, help="Who proposes it: openai:MODEL, vllm:MODEL or hf:MODEL.")
@out_folder
@click.option(
    "--base-url", metavar="URL", help="The server of openai: or vllm:.  [default: $OPENAI_BASE_URL]"
)
@click.option("--tasks", type=int, default=10, show_default=True, help="How many tasks to ask for.")
@click.option("--tries", type=int, default=5, show_default=True, help="The most replies to ask for.")
@click.option("--max-tokens", type=int, default=8000, show_default=True, help="The longest reply.")
@click.option("--temperature", type=float, help="[default: for hf: and vllm:, 1; otherwise the server's]")
@click.option("--device", default="auto", show_default=True, help="For hf: cpu, cuda or cuda:N.")
@click.option("--seed", type=int, default=0, show_default=True, help="Seeds an hf: or vllm: model.")
@json_flag
def command(text: str, agent: str, out: str, as_json: bool, **settings: Any) -> None:
    """Have a model propose the world that TEXT describes."""
    from gym_agents.synthesis.from_prompt.job import synth_from_prompt

    with stdout_kept_clean():
        report = synth_from_prompt(text, agent, out, progress=True, **settings)
    if report.tasks < settings["tasks"]:
        shortfall = f"The best reply has {report.tasks} proved tasks, not {settings['tasks']}."
        click.echo(f"{shortfall} A larger --tries goes on from there.", err=True)
    print_report(report, as_json, report.tasks)
