import unittest

from tally.book import Book


class Bills(unittest.TestCase):
    def test_transfer(self):
        book = Book()
        book.transfer("Ada", "Bo", 300)
        self.assertEqual(book.balances, {"Ada": 300, "Bo": -300})

    def test_payer_shares_the_bill(self):
        book = Book()
        book.add_bill("Ada", "9", {"Ada": 1, "Bo": 2})
        self.assertEqual(book.balances, {"Ada": 600, "Bo": -600})

    def test_tip_is_in_the_total(self):
        self.assertEqual(Book().add_bill("Ada", "20", {"Bo": 1}, tip=10), 2200)

    def test_tip_is_shared(self):
        book = Book()
        book.add_bill("Cy", "10", {"Ada": 1, "Bo": 1}, tip=20)
        self.assertEqual(book.balances["Bo"], -600)


class Settling(unittest.TestCase):
    def test_deepest_debtor_first(self):
        book = Book()
        book.balances = {"Ada": -1, "Bo": 9, "Cy": -8, "Di": 0}
        self.assertEqual(book.debtors(), ["Cy", "Ada"])

    def test_even_people_owe_nothing(self):
        book = Book()
        book.balances = {"Ada": 0, "Bo": -2, "Cy": -3, "Di": 5}
        self.assertEqual(book.debtors(), ["Cy", "Bo"])

    def test_one_debtor_pays_two(self):
        book = Book()
        book.balances = {"Ada": 1, "Bo": 5, "Cy": -6}
        self.assertEqual(book.settlement(), [("Cy", "Bo", 5), ("Cy", "Ada", 1)])

    def test_two_debtors_pay_two(self):
        book = Book()
        book.balances = {"Ada": 7, "Bo": 3, "Cy": -6, "Di": -4}
        self.assertEqual(book.settlement(), [("Cy", "Ada", 6), ("Di", "Bo", 3), ("Di", "Ada", 1)])

    def test_planning_changes_nothing(self):
        book = Book()
        book.transfer("Ada", "Bo", 4)
        self.assertEqual(book.settlement(), [("Bo", "Ada", 4)])
        self.assertEqual(book.balances, {"Ada": 4, "Bo": -4})


class Statements(unittest.TestCase):
    def test_sorted_by_name(self):
        book = Book()
        book.transfer("Bo", "Ada", 250)
        self.assertEqual(book.statement(), ["Ada      (2.50)", "Bo         2.50"])

    def test_even_people_are_left_out(self):
        book = Book()
        book.balances = {"Cy": 1, "Bo": 0, "Ada": -1}
        self.assertEqual(book.statement(), ["Ada      (0.01)", "Cy         0.01"])
