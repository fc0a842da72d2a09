"""The batches of one article. A batch may still be used on its last day."""


class Shelf:
    def __init__(self, batches=()):
        self.batches = dict(batches)
        """The count for each last day."""

    def receive(self, count, last_day):
        if count <= 0:
            raise ValueError("a delivery cannot be empty")
        self.batches[last_day] = self.batches.get(last_day, 0) + count

    def usable(self, today):
        return sum(count for last_day, count in self.batches.items() if last_day >= today)

    def pick(self, wanted, today):
        """Take what expires first, and list each batch with its count. Take nothing if stock is short."""
        if wanted > self.usable(today):
            raise LookupError("there is not enough")
        taken = []
        for last_day in sorted(self.batches):
            count = min(wanted, self.batches[last_day])
            if last_day < today or count == 0:
                continue
            taken.append((last_day, count))
            self.batches[last_day] -= count
            wanted -= count
        return taken

    def discard(self, today):
        """Remove what has expired, and count it."""
        expired = [last_day for last_day in self.batches if last_day < today]
        return sum(self.batches.pop(last_day) for last_day in expired)
