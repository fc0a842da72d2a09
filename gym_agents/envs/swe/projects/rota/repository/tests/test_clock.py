import unittest

from rota.clock import read_time, round_up, show_time


class Reading(unittest.TestCase):
    def test_long_form(self):
        self.assertEqual(read_time("14:05"), 845)

    def test_last_minute(self):
        self.assertEqual(read_time("23:59"), 1439)

    def test_morning(self):
        self.assertEqual(read_time("9AM"), 540)

    def test_evening(self):
        self.assertEqual(read_time("7:15 pm"), 1155)

    def test_noon(self):
        self.assertEqual(read_time("12:30 PM"), 750)

    def test_midnight(self):
        self.assertEqual(read_time("12am"), 0)

    def test_bad_hour(self):
        with self.assertRaises(ValueError):
            read_time("24:00")

    def test_bad_minute(self):
        with self.assertRaises(ValueError):
            read_time("8:60")


class Showing(unittest.TestCase):
    def test_padding(self):
        self.assertEqual(show_time(65), "01:05")

    def test_afternoon(self):
        self.assertEqual(show_time(1000), "16:40")


class Rounding(unittest.TestCase):
    def test_multiple_stays(self):
        self.assertEqual(round_up(30, 15), 30)

    def test_just_after(self):
        self.assertEqual(round_up(31, 15), 45)

    def test_to_the_hour(self):
        self.assertEqual(round_up(601, 60), 660)
