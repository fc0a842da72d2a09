import unittest

from typeset.blocks import column, is_numeric, numbered, table, wrap


class Wrapping(unittest.TestCase):
    def test_exact_fit(self):
        self.assertEqual(wrap("one two six", 7), ["one two", "six"])

    def test_one_too_many(self):
        self.assertEqual(wrap("one four", 7), ["one", "four"])

    def test_long_word(self):
        self.assertEqual(wrap("a marmalade b c", 3), ["a", "marmalade", "b c"])

    def test_nothing(self):
        self.assertEqual(wrap("  ", 5), [])


class Lists(unittest.TestCase):
    def test_numbers(self):
        self.assertEqual(numbered(["wash", "dry"], 20), ["1. wash", "2. dry"])

    def test_hanging_lines(self):
        self.assertEqual(numbered(["peel the pear"], 11), ["1. peel the", "   pear"])

    def test_narrow_list(self):
        self.assertEqual(numbered(["mix it", "go"], 8), ["1. mix", "   it", "2. go"])

    def test_two_digits(self):
        self.assertEqual(numbered(["x"] * 10, 9)[8:], [" 9. x", "10. x"])


class Columns(unittest.TestCase):
    def test_signs_and_fractions(self):
        self.assertEqual(is_numeric(["-1", "2.5"]), True)

    def test_one_word_among_numbers(self):
        self.assertEqual(is_numeric(["1", "many"]), False)

    def test_two_points(self):
        self.assertEqual(is_numeric(["1.2.3"]), False)

    def test_numbers_go_right(self):
        self.assertEqual(column("rise", ["-1.5", "7"], 9), ["Rise", "----", "-1.5", "   7"])

    def test_words_go_left(self):
        self.assertEqual(column("id", ["7", "none"], 9), ["Id  ", "----", "7   ", "none"])


class Tables(unittest.TestCase):
    def test_two_columns(self):
        self.assertEqual(table(["n", "name"], [["12", "fig"]]), [" N Name", "-- ----", "12 fig"])

    def test_short_row(self):
        self.assertEqual(table(["a", "b"], [["x", "y"], ["z"]]), ["A B", "- -", "x y", "z"])

    def test_limit(self):
        self.assertEqual(table(["fruit", "n"], [["apricot"]], limit=5), ["Fruit N", "----- -", "apri~"])
