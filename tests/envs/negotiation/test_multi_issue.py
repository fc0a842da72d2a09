import itertools

import pytest

import gym_agents
from gym_agents import InputError


@pytest.fixture
def game(tmp_path):
    """1 book, 2 hats and 3 balls, worth 4, 3 and 0 to the first seat, and 1, 0 and 3 to the second."""
    (tmp_path / "pairs.txt").write_bytes(b"\xef\xbb\xbf1 4 2 3 3 0\r\n1 1 2 0 3 3\r\n\r\n")
    game = gym_agents.make("MultiIssue-v0", scenarios=tmp_path / "pairs.txt", split="all")
    game.reset(seed=0)
    return game


@pytest.mark.parametrize(
    ("offer", "points", "is_optimal"),
    [
        ("offer 1 book, 2 hats", (10, 9), True),
        ("I propose: keep 2 hats and 1 Book.", (10, 9), True),
        ("offer hats=2", (6, 10), True),
        ("offer books=1; hats=2", (10, 9), True),
        ("offer books: 1; hats: 2. The balls are yours.", (10, 9), True),
        ("offer 1 book; and 2 hats", (10, 9), True),
        ("1 1 1", (7, 6), False),
        ("offer nothing", (0, 10), False),
    ],
)
def test_a_deal_pays_each_seat_its_own_points(game, offer, points, is_optimal):
    game.step(offer)
    game.step("accept")
    for seat, own in zip(game.seats, points, strict=True):
        assert game.rewards[seat] == own / 10 and game.infos[seat]["success"] is is_optimal
        assert game.infos[seat]["measures"] == {
            "deal": 1,
            "points": own,
            "joint_score": sum(points),
            "joint_share": sum(points) / 19,
            "pareto_optimal": is_optimal,
        }


def test_each_seat_names_and_is_shown_what_it_keeps(game):
    game.step("offer 1 book, 1 ball")
    assert "offers: you keep 2 hats, 2 balls (worth 6)." in game.observe("player_1")
    game.step("offer 3 balls")
    assert "offers: you keep 1 book, 2 hats (worth 10)." in game.observe("player_0")


@pytest.mark.parametrize(
    ("offer", "cause"),
    [
        ("offer 2 books", "the table has 1 book"),
        ("offer 1 cat", "book, hat, ball"),
        ("offer 1 hat, 1 hat", "at most once"),
        ("offer 1 1", "needs 3 counts"),
        ("offer books=1 | hats=2", "not a list"),
        ("offer 1 book,\n2 hats", "unfinished"),
        ("offer -1 book", "not a list"),
        ("offer 1.5 hats", "not a list"),
        ("offer you keep 1 book", "not a list"),
        ("offer 1 book for you", "not a list"),
    ],
)
def test_an_impossible_or_unclear_offer_is_explained(game, offer, cause):
    game.step(offer)
    assert cause in game.observe("player_0") and not game.infos["player_0"]["valid"]


@pytest.mark.parametrize("kinds", [3, 4])
def test_pareto_optimality_and_the_best_joint_score_agree_with_trying_every_division(kinds):
    game = gym_agents.make("MultiIssue-v0", difficulty=kinds)
    for seed in range(25):
        game.reset(seed=seed)
        task, outcomes = game.task, {}
        for kept in itertools.product(*(range(count + 1) for count in task.counts)):
            rows = list(zip(kept, task.counts, *task.values, strict=True))
            outcomes[kept] = sum(n * a for n, _, a, _ in rows), sum((c - n) * b for n, c, _, b in rows)
        assert task.best_joint_score() == max(map(sum, outcomes.values()))
        for kept, own in outcomes.items():
            beaten = any(
                each != own and each[0] >= own[0] and each[1] >= own[1] for each in outcomes.values()
            )
            assert task.is_pareto_optimal(kept) is not beaten


def test_generated_scenarios_obey_the_rules_of_deal_or_no_deal_and_mirrored_ones_share_a_split():
    seen = {}
    for split in ("train", "test"):
        game = gym_agents.make("MultiIssue-v0", split=split)
        for seed in range(400):
            game.reset(seed=seed)
            counts, (first, second) = game.task.counts, game.task.values
            assert len(counts) == 3 and set(counts) <= {1, 2, 3, 4} and 5 <= sum(counts) <= 7
            assert {sum(n * v for n, v in zip(counts, each, strict=True)) for each in (first, second)} == {10}
            pairs = list(zip(first, second, strict=True))
            assert all(map(any, pairs)) and any(map(all, pairs))
            for values in ((first, second), (second, first)):
                assert seen.setdefault(tuple(sorted(zip(counts, *values, strict=True))), split) == split


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 4 2 3 3 0\n", "two for each"),
        ("1 4 2 3 3 0\n1 1 3 0 3 3\n", "line 2: the counts differ"),
        ("1 4 2 3 3 0\n\n1 1 2 x 3 3\n", "line 3: give a whole count"),
        ("1 0 2 0 3 0\n1 1 2 0 3 3\n", "line 1: .* some value above 0"),
    ],
)
def test_a_bad_file_of_scenarios_is_refused_with_its_line(tmp_path, text, cause):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        gym_agents.make("MultiIssue-v0", scenarios=tmp_path / "bad.txt", split="all")
