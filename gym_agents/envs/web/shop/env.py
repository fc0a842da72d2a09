"""`WebShop-v0`: find and buy what a shopper asks for. This is the text mode, and what both modes share."""

import re
from typing import Any, Literal, Self

from gym_agents.core.env import Outcome, TextEnv
from gym_agents.core.errors import InputError, InvalidAction, require_choice, require_count
from gym_agents.core.hashing import digest
from gym_agents.envs.web.shop.generated.goals import DIFFICULTIES
from gym_agents.envs.web.shop.oracle import Move, Shopper
from gym_agents.envs.web.shop.pages import Link, Page, Place, click, page_at, searching
from gym_agents.envs.web.shop.product import Goal
from gym_agents.envs.web.shop.reward import Grade, Grader
from gym_agents.envs.web.shop.sources import File, Generated, Supplied, target_of
from gym_agents.envs.web.shop.text import as_text

RULES = (
    "You are shopping online. Buy a product that has everything the shopper asks for, within their "
    "price. Similar products differ in details that only Features or Description tell. Select each option "
    "that is asked for, such as a color or a size, before you click Buy Now, which ends the task."
)

_ACTION = re.compile(r"`*\s*(?:action:\s*)?(search|click|choose)\s*\[(.*)\]\s*`*", re.IGNORECASE | re.DOTALL)
_SECOND_ACTION = re.compile(r"\]\s*(search|click)\s*\[", re.IGNORECASE)
_FORMS = "Reply with one action: search[words] or click[label]."
_LABELS_LISTED = 30


class WebShop(TextEnv):
    """With `browser=True` it is a `BrowserShop`, the only one to take `trace` and the options after it."""

    instructions = (
        f"{RULES}\nThe parts of a page are separated by [SEP]. Reply with one action:\n"
        "search[words]  on any page\n"
        "click[label]  a product's code, an option's value or a button, such as click[buy now]"
    )
    # `gymnasium.make` reads the modes from this class, whichever it turns out to make.
    metadata = {**TextEnv.metadata, "render_modes": ["ansi", "rgb_array"]}  # noqa: RUF012
    max_turns = 15
    blocking = False
    task: Goal
    page: Page

    def __new__(cls, *args: Any, **options: Any) -> Self:
        if cls is WebShop and options.get("browser"):
            from gym_agents.envs.web.shop.in_browser import BrowserShop

            return super().__new__(BrowserShop, *args, **options)  # type: ignore[return-value]
        return super().__new__(cls, *args, **options)

    def __init__(
        self,
        *,
        browser: bool = False,
        catalog_size: int | None = None,
        difficulty: Literal["easy", "medium", "hard"] | None = None,
        reward: Literal["score", "success"] = "score",
        fuzzy_options: bool = False,
        catalog: File = None,
        attributes: File = None,
        goals: File = None,
        trace: File = None,
        timeout: float | None = None,
        max_characters: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        if not browser:
            self.metadata = TextEnv.metadata
        if (trace, timeout, max_characters) != (None, None, None):
            raise InputError("trace, timeout and max_characters need browser=True.")
        _require_settings(catalog_size, difficulty, reward)
        self._pays_score, self._fuzzy_options = reward == "score", fuzzy_options
        self._source: Generated | Supplied
        if catalog is None:
            if (attributes, goals) != (None, None):
                raise InputError("attributes= and goals= need catalog=, the file of their products.")
            self._source = Generated(self.split, catalog_size, difficulty)
        elif difficulty is not None:
            raise InputError("difficulty is for generated goals, so it cannot go with catalog=.")
        else:
            self._source = Supplied(self.split, catalog_size, catalog, attributes, goals)
        self.fingerprint = self._source.fingerprint

    @property
    def num_tasks(self) -> int | None:
        return self._source.size

    def draw(self, seed: int) -> Goal:
        self._index = seed % self._source.size if self._source.size else seed
        goal, self.difficulty = self._source.goal(self._index)
        return goal

    def start(self) -> str:
        self.enter()
        return as_text(self.page, self.task.text)

    def enter(self) -> None:
        """Set up the state for `self.task`."""
        self.catalog = self._source.catalog
        target = target_of(self.catalog, self.task.asin)
        self.task_id, self.task_type = f"{self.split}-{self._index}", next(iter(target.path), "default")
        self._shopper = Shopper(self.catalog, Grader(self.task, target, self._fuzzy_options))
        self._read: frozenset[tuple[str, str]] = frozenset()
        self._grade: Grade | None = None
        self.page = Page(Place())

    def act(self, action: str) -> Outcome:
        try:
            move = self.read_move(action)
        except InvalidAction as error:
            # An agent that is shown only its last few turns would otherwise lose the page.
            return Outcome(f"{error}\n{as_text(self.page, self.task.text)}", valid=False)
        page = page_at(self.catalog, move.place if isinstance(move, Link) else searching(move))
        assert page is not None
        paid = self.arrive(page)
        text = as_text(page, self.task.text)
        if paid is None:
            return Outcome(text)
        return Outcome(text, success=paid == 1, done=True, rewards={"task": paid})

    def read_move(self, action: str) -> Move:
        if not (found := _ACTION.fullmatch(action)) or _SECOND_ACTION.search(action):
            raise InvalidAction(_FORMS)
        if found[1].lower() == "search":
            if not (query := searching(found[2]).query):
                raise InvalidAction("Give the words to search for, as in search[red shoes].")
            return query
        if (link := self.page.link(found[2])) is None:
            labels = [link.label.lower() for link in self.page.links]
            if len(labels) > _LABELS_LISTED:
                labels = [*labels[:_LABELS_LISTED], "..."]
            advice = f"You can click: {', '.join(labels)}." if labels else "Use search[words]."
            raise InvalidAction(f"This page has no {found[2][:60]!r} to click. {advice}")
        return link

    def arrive(self, page: Page) -> float | None:
        """Move to a page. If it ends the episode, give the reward."""
        self.page, place = page, page.place
        self._read |= {(place.asin, place.kind)}
        if place.kind != "bought" or page.product is None:
            return None
        self._grade = self._shopper.grader.grade(page.product, place.picks)
        return self._grade.score if self._pays_score else float(self._grade.score == 1)

    def write_move(self, move: Move) -> str:
        return click(move) if isinstance(move, Link) else f"search[{searching(move).query}]"

    def oracle(self) -> str:
        return self.write_move(self._shopper.next_move(self.page, self._read, self.max_turns - self.turn))

    def choices(self) -> list[str]:
        """Any words may be searched for. Where that is all there is to do, the request stands for them."""
        if self.page.place.kind == "home":
            return [self.write_move(self.task.text)]
        return [self.write_move(link) for link in self.page.links]

    def visible_state(self) -> object:
        return f"{self.task.text} {self.page.place}"

    def task_key(self) -> str:
        return digest(self.task.text)

    def measures(self) -> dict[str, float]:
        if (grade := self._grade) is None:
            return {"score": 0, "bought": False}
        figures = {"score": grade.score, "bought": True, "type": grade.type, "price": grade.price}
        shares = {"attributes": grade.attributes, "options": grade.options}
        return figures | {name: sum(met) / len(met) for name, met in shares.items() if met}

    def fork(self) -> Self:
        """An episode's state is immutable, and the catalogue is only read."""
        return self.shallow_fork()


def _require_settings(catalog_size: int | None, difficulty: str | None, reward: str) -> None:
    if catalog_size is not None:
        require_count("catalog_size", catalog_size)
    if difficulty is not None:
        require_choice("difficulty", difficulty, DIFFICULTIES)
    require_choice("reward", reward, ["score", "success"])
