"""Who has paid for whom."""

from tally.money import format_amount, parse_amount, percent_of, share_out


class Book:
    def __init__(self):
        self.balances = {}

    def transfer(self, giver, taker, cents):
        """A positive balance means that the others owe this person."""
        self.balances[giver] = self.balances.get(giver, 0) + cents
        self.balances[taker] = self.balances.get(taker, 0) - cents

    def add_bill(self, payer, amount, people, tip=0):
        """`people` maps each name to a weight, and `tip` is a percentage."""
        cents = parse_amount(amount)
        cents += percent_of(cents, tip)
        for name, share in zip(people, share_out(cents, list(people.values())), strict=True):
            self.transfer(payer, name, share)
        return cents

    def debtors(self):
        """The deepest in debt comes first."""
        names = [name for name, balance in self.balances.items() if balance < 0]
        return sorted(names, key=self.balances.get)

    def settlement(self):
        """List payments that would clear all debts, each to whoever is then owed the most."""
        left = dict(self.balances)
        payments = []
        for debtor in self.debtors():
            for _ in self.balances:
                creditor = max(left, key=left.get)
                cents = min(-left[debtor], left[creditor])
                if cents > 0:
                    payments.append((debtor, creditor, cents))
                    left[debtor] += cents
                    left[creditor] -= cents
        return payments

    def statement(self):
        """A line for each person who is not even, by name."""
        rows = sorted(self.balances.items())
        return [name.ljust(6) + format_amount(balance).rjust(9) for name, balance in rows if balance != 0]
