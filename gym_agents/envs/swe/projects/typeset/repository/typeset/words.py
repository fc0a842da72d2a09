"""Single lines."""

SMALL_WORDS = ("a", "and", "of", "the")


def shorten(text, width):
    """Fit text into `width` columns, ending a cut with "~" and no space before it."""
    if len(text) <= width:
        return text
    return text[: width - 1].rstrip() + "~"


def headline(text):
    """Capitalise every word but the small ones. The first and the last word are always capitalised."""
    words = text.lower().split()
    for index, word in enumerate(words):
        if word not in SMALL_WORDS or index in (0, len(words) - 1):
            words[index] = word.capitalize()
    return " ".join(words)


def join_names(names):
    """Give "A", "A and B" or "A, B and C"."""
    if len(names) < 2:
        return "".join(names)
    return ", ".join(names[:-1]) + " and " + names[-1]
