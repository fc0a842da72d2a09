"""An oracle that searches as a player must, and uses what is hidden only when the turns would run out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from gym_agents.envs.household.game import Game
from gym_agents.envs.household.goals import TaskType, is_lamp, is_treated, is_wanted, is_won
from gym_agents.envs.household.rules import apply
from gym_agents.envs.household.state import Action, State, Verb, is_here, is_shut

# No direct solution is longer: three turns free the hands, and each of two deliveries takes up to six.
_LONGEST_DIRECT = 15


def next_action(game: Game, state: State, turns_left: int) -> Action:
    """Search on while a direct solution would still fit afterwards. Where nothing can win, `look`."""
    action = _Planner(game, state, peeks=False).step()
    if action is None or not _wins_within(game, apply(game.room, state, action), turns_left - 1):
        action = _Planner(game, state, peeks=True).step()
    return action or Action(Verb.LOOK)


def _wins_within(game: Game, state: State, turns: int) -> bool:
    if turns >= _LONGEST_DIRECT:
        return True
    for _ in range(turns):
        if is_won(game.room, state, game.goal):
            return True
        if (action := _Planner(game, state, peeks=True).step()) is None:
            return False
        state = apply(game.room, state, action)
    return is_won(game.room, state, game.goal)


@dataclass(frozen=True, slots=True)
class _Planner:
    """Chooses one action from a state alone, so there is no plan to fall off."""

    game: Game
    state: State
    peeks: bool
    """Whether it knows where the things are that the agent has not seen."""

    def step(self) -> Action | None:
        room, goal, held = self.game.room, self.game.goal, self.state.held
        if not held:
            return self._fetch()
        if not is_wanted(room, goal, held):
            return self._put_down()
        if goal.task_type is TaskType.LIGHT:
            return self._light()
        if goal.treatment and not is_treated(self.state, goal, held):
            return self._treat(goal.treatment)
        counts = Counter(holder for thing, holder in self._known(self._is_wanted) if thing != held)
        if goal.task_type is not TaskType.TWO:
            counts.clear()
        target = min(self._targets(), key=lambda name: (-counts[name], self._distance(name)), default=None)
        return self._place(target) if target else self._put_down()

    def _fetch(self) -> Action | None:
        room, goal = self.game.room, self.game.goal
        known = self._known(self._is_wanted)
        sources = [(thing, holder) for thing, holder in known if Verb.TAKE in room.things[thing].allows]
        if goal.task_type is TaskType.TWO:
            # Distance must not choose this one, or two half-filled targets would each send it to the other.
            counts = Counter(holder for _, holder in known)
            target = max(self._targets(), key=counts.__getitem__, default=None)
            sources = [(thing, holder) for thing, holder in sources if (thing, target) not in known]
        elif goal.treatment and not self._targets():
            # Nothing can be put in the target, but in ALFWorld a thing may lie there and elsewhere at once.
            there = [pair for pair in known if room.receptacles[pair[1]].kind == goal.target]
            sources = [each for each in sources if any(each[0] == pair[0] and each != pair for pair in there)]
        if not sources:
            return self._search(goal.thing)
        thing, holder = min(
            sources, key=lambda pair: (not is_treated(self.state, goal, pair[0]), self._effort(pair))
        )
        return self._reach((thing, holder)) or Action(Verb.TAKE, thing, holder)

    def _light(self) -> Action | None:
        lamps = self._known(lambda thing: is_lamp(self.game.room, self.game.goal, thing))
        if not lamps:
            return self._search(self.game.goal.target)
        lamp = min(lamps, key=self._effort)
        return self._reach(lamp) or Action(Verb.USE, *lamp)

    def _treat(self, treatment: Verb) -> Action | None:
        room = self.game.room
        appliances = [name for name, each in room.receptacles.items() if each.treatment is treatment]
        for name in appliances:
            if is_here(room, self.state, name):
                return Action(treatment, self.state.held, name)
        return Action(Verb.GO, receptacle=appliances[0]) if appliances else None

    def _put_down(self) -> Action | None:
        room = self.game.room
        kind = room.things[self.state.held].kind
        places = [name for name, each in room.receptacles.items() if kind in each.accepts]
        return self._place(min(places, key=self._distance)) if places else None

    def _place(self, receptacle: str) -> Action:
        return self._approach(receptacle) or Action(Verb.PLACE, self.state.held, receptacle)

    def _search(self, kind: str) -> Action | None:
        """Try places where the kind belongs first: the nearest, then those that hold the most kinds."""
        receptacles = self.game.room.receptacles

        def priority(name: str) -> tuple[object, ...]:
            accepts = receptacles[name].accepts
            return kind not in accepts, self._distance(name), -len(accepts), len(name), name

        unsearched = [name for name in receptacles if name not in self.state.searched]
        if self.peeks or not unsearched:
            return None
        name = min(unsearched, key=priority)
        return self._approach(name) or Action(Verb.SEARCH, receptacle=name)

    def _approach(self, receptacle: str) -> Action | None:
        if not is_here(self.game.room, self.state, receptacle):
            return Action(Verb.GO, receptacle=receptacle)
        if is_shut(self.game.room, self.state, receptacle):
            return Action(Verb.OPEN, receptacle=receptacle)
        return None

    def _reach(self, pair: tuple[str, str]) -> Action | None:
        """Get to a thing and see it, so that no command names what the agent was never shown."""
        look = None if self._is_seen(pair) else Action(Verb.SEARCH, receptacle=pair[1])
        return self._approach(pair[1]) or look

    def _targets(self) -> list[str]:
        goal, receptacles = self.game.goal, self.game.room.receptacles
        return [
            name
            for name, each in receptacles.items()
            if each.kind == goal.target and goal.thing in each.accepts
        ]

    def _known(self, matches: Callable[[str], bool]) -> list[tuple[str, str]]:
        return sorted(
            pair for pair in self.state.inside if matches(pair[0]) and (self.peeks or self._is_seen(pair))
        )

    def _is_wanted(self, thing: str) -> bool:
        return is_wanted(self.game.room, self.game.goal, thing)

    def _is_seen(self, pair: tuple[str, str]) -> bool:
        return pair[1] in self.state.searched or pair not in self.game.start.inside

    def _effort(self, pair: tuple[str, str]) -> tuple[bool, int]:
        return not self._is_seen(pair), self._distance(pair[1])

    def _distance(self, receptacle: str) -> int:
        """Being there counts for more than being open, so a shut place is not left once it is reached."""
        room = self.game.room
        return 2 * (not is_here(room, self.state, receptacle)) + is_shut(room, self.state, receptacle)
