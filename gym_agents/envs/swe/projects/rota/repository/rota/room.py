"""One room's diary."""

from rota.clock import read_time, round_up, show_time
from rota.spans import gaps, overlap


class Room:
    def __init__(self, opens, closes):
        self.opens = read_time(opens)
        self.closes = read_time(closes)
        self.bookings = {}

    def book(self, name, start, minutes):
        """Say whether the room was open and free. A name that books again moves its booking."""
        begins = read_time(start)
        span = (begins, begins + minutes)
        if begins < self.opens or span[1] > self.closes:
            return False
        if any(overlap(span, other) for owner, other in self.bookings.items() if owner != name):
            return False
        self.bookings[name] = span
        return True

    def first_free(self, minutes, step=15):
        """Give the earliest start, on a multiple of `step`, that leaves enough time."""
        for start, end in gaps(self.bookings.values(), self.opens, self.closes):
            start = round_up(start, step)
            if start + minutes <= end:
                return show_time(start)
        return None

    def percent_used(self):
        booked = sum(end - start for start, end in self.bookings.values())
        return round(100 * booked / (self.closes - self.opens))
