"""Who plays which seat in a benchmark."""

import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from gym_agents.agents.naming import NamedAgent, is_own, name_agent, options_of, script_of, takes_base_url
from gym_agents.agents.options import ACCESS_OPTIONS, merged, nested, options_of_model, refuse_secrets
from gym_agents.agents.protocol import Agent
from gym_agents.core.episode import OTHERS
from gym_agents.core.errors import InputError, unknown_name
from gym_agents.core.seating import role_of
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.survey import Survey

Player = str | Agent | Callable[..., Any]
"""An agent or its name, or a user's own function or class."""


@dataclass(frozen=True, slots=True)
class Naming:
    """What goes with the names of agents. Nothing here loads a model."""

    sampling: Sampling
    attempts: int
    device: str
    options: Mapping[str, Any] = field(default_factory=dict)
    """For every agent that takes them. Under a seat's name or a label, they are for that one alone."""
    _known: dict[object, NamedAgent] = field(default_factory=dict)

    def named(self, player: Player, base_url: str | None, options: Mapping[str, Any]) -> NamedAgent:
        """The same name is built once, however many seats it takes."""
        url = base_url if takes_base_url(player) else None
        key = (player if isinstance(player, str) else id(player), url, self.sampling, repr(options))
        if key not in self._known:
            made = name_agent(
                player,
                self.sampling,
                base_url=url,
                attempts=self.attempts,
                device=self.device,
                options=options,
            )
            self._known[key] = replace(made, build=functools.cache(made.build))
        return self._known[key]

    def share_options(
        self, players: Mapping[str, Player], seats: Collection[str] = (), supporting: Collection[str] = ()
    ) -> dict[str, dict[str, Any]]:
        """Give each seat or label its options, and refuse one that none would take.

        A supporting seat plays alike whatever is being measured, so of the shared options it takes only
        those that reach its server.
        """
        shared, own = _split(self.options, [*players, *seats])
        refuse_secrets(shared)
        taken = {name: options_of(player) for name, player in players.items()}
        open_to = {
            name: [each for each in options if name not in supporting or each in ACCESS_OPTIONS]
            for name, options in taken.items()
        }
        for option in shared:
            _require_taker(option, open_to, "this run's agents")
            if getattr(self.sampling, option, None) is not None:
                raise InputError(f"{option} is given twice: as a setting, and as an agent option.")
        for name, options in own.items():
            for option in options:
                _require_taker(option, {name: taken.get(name, [])}, f"the agent of {name}")
        return {
            name: merged({key: value for key, value in shared.items() if key in keys}, own.get(name, {}))
            for name, keys in open_to.items()
        }

    def refuse_unused(self, players: Mapping[str, Player], base_urls: Mapping[str, str]) -> None:
        """Refuse a setting that no player would take. Both mappings are by seat, or by label."""
        flags = {name for name, value in asdict(self.sampling).items() if value is not None}
        # The baselines take them and ignore them, so that one command line serves a whole table.
        taken = {option for each in players.values() for option in options_of(each)}
        if all(map(is_own, players.values())) and flags - taken:
            raise InputError(
                "temperature and max_tokens go with an agent's name, or a function that has such a "
                "parameter. An object has its own."
            )
        for key in base_urls:
            takers = [
                each for name, each in players.items() if (name if name in base_urls else OTHERS) == key
            ]
            if not any(map(takes_base_url, takers)):
                whose = "there is none for this one" if key == OTHERS else f"{key} is not one"
                raise InputError(f"A base URL is for openai: agents and vllm: agents, and {whose}.")


