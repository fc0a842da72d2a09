import unittest

from stockroom.codes import check_digit, is_valid


class CheckDigits(unittest.TestCase):
    def test_one_digit(self):
        self.assertEqual(check_digit("2"), 4)

    def test_even_length(self):
        self.assertEqual(check_digit("12"), 3)

    def test_long_code(self):
        self.assertEqual(check_digit("400638133393"), 1)

    def test_multiple_of_ten(self):
        self.assertEqual(check_digit("13"), 0)


class Validity(unittest.TestCase):
    def test_good_code(self):
        self.assertEqual(is_valid("123"), True)

    def test_wrong_digit(self):
        self.assertEqual(is_valid("124"), False)

    def test_hyphens(self):
        self.assertEqual(is_valid(" 4006-3813-3393-1"), True)

    def test_spaces(self):
        self.assertEqual(is_valid("24 "), True)

    def test_letters(self):
        self.assertEqual(is_valid("12x"), False)

    def test_nothing(self):
        self.assertEqual(is_valid(""), False)
