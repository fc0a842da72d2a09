import unittest

from rota.room import Room


class Booking(unittest.TestCase):
    def test_whole_day(self):
        self.assertEqual(Room("9:00", "10:00").book("choir", "9:00", 60), True)

    def test_too_early(self):
        self.assertEqual(Room("9:00", "17:00").book("choir", "8:30", 60), False)

    def test_too_late(self):
        self.assertEqual(Room("9:00", "17:00").book("choir", "16:30", 31), False)

    def test_clash(self):
        room = Room("9:00", "17:00")
        room.book("choir", "10:00", 60)
        self.assertEqual(room.book("chess", "10:59", 30), False)

    def test_moving(self):
        room = Room("9:00", "17:00")
        room.book("choir", "10:00", 60)
        self.assertEqual(room.book("choir", "10:30", 60), True)
        self.assertEqual(room.bookings, {"choir": (630, 690)})


class Finding(unittest.TestCase):
    def test_start_is_rounded(self):
        self.assertEqual(Room("9:05", "17:00").first_free(30), "09:15")

    def test_exact_fit(self):
        self.assertEqual(Room("8:50", "10:00").first_free(60, step=30), "09:00")

    def test_short_gap_is_passed_over(self):
        room = Room("9:00", "12:00")
        room.bookings = {"choir": (560, 600)}
        self.assertEqual(room.first_free(120), "10:00")

    def test_no_time_left(self):
        self.assertEqual(Room("9:00", "10:00").first_free(61), None)


class Usage(unittest.TestCase):
    def test_two_thirds(self):
        room = Room("9:00", "12:00")
        room.bookings = {"choir": (540, 660)}
        self.assertEqual(room.percent_used(), 67)

    def test_several_bookings(self):
        room = Room("8:00", "9:10")
        room.bookings = {"choir": (480, 500), "chess": (510, 550)}
        self.assertEqual(room.percent_used(), 86)
