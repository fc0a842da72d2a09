import os
from collections import Counter
from pathlib import Path

import pytest

import gym_agents
from tests.support import envs

for _name in ("Sums", "Countdown", "Handshake", "Echo"):
    gym_agents.register(f"{_name}-v0", getattr(envs, _name))

REFERENCE_DATA = Path(
    os.environ.get("GYM_AGENTS_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data")
)


@pytest.fixture(scope="session", autouse=True)
def suite_cache(tmp_path_factory):
    """Keeps tests out of the user's cache. The workers of one run share it, so nothing is built twice."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "gym-agents-cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GYM_AGENTS_CACHE", str(folder))
        yield


@pytest.fixture(scope="session")
def reference_data():
    if not REFERENCE_DATA.is_dir():
        pytest.skip("no reference data: set GYM_AGENTS_REFERENCE_DATA to its folder")
    return REFERENCE_DATA


# `.ci/run` installs all that these need.
_INSTALLED_IN_CI = {"bridges", "serve", "models", "trl", "skyrl", "verl", "test_ray.py"}
_NOT_OURS_TO_MEND = ("namespaces are not allowed", "needs Python 3.11")


def _fail_a_skip_in_ci(report, node):
    if not (report.skipped and os.environ.get("CI")) or hasattr(report, "wasxfail"):
        return report
    folders, reason = set(node.path.relative_to(node.config.rootpath).parts), str(report.longrepr)
    must_run = "could not import" in reason or ("reference" in folders and REFERENCE_DATA.is_dir())
    must_run |= bool(_INSTALLED_IN_CI & folders) and not any(each in reason for each in _NOT_OURS_TO_MEND)
    must_run |= bool({"sandbox", "repos", "swe", "bugs"} & folders) and "bubblewrap" in reason
    if must_run:
        report.outcome, report.longrepr = "failed", f"this test may not be skipped in CI: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return _fail_a_skip_in_ci((yield), item)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """A module that skips itself as it is imported has no tests to report on."""
    return _fail_a_skip_in_ci((yield), collector)


def pytest_terminal_summary(terminalreporter):
    """Name each reason once. pytest's own list has a line for each of hundreds of tests."""
    skips = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", ()))
    if skips:
        terminalreporter.section("skipped")
    for reason, count in skips.most_common():
        terminalreporter.line(f"{count:5}  {reason.removeprefix('Skipped: ')}")


@pytest.fixture(scope="session")
def worlds(tmp_path_factory):
    """A folder of medium worlds."""
    folder = tmp_path_factory.mktemp("worlds")
    gym_agents.synth_worlds(folder, count=4, seed=1)
    return folder


@pytest.fixture(scope="session")
def tiny_world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    gym_agents.synth_worlds(folder, size="tiny", tasks=40)
    return folder / "world-0000"


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a two-layer Llama with random weights and a byte-level tokenizer."""
    from tests.support.models import save_tiny_model

    return str(save_tiny_model(tmp_path_factory.mktemp("model")))


@pytest.fixture(scope="session")
def starts(tmp_path_factory):
    """For each of the learning benchmark's tasks, a tiny model that plays it at random."""
    from tests.support.learning import warm_starts

    return warm_starts(tmp_path_factory.mktemp("starts"))
