"""How much of a task is done.

A step's progress reward is the change in this share, as in potential-based shaping (Ng et al. 1999).
Undoing a step takes its pay back, so any way round to an earlier state earns nothing.
"""

from gym_agents.envs.household.goals import Goal, TaskType, delivered, is_lamp, is_treated, is_wanted, is_won
from gym_agents.envs.household.state import Room, State, Verb


def share_done(room: Room, state: State, goal: Goal) -> float:
    """Give 0 at a generated start, and 1 at a win. Taking, treating, lighting and placing count alike."""
    if is_won(room, state, goal):
        return 1.0
    holding = bool(state.held) and is_wanted(room, goal, state.held)
    if goal.task_type is TaskType.TWO:
        return (2 * delivered(room, state, goal) + holding) / 4
    if goal.task_type is TaskType.LIGHT:
        lit = any(verb is Verb.USE and is_lamp(room, goal, thing) for thing, verb in state.marks)
        return (holding + lit) / 3
    if goal.treatment is None:
        return holding / 2
    if holding and is_treated(state, goal, state.held):
        return 2 / 3
    treated = any(verb is goal.treatment and is_wanted(room, goal, thing) for thing, verb in state.marks)
    return (holding or treated) / 3