@dataclass(frozen=True, slots=True)
class Lineup:
    """An agent for each seat. A supporting seat that has none follows its script."""

    agents: Mapping[str, NamedAgent]

    @classmethod
    def of(
        cls,
        env: str,
        found: Survey,
        agent: Player | Mapping[str, Player],
        naming: Naming,
        base_url: str | Mapping[str, str] | None,
    ) -> Self:
        """Check every name and seat. A seat that is given no agent follows its script."""
        given = _by_seat(agent if isinstance(agent, Mapping) else {OTHERS: agent}, found.seats)
        urls = _by_seat(keyed_urls(base_url), found.seats)
        players = {seat: given[seat] for seat in found.seats if seat in given}
        free = [seat for seat in found.seats if seat not in (*given, *found.supporting_seats)]
        if not given or (OTHERS in given and not free):
            raise InputError(f"No seat of {env} is left for the agent." if given else "Name an agent.")
        for seat in free:
            if OTHERS not in given and not found.scripts.get(seat):
                raise InputError(f"Nothing plays {seat}. Name an agent for it, or one for all other seats.")
            players[seat] = given.get(OTHERS, "script")
        naming.refuse_unused(players, urls)
        options = naming.share_options(players, found.seats, found.supporting_seats)
        # A supporting seat only sets the scene, so it plays alike whatever is being measured.
        in_support = replace(naming, sampling=replace(naming.sampling, temperature=None))
        agents = {}
        for seat in filter(players.__contains__, found.seats):
            require_playable(env, found, players[seat], seat)
            own = in_support if seat in found.supporting_seats else naming
            agents[seat] = own.named(players[seat], urls.get(seat, urls.get(OTHERS)), options[seat])
        return cls(agents)

    @property
    def casting(self) -> dict[str, str]:
        """The scripts that were chosen by name."""
        scripts = {seat: script_of(named.settings["name"]) for seat, named in self.agents.items()}
        return {seat: script for seat, script in scripts.items() if script}

    @property
    def label(self) -> str:
        names = {seat: named.settings["name"] for seat, named in self.agents.items()}
        if len(set(names.values())) == 1:
            return str(next(iter(names.values())))
        return ", ".join(f"{seat}={name}" for seat, name in names.items())

    def settings(self, found: Survey) -> dict[str, Any]:
        """Give what a run records: `agent` if one takes every lead and no more, and otherwise `seats`."""
        seats = {seat: named.settings for seat, named in self.agents.items()}
        first = next(iter(seats.values()))
        is_one = seats == dict.fromkeys(found.leads, first)
        return {"agent": first} if is_one else {"seats": seats}

    def build(self) -> dict[str, Agent]:
        return {seat: named.build() for seat, named in self.agents.items()}


def keyed_urls(base_url: str | Mapping[str, str] | None) -> Mapping[str, str]:
    return {OTHERS: base_url} if isinstance(base_url, str) else base_url or {}


def require_playable(env: str, found: Survey, player: Player, seat: str) -> None:
    """Refuse an oracle or a script that the environment does not have for a seat."""
    if player == "oracle" and not found.has_oracle:
        raise InputError(f"{env} has no oracle.")
    script = script_of(player)
    if script is not None and not found.scripts.get(seat):
        raise InputError(f"{env} has no script for {seat}.")
    if script and script not in found.scripts[seat]:
        raise InputError(unknown_name(f"script of {seat}", script, found.scripts[seat]))


def _split(options: Mapping[str, Any], names: Collection[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Part the shared options from those under a seat, a role or a label."""
    scopes = {*names, *(role_of(name) for name in names)}
    whole = {key: value for key, value in options.items() if key in scopes}
    given = merged(nested(item for item in options.items() if item[0] not in whole), whole)
    scoped = {key: value for key, value in given.items() if key in scopes and isinstance(value, Mapping)}
    own = {name: merged(scoped.get(role_of(name), {}), scoped.get(name, {})) for name in dict.fromkeys(names)}
    return {key: value for key, value in given.items() if key not in scoped}, own


def _require_taker(option: str, taken: Mapping[str, Collection[str]], whose: str) -> None:
    known = {each for options in taken.values() for each in options}
    if option in options_of_model("openai") and option not in known:
        offered = f"The options are: {', '.join(sorted(known))}." if known else "There are none to set."
        raise InputError(f"The option {option!r} would not be used by {whose}. {offered}")
    if option not in known:
        raise InputError(
            unknown_name("agent option", option, known | (set(taken) if len(taken) > 1 else set()))
        )


def _by_seat(given: Mapping[str, Any], seats: Collection[str]) -> dict[str, Any]:
    """Spell out a role, such as `executor`, as its seats. A seat's own name wins over its role."""
    found = {}
    for name, value in given.items():
        if name == OTHERS or name in seats:
            found[name] = value
        elif of_role := [seat for seat in seats if role_of(seat) == name]:
            found |= {seat: value for seat in of_role if seat not in given}
        else:
            raise InputError(unknown_name("seat", name, seats))
    return found
