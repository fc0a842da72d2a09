import unittest

from league.fixtures import rotate, rounds


class Rotating(unittest.TestCase):
    def test_four_teams(self):
        self.assertEqual(rotate(["A", "B", "C", "D"]), ["A", "D", "B", "C"])

    def test_three_teams(self):
        self.assertEqual(rotate(["A", "B", "C"]), ["A", "C", "B"])


class Rounds(unittest.TestCase):
    def test_two_teams(self):
        self.assertEqual(rounds(["A", "B"]), [[("A", "B")]])

    def test_three_teams(self):
        self.assertEqual(rounds(["A", "B", "C"]), [[("B", "C")], [("A", "C")], [("A", "B")]])

    def test_second_round_of_four(self):
        self.assertEqual(rounds(["A", "B", "C", "D"])[1], [("A", "C"), ("D", "B")])

    def test_five_teams(self):
        self.assertEqual([len(games) for games in rounds("ABCDE")], [2, 2, 2, 2, 2])

    def test_teams_are_left_alone(self):
        teams = ["A", "B", "C"]
        rounds(teams)
        self.assertEqual(teams, ["A", "B", "C"])
