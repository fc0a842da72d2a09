import unittest

from rota.spans import gaps, merge, overlap


class Overlaps(unittest.TestCase):
    def test_partial(self):
        self.assertEqual(overlap((0, 10), (6, 20)), 4)

    def test_contained(self):
        self.assertEqual(overlap((5, 8), (0, 20)), 3)

    def test_apart(self):
        self.assertEqual(overlap((0, 5), (9, 12)), 0)


class Merging(unittest.TestCase):
    def test_touching(self):
        self.assertEqual(merge([(5, 9), (0, 5)]), [(0, 9)])

    def test_contained(self):
        self.assertEqual(merge([(0, 20), (3, 4)]), [(0, 20)])

    def test_chain(self):
        self.assertEqual(merge([(8, 9), (0, 2), (4, 6), (6, 8)]), [(0, 2), (4, 9)])


class Gaps(unittest.TestCase):
    def test_empty_day(self):
        self.assertEqual(gaps([], 10, 50), [(10, 50)])

    def test_between(self):
        self.assertEqual(gaps([(30, 40), (10, 20)], 10, 50), [(20, 30), (40, 50)])

    def test_before_opening(self):
        self.assertEqual(gaps([(0, 5), (20, 25)], 10, 50), [(10, 20), (25, 50)])

    def test_after_closing(self):
        self.assertEqual(gaps([(10, 45), (60, 70)], 10, 50), [(45, 50)])
