import unittest

from stockroom.orders import cost, daily_demand, packs_to_order
from stockroom.shelf import Shelf


class Demand(unittest.TestCase):
    def test_rounds_up(self):
        self.assertEqual(daily_demand([1, 1, 2]), 2)

    def test_latest_days(self):
        self.assertEqual(daily_demand([50, 2, 4], days=2), 3)

    def test_no_sales(self):
        self.assertEqual(daily_demand([]), 0)


class Ordering(unittest.TestCase):
    def test_whole_packs(self):
        self.assertEqual(packs_to_order(Shelf(), [4], today=0, wait=3, pack=6), 2)

    def test_part_of_a_pack(self):
        self.assertEqual(packs_to_order(Shelf({20: 5}), [4], today=1, wait=3, pack=6), 2)

    def test_expiring_stock(self):
        self.assertEqual(packs_to_order(Shelf({11: 50}), [5], today=10, wait=2, pack=4), 3)

    def test_enough_stock(self):
        self.assertEqual(packs_to_order(Shelf({9: 99}), [4], today=0, wait=3, pack=6), 0)


class Costs(unittest.TestCase):
    def test_small_order(self):
        self.assertEqual(cost(3, {1: 10, 10: 8}), 30)

    def test_at_the_step(self):
        self.assertEqual(cost(10, {1: 10, 10: 8}), 80)

    def test_highest_step(self):
        self.assertEqual(cost(50, {50: 5, 1: 10, 10: 8}), 250)

    def test_nothing(self):
        self.assertEqual(cost(0, {1: 10}), 0)
