import unittest

from stockroom.shelf import Shelf


class Receiving(unittest.TestCase):
    def test_new_batch(self):
        shelf = Shelf()
        shelf.receive(1, last_day=9)
        self.assertEqual(shelf.batches, {9: 1})

    def test_same_day_adds_up(self):
        shelf = Shelf({9: 2})
        shelf.receive(1, last_day=9)
        self.assertEqual(shelf.batches, {9: 3})

    def test_empty_delivery(self):
        with self.assertRaises(ValueError):
            Shelf().receive(0, last_day=9)

    def test_negative_delivery(self):
        with self.assertRaises(ValueError):
            Shelf().receive(-2, last_day=9)


class Picking(unittest.TestCase):
    def test_last_day_counts(self):
        self.assertEqual(Shelf({4: 1, 5: 2, 6: 4}).usable(today=5), 6)

    def test_earliest_first(self):
        self.assertEqual(Shelf({9: 5, 7: 2}).pick(4, today=1), [(7, 2), (9, 2)])

    def test_expired_are_passed_over(self):
        self.assertEqual(Shelf({6: 9, 2: 5, 3: 1}).pick(2, today=3), [(3, 1), (6, 1)])

    def test_stock_goes_down(self):
        shelf = Shelf({5: 3, 8: 3})
        self.assertEqual(shelf.pick(2, today=5), [(5, 2)])
        self.assertEqual(shelf.batches, {5: 1, 8: 3})

    def test_everything(self):
        shelf = Shelf({1: 4, 5: 3})
        shelf.pick(3, today=2)
        self.assertEqual(shelf.usable(today=2), 0)

    def test_too_many(self):
        with self.assertRaises(LookupError):
            Shelf({1: 9, 5: 3}).pick(4, today=2)

    def test_empty_shelf(self):
        with self.assertRaises(LookupError):
            Shelf().pick(1, today=0)


class Discarding(unittest.TestCase):
    def test_count(self):
        self.assertEqual(Shelf({1: 4, 2: 3, 3: 8}).discard(today=3), 7)

    def test_what_is_left(self):
        shelf = Shelf({1: 4, 2: 3})
        shelf.discard(today=2)
        self.assertEqual(shelf.batches, {2: 3})
