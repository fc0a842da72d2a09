"""Article codes end in a check digit."""


def check_digit(digits):
    """Weigh the digits 3, 1, 3, ... from the right, and make the sum up to a multiple of ten."""
    total = 0
    for place, digit in enumerate(reversed(digits)):
        total += int(digit) * (3 if place % 2 == 0 else 1)
    return -total % 10


def is_valid(code):
    """Hyphens and spaces around the code do not count."""
    code = code.strip().replace("-", "")
    return code.isdigit() and check_digit(code[:-1]) == int(code[-1])
