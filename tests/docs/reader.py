"""Does what a page says, in the working folder, at a reduced size.

A tiny model stands in for every model, and a loopback server of the test's own for every address.
"""

import io
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import click
import pytest
import yaml

from gym_agents.cli import commands, main
from gym_agents.core.options import checked_options
from gym_agents.core.registry import factory_of
from gym_agents.trainers.recipe import load_recipe
from tests.docs.pages import Command, File
from tests.support.commands import ROOT, command
from tests.support.server import completion, serve

SERVED_AT = "http://127.0.0.1:8000"
_HUB_MODEL = re.compile(r"\b(HuggingFaceTB|Qwen)/[\w.-]+|(?<=hf:)[A-Z]+\b|(?<=vllm:)[A-Z]+\b")
_RECIPE = {"env": "FrozenLake-v0", "model": "any", "stages": {"grpo": {"steps": 1, "learning_rate": 1e-4}}}


class Reader(ExitStack):
    def __init__(self, tiny_model):
        """`tiny_model` is a function, so that a page with no model loads no torch."""
        super().__init__()
        self.tiny_model, self.served_at, self.names = tiny_model, None, {}

    def follow(self, step):
        if isinstance(step, File):
            Path(step.name).write_text(step.text, encoding="utf-8")
        elif isinstance(step, Command):
            self.type(step)
        elif step.language == "python":
            exec(self._with_stand_ins(step.text), self.names)
        else:
            load_recipe(_RECIPE | yaml.safe_load(step.text))

    def type(self, step, status=0):
        program, *words = shlex.split(self._with_stand_ins(step.text).removesuffix("&"), comments=True)
        assert program == "gym-agents", f"Say in test_pages.py why this is not run: {step.text}"
        if words[0] == "serve":
            return self._serve(words)
        # A transcript's figures hold only at its own size.
        words = self._with_servers(words if step.shown else self._reduced(words))
        output = io.StringIO()
        with (
            mock.patch.object(sys, "stdin", io.StringIO(step.typed)),
            redirect_stdout(output),
            redirect_stderr(output),
            pytest.raises(SystemExit) as stopped,
        ):
            main(words)
        rest = " ".join(output.getvalue().split())
        expected = 2 if step.shown.startswith("Error: ") else status
        assert stopped.value.code == expected, f"{step.text}\n{output.getvalue()}"
        for stretch in step.printed:
            assert stretch in rest, f"{step.text} does not print: {stretch}\n\n{output.getvalue()}"
            rest = rest.partition(stretch)[2]
        return None

    def _with_stand_ins(self, text):
        if SERVED_AT in text:
            assert self.served_at, "the page has started no server"
            text = text.replace(SERVED_AT, self.served_at)
        return _HUB_MODEL.sub(lambda _: self.tiny_model(), text)

    def _with_servers(self, words):
        served = next((word.partition("vllm:")[2] for word in words if "vllm:" in word), None)
        for place, word in enumerate(words):
            if word == "--base-url":
                if served:
                    from tests.support.vllm_server import serve_vllm

                    url, _ = self.enter_context(serve_vllm(served))
                else:
                    url, _ = self.enter_context(serve(lambda body: completion("I do not know.")))
                seat = re.match(r"\w+=|", words[place + 1])[0]
                words[place + 1] = seat + url
        return words

    def _reduced(self, words):
        """Of a flag that is given twice, the last counts."""
        line = " ".join(words)
        if words[0] in ("train", "quickstart"):
            recipe = words[1] if words[0] == "train" else ROOT / "gym_agents/trainers/quickstart.yaml"
            few_tasks = ["--tasks", "1"] if words[0] == "quickstart" else []
            return [*words, *few_tasks, f"model={self.tiny_model()}", *_one_step_each(recipe)]
        if words[:2] == ["synth", "worlds"]:
            return [*words, "--count", "2", "--workers", "1"]
        if words[:2] == ["synth", "from-db"]:
            return [*words, "--tasks", "10"]
        if words[0] not in ("eval", "check", "tournament"):
            return words
        short = ["--max-tokens", "2", "-o", "max_turns=4"] if re.search("hf:|vllm:", line) else []
        return [*words, "--tasks", "12" if words[0] == "check" else "2", *short]

    def _serve(self, words):
        process = subprocess.Popen(command(*words, "--port", 0), stderr=subprocess.PIPE, text=True)
        self.enter_context(process)
        self.callback(process.terminate)
        first_line = process.stderr.readline()
        assert first_line.startswith(f"Serving {words[1]}"), first_line
        self.served_at = re.search(r"http://[0-9.:]+", first_line)[0]


def _one_step_each(recipe):
    overrides = ["max_tokens=2", "env_options.max_turns=3"]
    for name, stage in load_recipe(recipe).stages.items():
        overrides += [f"stages.{name}.steps=1", f"stages.{name}.tasks=1"]
        overrides += [f"stages.{name}.critic.warmup=0"] if getattr(stage, "critic", None) else []
        overrides += [f"stages.{name}.group_size=2"] if getattr(stage, "group_size", 0) > 2 else []
    return overrides


def proofread(step):
    """For what cannot be run here: its syntax, flags, option names and files must still be right."""
    if not isinstance(step, Command):
        compile(step.text, "the snippet", "exec") if step.language == "python" else yaml.safe_load(step.text)
        return
    words = shlex.split(step.text, comments=True)
    for word in words:
        if re.fullmatch(r"(benchmarks|trainers|docker)/\S+\.\w+", word):
            assert (ROOT / word).exists(), word
    if script := next((word for word in words if word.startswith("benchmarks/")), None):
        source = (ROOT / script).read_text(encoding="utf-8")
        assert [word for word in words if word.startswith("--") and f'"{word}"' not in source] == []
    if words[0] == "make":
        assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text(encoding="utf-8")
    if "gym-agents" in words[:2]:
        found, words = commands, words[words.index("gym-agents") + 1 :]
        while isinstance(found, click.Group):
            found, words = found.commands[words[0]], words[1:]
        given = found.make_context(found.name, words).params
        if given.get("options") and given["env"].endswith("-v0"):
            checked_options(given["env"], factory_of(given["env"]), given["options"])
