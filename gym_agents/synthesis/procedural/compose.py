"""Composes a world from business patterns under one domain's vocabulary."""

import itertools
import random
from collections import Counter
from typing import Literal

from gym_agents.core.errors import InputError
from gym_agents.core.hashing import derive_rng, split_by_content
from gym_agents.synthesis.gate.filling import Gated, fill_world
from gym_agents.synthesis.gate.proof import Gate
from gym_agents.synthesis.procedural.business import Business, Pattern
from gym_agents.synthesis.procedural.canaries import Canaries
from gym_agents.synthesis.procedural.design import Design, Size
from gym_agents.synthesis.procedural.draft import Draft, draw_today
from gym_agents.synthesis.procedural.patterns import PATTERNS
from gym_agents.synthesis.procedural.patterns.people import People
from gym_agents.synthesis.procedural.requests import Requests
from gym_agents.synthesis.procedural.starter import starter_world
from gym_agents.synthesis.procedural.vocabulary import Domain, domain_names, load_domain
from gym_agents.synthesis.proposal import Rejection

Split = Literal["train", "test"]

_PATTERN_COUNTS = {"small": (2, 2), "medium": (4, 6), "large": (7, 11)}
_STAFF_PATTERNS = {"hierarchy", "approval", "stock"}
_DEFAULT_CANARIES = 0.25
_LARGEST_HEADCOUNT = 400
_WORLDS_PER_TEST_WORLD = 5
_TRIES = 20
_ANSWERS = "Answer a question with one value: a number, a date as YYYY-MM-DD, or text as the records show it."
_ENOUGH_TASKS = 100


def compose_world(seed: int, index: int, design: Design, split: Split | None = None) -> Gated:
    """Make world number `index` of the series that `seed` names. By default every fifth is a test world."""
    rng, label = derive_rng("world", seed, index, design.size), f"{seed}-{index}"
    origin: dict[str, object] = {"seed": seed, "index": index, "size": design.size}
    if design.is_starter:
        return starter_world(
            rng,
            label,
            origin,
            design.tasks,
            minimal=design.size == "minimal",
            domain=design.domain,
            kinds=design.kinds,
        )
    split = split or ("test" if index % _WORLDS_PER_TEST_WORLD == 1 else "train")
    best: Gated | None = None
    unsound: Counter[str] = Counter()
    # Some combinations of patterns have too few tasks of a difficulty, and another is drawn in their place.
    for _ in range(_TRIES):
        try:
            gated = _compose(rng, label, origin, design, split)
        except Rejection as rejection:
            unsound[f"a whole world, since {rejection.reason}"] += 1
            continue
        if best is None or len(gated.world.tasks) > len(best.world.tasks):
            best = gated
        if design.kinds or len(best.world.tasks) >= min(design.tasks, _ENOUGH_TASKS):
            break
    if best is None or not best.world.tasks:
        raise InputError(
            f"No {design.size} world of these settings has tasks of the difficulty {design.difficulty}. "
            "Choose another difficulty or a larger size."
        )
    return Gated(best.world, best.rejected + unsound)


def _compose(
    rng: random.Random, label: str, origin: dict[str, object], design: Design, split: Split
) -> Gated:
    domain_name = design.domain or rng.choice(domain_names())
    domain = load_domain(domain_name)
    names = _draw_combination(rng, domain, design.size, split)
    has_canaries = rng.random() < (_DEFAULT_CANARIES if design.canaries is None else design.canaries)
    draft = Draft(rng, draw_today(rng), has_notes=has_canaries)
    headcount = max(rng.randint(28, 40), design.tasks // 5)
    business = Business(draft, domain, min(headcount, _LARGEST_HEADCOUNT))
    patterns: dict[str, Pattern] = {}
    if not _STAFF_PATTERNS.issuperset(names):
        patterns["people"] = business.patterns["people"] = People(business)
    for name in names:
        patterns[name] = business.patterns[name] = PATTERNS[name](business, domain.patterns[name])
    draft.policy.append(_ANSWERS)
    canaries = Canaries(draft) if has_canaries else None
    if rng.random() < 0.5:
        draft.tools.sort(key=lambda tool: tool.name)
    origin = {"domain": domain_name, "patterns": names, "split": split, **origin}
    gate = Gate(draft.build(f"{domain_name}-{label}", f"You work at {domain.business}.", origin))
    requests = Requests(gate, rng, patterns, design.calls, split, canaries)
    return fill_world(gate, requests.offers(), {split: design.tasks}, design.kinds)


def _draw_combination(rng: random.Random, domain: Domain, size: Size, split: Split) -> list[str]:
    """A combination's content decides its split, so that no seed puts it in the other one."""
    offered, (fewest, most) = list(domain.patterns), _PATTERN_COUNTS[size]
    for tries in itertools.count():
        # A domain has few large combinations, and may have none in this split.
        count = min(rng.randint(fewest, most), len(offered)) - tries // 200
        chosen = rng.sample(offered, count)
        if split_by_content(sorted(chosen)) == split:
            break
    return [name for name in PATTERNS if name in chosen]
