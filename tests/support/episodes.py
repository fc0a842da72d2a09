"""Episodes written by hand, for estimators."""

from gym_agents import Ending, Episode, Seat, Task, Tokens, Turn


def turn(reward=0.0, *, seat="agent_0", step=0, seen="o", reply="a", tokens=None, **fields):
    """`reward` may be a mapping of parts. Each character of the reply is a token, unless a count is given."""
    sampled = tuple(map(ord, reply)) if tokens is None else (1,) * tokens
    rewards = reward if isinstance(reward, dict) else {"task": reward}
    ids = Tokens((0,), sampled, (-1.0,) * len(sampled))
    return Turn(seat, step, seen, reply, reply, rewards=rewards, tokens=ids, **fields)


def episode(turns, *, group="g", attempt=0, ending=Ending.TERMINATED, returns=None, **fields):
    """`turns` may be plain rewards. A seat's return is the sum of its turns' rewards, unless it is given."""
    turns = [each if isinstance(each, Turn) else turn(each, step=step) for step, each in enumerate(turns)]
    returns = returns or {
        seat: sum(each.reward for each in turns if each.seat == seat)
        for seat in dict.fromkeys(each.seat for each in turns)
    }
    seats = {seat: Seat(rewards={"task": total}, success=total >= 1) for seat, total in returns.items()}
    return Episode(Task("Env-v0"), group, attempt, ending, tuple(turns), seats, **fields)


def group(*attempts, name="g"):
    return [episode(turns, group=name, attempt=attempt) for attempt, turns in enumerate(attempts)]
