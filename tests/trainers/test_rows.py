import pytest

from gym_agents import Ending, Episode, Seat, Task, Tokens, Turn
from gym_agents.trainers.rows import build_rows


def episode(reward, attempt=0, group="g", ending=Ending.TERMINATED, turns=None):
    turns = turns or (Turn("a", 0, "", "", ""),)
    return Episode(Task("x"), group, attempt, ending, turns, {"a": Seat(rewards={"task": reward})})


def turn(seat, context, added, sampled):
    return Turn(seat, 0, "", "", "", context, tokens=Tokens(added, sampled, (-0.5,) * len(sampled)))


def test_a_row_is_a_context_and_only_sampled_ids_are_trained():
    turns = (
        turn("a", 0, (1, 2), (3,)),
        Turn("scripted", 0, "", "", ""),
        turn("b", 0, (9,), (9,)),
        turn("a", 0, (4,), (5, 6)),
        turn("a", 1, (7,), (8,)),
    )
    first, other_seat, second = build_rows(episode(0, turns=turns), [1.0, 0.0, 0.0, 2.0, 3.0])
    assert first.ids == [1, 2, 3, 4, 5, 6]
    assert first.mask == [False, False, True, False, True, True]
    assert first.advantages == [0, 0, 1, 0, 2, 2]
    assert (other_seat.ids, second.ids, second.advantages) == ([9, 9], [7, 8], [0, 3])


@pytest.mark.parametrize(
    "tokens", [Tokens((), (1,)), Tokens((1,), (2, 3), (-1.0,)), Tokens((1,), (2,), (float("nan"),))]
)
def test_a_malformed_row_is_refused(tokens):
    with pytest.raises(ValueError, match="cannot be trained on"):
        build_rows(episode(0, turns=(Turn("a", 0, "", "", "", tokens=tokens),)), [1.0])


def test_advantages_may_be_by_token_and_a_turn_without_one_is_only_context():
    turns = (turn("a", 0, (1,), (2,)), turn("a", 0, (3,), (4, 5)), turn("a", 0, (6,), (7,)))
    [row] = build_rows(episode(0, turns=turns), [None, [0.5, -1.0], None])
    assert (row.ids, row.masked(row.ids), row.masked(row.advantages)) == ([1, 2, 3, 4, 5], [4, 5], [0.5, -1])
    assert row.masked(row.turns) == [1, 1]
