import unittest

from league.results import points, read_result, scores_of


class Reading(unittest.TestCase):
    def test_plain(self):
        self.assertEqual(read_result("Owls 2-1 Elks"), ("Owls", 2, 1, "Elks"))

    def test_long_names(self):
        self.assertEqual(read_result(" Red Foxes 0-10 Elks"), ("Red Foxes", 0, 10, "Elks"))

    def test_trailing_space(self):
        self.assertEqual(read_result("Owls 3-3 Elks "), ("Owls", 3, 3, "Elks"))

    def test_no_score(self):
        with self.assertRaises(ValueError):
            read_result("Owls v Elks")

    def test_empty_line(self):
        with self.assertRaises(ValueError):
            read_result("")


class Scores(unittest.TestCase):
    def test_home(self):
        self.assertEqual(scores_of("A", ["A 2-1 B"]), [(2, 1)])

    def test_away(self):
        self.assertEqual(scores_of("B", ["A 2-1 B", "A 0-0 C"]), [(1, 2)])

    def test_no_matches(self):
        self.assertEqual(scores_of("A", []), [])


class Points(unittest.TestCase):
    def test_win(self):
        self.assertEqual(points(2, 1), 3)

    def test_draw(self):
        self.assertEqual(points(2, 2), 1)

    def test_loss(self):
        self.assertEqual(points(0, 1), 0)

    def test_heavy_loss(self):
        self.assertEqual(points(1, 7), 0)
