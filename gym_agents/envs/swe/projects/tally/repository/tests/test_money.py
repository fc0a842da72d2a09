import unittest

from tally.money import format_amount, parse_amount, percent_of, share_out


class Parsing(unittest.TestCase):
    def test_whole_amount(self):
        self.assertEqual(parse_amount("12"), 1200)

    def test_one_decimal(self):
        self.assertEqual(parse_amount("3.5"), 350)

    def test_two_decimals(self):
        self.assertEqual(parse_amount("1,200.07"), 120007)

    def test_negative(self):
        self.assertEqual(parse_amount(" -4.2 "), -420)

    def test_negative_without_units(self):
        self.assertEqual(parse_amount(" -.99"), -99)

    def test_parts_of_a_cent(self):
        with self.assertRaises(ValueError):
            parse_amount("1.005")

    def test_many_decimals(self):
        with self.assertRaises(ValueError):
            parse_amount("0.125")


class Formatting(unittest.TestCase):
    def test_thousands(self):
        self.assertEqual(format_amount(123456), "1,234.56")

    def test_nothing(self):
        self.assertEqual(format_amount(0), "0.00")

    def test_debt(self):
        self.assertEqual(format_amount(-705), "(7.05)")

    def test_small_debt(self):
        self.assertEqual(format_amount(-1), "(0.01)")


class Percentages(unittest.TestCase):
    def test_half_rounds_up(self):
        self.assertEqual(percent_of(250, 15), 38)

    def test_half_of_a_cent(self):
        self.assertEqual(percent_of(1, 50), 1)

    def test_less_rounds_down(self):
        self.assertEqual(percent_of(1049, 1), 10)


class Sharing(unittest.TestCase):
    def test_first_gets_the_odd_cent(self):
        self.assertEqual(share_out(100, [1, 1, 1]), [34, 33, 33])

    def test_largest_remainder(self):
        self.assertEqual(share_out(100, [1, 2]), [33, 67])

    def test_several_odd_cents(self):
        self.assertEqual(share_out(11, [3, 1, 1, 1]), [5, 2, 2, 2])

    def test_one_person(self):
        self.assertEqual(share_out(40, [1]), [40])

    def test_nobody(self):
        with self.assertRaises(ValueError):
            share_out(5, [])

    def test_no_weight(self):
        with self.assertRaises(ValueError):
            share_out(5, [0, 0])
