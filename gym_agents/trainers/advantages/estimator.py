"""From a name, or a user's `file.py:function`, to an estimator whose options and output are checked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from gym_agents.core.episode import Episode
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.importing import blamed, load
from gym_agents.trainers.advantages import (
    anchors,
    branches,
    gae,
    hierarchy,
    outcomes,
    proximity,
    returns,
    teams,
)
from gym_agents.trainers.advantages.trajectories import ByTurn, Estimate, Groups, Values, trajectories_of
from gym_agents.trainers.functions import later_parameters, options_for

_FUNCTIONS: tuple[Callable[..., Any], ...] = (
    outcomes.grpo,
    outcomes.dr_grpo,
    outcomes.rloo,
    returns.reinforce_pp,
    returns.reinforce_pp_baseline,
    returns.rebn,
    anchors.gigpo,
    anchors.hgpo,
    proximity.proxmo,
    gae.token_gae,
    gae.turn_gae,
    gae.duca,
    gae.maac,
    hierarchy.hae,
    branches.tree_grpo,
    branches.retry,
    branches.counterfactual,
    teams.magrpo,
    teams.dr_mas,
    teams.marginal,
)
BUILT_IN = {function.__name__: function for function in _FUNCTIONS}
SUPPLIED = ("values", "decode", "counterfactuals", "invalid_penalty")
"""An estimator gets each of these from the trainer if it has a parameter of that name."""


@dataclass(frozen=True, slots=True)
class Estimator:
    name: str
    function: Callable[..., Any]
    options: dict[str, Any]
    takes: frozenset[str]

    @classmethod
    def of(cls, choice: str | Callable[..., Any] | Mapping[str, Any]) -> Self:
        """Take a name, a function, or a mapping with one of those as `name` beside its options."""
        options = dict(choice) if isinstance(choice, Mapping) else {"name": choice}
        named = options.pop("name", None)
        if callable(named):
            name, function = getattr(named, "__name__", "The estimator"), named
        elif isinstance(named, str) and (named in BUILT_IN or ":" in named):
            name, function = named, BUILT_IN.get(named) or load(named)
        else:
            raise InputError(unknown_name("advantage", named, [*BUILT_IN, "file.py:function"]))
        checked = options_for(name, function, options, SUPPLIED)
        # A user's defaults stay in the function, since a recipe may have no way to write them.
        known = checked if name in BUILT_IN else {key: checked[key] for key in checked if key in options}
        takes = frozenset(SUPPLIED) & {each.name for each in later_parameters(function)}
        return cls(name, function, known, takes)

    def __call__(self, groups: Groups, **supplied: Any) -> Estimate:
        """Give an entry for every turn: a float, a list with one for each sampled token, or `None`."""
        arguments = {name: value for name, value in supplied.items() if name in self.takes} | self.options
        with nullcontext() if self.name in BUILT_IN else blamed(self.name):
            result = self.function(groups, **arguments)
        estimate = result if isinstance(result, Estimate) else Estimate(result)
        by_group = self._listed(estimate.advantages, len(groups), "groups")
        advantages = []
        for group, given in zip(groups, by_group, strict=True):
            by_episode = self._listed(given, len(group), f"episodes of {group[0].group}")
            advantages.append(list(map(self._by_turn, group, by_episode)))
        if self.name not in BUILT_IN and "values" in self.takes and estimate.targets is not None:
            self._require_shape(groups, estimate.targets, supplied["values"])
        return Estimate(advantages, estimate.targets)

    def _require_shape(self, groups: Groups, targets: ByTurn, values: Values) -> None:
        for each in trajectories_of(groups):
            try:
                fits = list(map(np.shape, each.pick(targets))) == list(map(np.shape, each.pick(values)))
            except (TypeError, LookupError, ValueError):
                fits = False
            if not fits:
                raise InputError(
                    f"{self.name} must give targets in the shape of the values, and those of "
                    f"{each.episode.id} are not."
                )

    def _by_turn(self, episode: Episode, given: Any) -> list[Any]:
        if given is None or isinstance(given, Real):
            given = [given] * len(episode.turns)
        entries = self._listed(given, len(episode.turns), f"turns of {episode.id}")
        for index, entry in enumerate(entries):
            if entry is None or type(entry) is float:
                continue
            tokens, what = episode.turns[index].tokens, f"sampled tokens in turn {index} of {episode.id}"
            by_token = not isinstance(entry, Real)
            numbers = self._listed(entry, len(tokens.sampled) if tokens else 1, what) if by_token else [entry]
            if not all(isinstance(number, Real) for number in numbers):
                raise InputError(f"{self.name} must give a number for each of the {what}.")
            entries[index] = list(map(float, numbers)) if by_token else float(entry)
        return entries

    def _listed(self, given: Any, count: int, what: str) -> list[Any]:
        entries = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else None
        )
        if entries is None or len(entries) != count:
            found = type(given).__name__ if entries is None else len(entries)
            raise InputError(f"{self.name} must give an entry for each of the {count} {what}, not {found}.")
        return entries


def is_finite(advantages: Sequence[Sequence[Sequence[Any]]]) -> bool:
    entries = (entry for group in advantages for episode in group for entry in episode if entry is not None)
    return bool(np.isfinite(sum(sum(each) if isinstance(each, list) else each for each in entries)))
