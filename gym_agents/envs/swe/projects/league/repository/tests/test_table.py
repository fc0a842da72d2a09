import unittest

from league.table import longest_unbeaten, record, standings


class Records(unittest.TestCase):
    def test_win_and_draw(self):
        self.assertEqual(record("A", ["A 3-1 B", "C 1-1 A"]), (4, 2, 4))

    def test_loss(self):
        self.assertEqual(record("B", ["A 3-1 B"]), (0, -2, 1))

    def test_no_matches(self):
        self.assertEqual(record("A", []), (0, 0, 0))


class Standings(unittest.TestCase):
    def test_winner_first(self):
        self.assertEqual(standings(["A", "B"], ["A 0-1 B"]), [(1, "B"), (2, "A")])

    def test_shared_place(self):
        lines = ["B 1-0 C", "A 1-0 C"]
        self.assertEqual(standings(["C", "B", "A"], lines), [(1, "A"), (1, "B"), (3, "C")])

    def test_before_the_season(self):
        self.assertEqual(standings(["B", "A"], []), [(1, "A"), (1, "B")])


class Runs(unittest.TestCase):
    def test_draws_count(self):
        self.assertEqual(longest_unbeaten("A", ["A 1-0 B", "A 2-2 C"]), 2)

    def test_loss_ends_a_run(self):
        self.assertEqual(longest_unbeaten("A", ["A 1-1 B", "A 2-0 C", "A 0-1 D", "A 5-0 B"]), 2)

    def test_never_unbeaten(self):
        self.assertEqual(longest_unbeaten("A", ["A 0-1 B"]), 0)
