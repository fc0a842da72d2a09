"""Recognises a problem's goal as one of the six task types."""

from typing import Any

from gym_agents.core.errors import InputError
from gym_agents.envs.household.alfworld.pddl import expression
from gym_agents.envs.household.goals import Goal, TaskType

# A goal's shape is the set of its conditions. A variable is named by its type and a count, and the two
# kinds that the goal names are called `thing` and `target`.
_PLACED = {
    "objecttype object1 thing",
    "receptacletype receptacle1 target",
    "inreceptacle object1 receptacle1",
}
_SHAPES = {
    TaskType.PLACE: _PLACED,
    TaskType.CLEAN: _PLACED | {"cleanable object1", "isclean object1"},
    TaskType.HEAT: _PLACED | {"heatable object1", "ishot object1"},
    TaskType.COOL: _PLACED | {"coolable object1", "iscool object1"},
    TaskType.TWO: _PLACED
    | {"objecttype object2 thing", "inreceptacle object2 receptacle1", "differ object1 object2"},
    TaskType.LIGHT: {
        "objecttype object1 target",
        "toggleable object1",
        "istoggled object1",
        "inreceptacle object1 receptacle1",
        "receptacleatlocation receptacle1 location1",
        "atlocation agent1 location1",
        "objecttype object2 thing",
        "holds agent2 object2",
    },
}
_UNKNOWN = "its goal is not one of the six task types that the engine knows"


def read_goal(text: str) -> Goal:
    """Read bare text from `(:goal` to the problem's end."""
    match expression(f"({text}", "pddl_problem"):
        case [[":goal", condition]] | [[":goal", condition], [":metric", *_]]:
            conditions = _flatten(condition, {}, [])
        case _:
            raise InputError(_UNKNOWN)
    kinds = {(each[0], each[1]): each[2] for each in conditions if len(each) == 3}
    first = kinds.get(("objecttype", "object1"), "")
    for task_type, shape in _SHAPES.items():
        if task_type is TaskType.LIGHT:
            goal = Goal(task_type, kinds.get(("objecttype", "object2"), ""), first)
        else:
            goal = Goal(task_type, first, kinds.get(("receptacletype", "receptacle1"), ""))
        if not (goal.thing.endswith("type") and goal.target.endswith("type")):
            continue
        names = {"thing": goal.thing, "target": goal.target}
        if conditions == {tuple(names.get(word, word) for word in each.split()) for each in shape}:
            return goal
    raise InputError(_UNKNOWN)


def _flatten(condition: Any, scope: dict[str, str], declared: list[str]) -> set[tuple[str, ...]]:
    """Collect the conditions under `and` and `exists`. `declared` gathers the variables' types."""
    match condition:
        case ["and", *parts]:
            return {each for part in parts for each in _flatten(part, scope, declared)}
        case ["exists", [*words], part] if set(map(str, words[1::3])) == {"-"} and len(words) % 3 == 0:
            scope = dict(scope)
            for variable, kind in zip(words[::3], map(str, words[2::3]), strict=True):
                declared.append(kind)
                scope[str(variable)] = f"{kind}{declared.count(kind)}"
            return _flatten(part, scope, declared)
        case ["not", ["=", str(first), str(second)]]:
            return {("differ", *sorted([scope.get(first, first), scope.get(second, second)]))}
        case [*words] if all(isinstance(word, str) and (word in scope or word[0] != "?") for word in words):
            return {tuple(scope.get(word, word) for word in words)}
    raise InputError(_UNKNOWN)
