"""Follows each page of the manual from top to bottom, as a reader would."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import gym_agents
from gym_agents.core import registry
from tests.docs.pages import PAGES, Command, File, Snippet, steps_of
from tests.docs.reader import Reader, proofread
from tests.support.commands import ROOT
from tests.support.needs import skip_unless_installed, skip_without_trl
from tests.support.retail import write_retail
from tests.support.sandboxes import skip_without

# What is only proofread, and where the same is run instead.
NOT_RUN = {
    r"^(make|pip|apt-get|sudo|curl|unzip|git|export|eval|\.ci/|python -m venv)": "installs: test_install",
    r"^(\w+=\S+ )?(docker|vllm|ray) |--executor ray|^RAY_": "servers: sandbox/, models/, test_ray",
    r"python benchmarks/": "measurements: test_benchmarks",
    r"games=alfworld|corpus=wiki|catalog=items|=spider|chinook": "outside data: reference/",
    r"verified\.|runs/swe\b|toolz": "outside repositories: reference/, bugs/",
    r"from-prompt|world=clinic": "a model that can draft a world: test_from_prompt",
    r"train (\S*verl_\S+|recipe\.yaml) --out \S+\s*(#.*)?$": "a GPU: gpu/",
    r"from openenv import": "another client's package: test_official_client",
    r"^site: ": "your own site: test_own_site",
    r"^SOLVER, CRITIC": "a part of a file: test_workflow",
}
NEEDS = {
    r"open_sandbox": lambda: skip_without("bubblewrap"),
    r"trainer=trl": skip_without_trl,
    r"skyrl": lambda: pytest.importorskip("skyrl_gym"),
}
LONG = re.compile(r"^README|(train|guides/worlds|bridges|context|puzzles|serving)\.md")


def _lake(reader):
    gym_agents.evaluate("FrozenLake-v0", "oracle", "runs/lake", options={"difficulty": "easy"}, tasks=1)


def _checkpoint(reader):
    reader.type(Command("gym-agents train grpo_cpu --out runs/train"))


def _library(reader):
    gym_agents.synth_from_db("synthesis/library.sql", "runs/library", tasks=10)


def _worlds(reader):
    gym_agents.synth_worlds("worlds", count=2, size="small")
    reader.names["run_my_agent"] = lambda mcp_url, system, user: None


def _retail(reader):
    folder = Path("tau2-bench/data/tau2/domains/retail")
    folder.mkdir(parents=True)
    write_retail(folder)


def _runs_of_others(reader):
    gym_agents.evaluate("FrozenLake-v0", "oracle", "runs/lake", tasks=20, concurrency=1)
    log = Path("runs/lake/episodes.jsonl")
    first, *others = map(json.loads, log.read_text().splitlines())
    first["turns"][-1]["rewards"]["task"] = 0.5
    log.write_text("".join(f"{json.dumps(each)}\n" for each in [first, *others]))
    shutil.copytree(ROOT / "tests/samples/run-1", "theirs")
    shutil.copytree(ROOT / "tests/samples/world-1", "my/copy/of/the/world")
    Path("maze.py").write_text("from tests.support.envs import Sums\nclass Maze(Sums): pass\n")
    gym_agents.evaluate("maze.py:Maze", "oracle", "their-maze", tasks=1)
    Path("maze.py").rename("my/copy/maze.py")


# What a page takes its reader to have already.
GIVEN = {
    "docs/methods.md": _lake,
    "docs/models.md": _checkpoint,
    "docs/python-worlds.md": _library,
    "docs/reports.md": _runs_of_others,
    "docs/serving.md": _worlds,
    "docs/tau2-retail.md": _retail,
}


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    """A tiny model with room for a world's tools, whose template takes the option that the manual sets."""
    from tests.support.models import CHATML, tiny_network, tiny_tokenizer

    folder = tmp_path_factory.mktemp("model")
    tiny_network(max_position_embeddings=16384).save_pretrained(folder)
    tiny_tokenizer("{% if enable_thinking %}Think.{% endif %}" + CHATML).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.long] if LONG.search(page) else [])
        for page in PAGES
        if steps_of(page)
    ],
)
def test_a_reader_can_follow_the_page(page, tmp_path, monkeypatch, request):
    for folder in ("envs", "synthesis", "trainers"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_targets", dict(registry._targets))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    for name in ("OPENAI_API_KEY", "OUR_KEY", "THEIR_KEY"):
        monkeypatch.setenv(name, "not-a-real-key")
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with Reader(lambda: request.getfixturevalue("stand_in")) as reader:
        GIVEN.get(page, id)(reader)
        for step in steps_of(page):
            if not isinstance(step, File) and any(re.search(pattern, step.text) for pattern in NOT_RUN):
                proofread(step)
                continue
            for env in re.findall(r"\w+-v0", step.text):
                skip_unless_installed(env)
            for pattern, require in NEEDS.items():
                if re.search(pattern, step.text):
                    require()
            if isinstance(step, Command) and "Differences: " in step.shown:
                reader.type(step, status=1)
            else:
                reader.follow(step)


@pytest.mark.parametrize(
    "step",
    [
        Command("gym-agents eval FrozenLake-v0 --agent oracle --no-such-flag --out run"),
        Command("gym-agents play FrozenLake-v0", "Words that it never prints\n"),
        Command("some-other-program"),
        Snippet("yaml", "no_such_key: 1"),
    ],
)
def test_a_wrong_page_fails(step, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((AssertionError, gym_agents.InputError)):
        Reader(None).follow(step)


def test_the_snippets_about_methods_give_what_they_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _lake(None)
    estimator, values = (step.text for step in steps_of("docs/methods.md") if isinstance(step, Snippet))
    *setup, call = values.splitlines()
    names = {}
    exec("\n".join([estimator, *setup]), names)
    assert set(gym_agents.estimate_advantages("runs/lake", names["quick_wins"])["test-0#0"]) == {0}
    assert eval(call, names) == eval(call.partition("#")[2])
