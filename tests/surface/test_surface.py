"""Notices a break of what was released. docs/contributing.md says what to do about one."""

from pathlib import Path

import pytest

from gym_agents.envs import BUILT_IN
from tests.docs.pages import PAGES, text_of
from tests.support.needs import skip_unless_installed
from tests.surface import promises, tasks


def facts_of(record):
    return {(name, fact) for name, facts in record.items() for fact in facts}


@pytest.mark.parametrize("read", [promises.names, promises.flags], ids=lambda read: read.__name__)
def test_all_that_was_offered_still_is_and_nothing_is_offered_by_accident(read):
    recorded = facts_of(promises.read_record(Path(__file__).with_name(f"{read.__name__}.txt")))
    offered = facts_of(read())
    assert sorted(recorded - offered) == [], "these were promised"
    assert sorted(offered - recorded) == [], "if these are meant to be public: python -m tests.surface.record"


def test_the_manual_names_nothing_that_is_not_recorded():
    known = {*promises.names(), *(module.__name__ for module in promises.public_modules())}
    assert {page: unknown for page in PAGES if (unknown := promises.names_in(text_of(page)) - known)} == {}


def test_every_environment_is_recorded():
    assert tasks.recorded_tasks().keys() == BUILT_IN.keys()


@pytest.mark.parametrize(
    "env", [pytest.param(env, marks=[pytest.mark.long] if "Science" in env else []) for env in BUILT_IN]
)
def test_an_environment_keeps_its_tasks_wording_and_rewards(env, tmp_path):
    skip_unless_installed(env)
    recorded = tasks.recorded_tasks()[env]
    assert tasks.observe(env, tmp_path, recorded.get("moves")) == recorded
