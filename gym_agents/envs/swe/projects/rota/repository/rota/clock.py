"""Times of day are minutes after midnight."""


def read_time(text):
    """Read "14:05", "9am" or "12:30 PM"."""
    text = text.lower().replace(" ", "")
    hours, _, minutes = text.rstrip("apm").partition(":")
    hour, minute = int(hours), int(minutes or 0)
    if text.endswith("m"):
        hour %= 12
    if text.endswith("pm"):
        hour += 12
    if hour > 23 or minute > 59:
        raise ValueError(f"{text} is no time of day")
    return hour * 60 + minute


def show_time(minutes):
    hour, minute = divmod(minutes, 60)
    return f"{hour:02}:{minute:02}"


def round_up(minutes, step):
    """Give the first multiple of `step` that is not earlier."""
    return (minutes + step - 1) // step * step
