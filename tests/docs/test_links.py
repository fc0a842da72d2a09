import re
import shlex

import pytest

from gym_agents.envs import BUILT_IN
from tests.docs.pages import PAGES, Command, prose_of, steps_of, text_of
from tests.support.commands import ROOT


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if not link.startswith("https://")]


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for link in links_of(page):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in links_of("README.md")}
    assert [page for page in PAGES if page.startswith("docs/") and page not in linked] == []


def test_no_two_commands_fight_over_one_output_folder():
    """A folder that was begun with other settings is refused, and a reader follows all pages in one place."""
    writers = {}
    for step in (step for page in PAGES for step in steps_of(page) if isinstance(step, Command)):
        words = shlex.split(step.text, comments=True)
        if "--out" in words and "--dry-run" not in words:
            writers.setdefault(words[words.index("--out") + 1], set()).add(" ".join(words))
    assert {out: commands for out, commands in writers.items() if len(commands) > 1} == {}


@pytest.mark.parametrize("page", ["README.md", "docs/environments.md"])
def test_the_table_has_every_environment(page):
    assert [env for env in BUILT_IN if f"`{env}`" not in text_of(page)] == []
