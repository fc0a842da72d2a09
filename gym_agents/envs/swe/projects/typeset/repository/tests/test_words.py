import unittest

from typeset.words import headline, join_names, shorten


class Shortening(unittest.TestCase):
    def test_exact_fit(self):
        self.assertEqual(shorten("pear", 4), "pear")

    def test_short_text(self):
        self.assertEqual(shorten("fig", 10), "fig")

    def test_cut(self):
        self.assertEqual(shorten("blackberry", 6), "black~")

    def test_cut_at_a_space(self):
        self.assertEqual(shorten("red apple", 5), "red~")

    def test_indent_is_kept(self):
        self.assertEqual(shorten(" a lemon", 4), " a~")


class Headlines(unittest.TestCase):
    def test_small_words(self):
        self.assertEqual(headline("war and peace"), "War and Peace")

    def test_first_word(self):
        self.assertEqual(headline("the name of the rose"), "The Name of the Rose")

    def test_last_word(self):
        self.assertEqual(headline("a thing to dream of"), "A Thing To Dream Of")

    def test_shouting(self):
        self.assertEqual(headline("SALT AND THE"), "Salt and The")


class Joining(unittest.TestCase):
    def test_nobody(self):
        self.assertEqual(join_names([]), "")

    def test_one(self):
        self.assertEqual(join_names(["Ada"]), "Ada")

    def test_two(self):
        self.assertEqual(join_names(["Ada", "Bo"]), "Ada and Bo")

    def test_two_others(self):
        self.assertEqual(join_names(["salt", "pepper"]), "salt and pepper")

    def test_three(self):
        self.assertEqual(join_names(["Ada", "Bo", "Cy"]), "Ada, Bo and Cy")
