"""Paragraphs, lists and tables, each as a list of lines."""

from typeset.words import headline, shorten


def wrap(text, width):
    """Break at spaces. A word that is too long gets a line of its own."""
    lines = []
    for word in text.split():
        if lines and len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines


def numbered(items, width):
    """Numbers are set to the right, and an item's further lines hang under its text."""
    margin = len(str(len(items))) + 2
    lines = []
    for number, item in enumerate(items, start=1):
        label = f"{number}. "
        for line in wrap(item, width - margin):
            lines.append(label.rjust(margin) + line)
            label = ""
    return lines


def is_numeric(cells):
    return all(cell.lstrip("-").replace(".", "", 1).isdigit() for cell in cells)


def column(title, cells, limit):
    """A title, a rule and the cells, all of one width. Numbers are set to the right."""
    texts = [shorten(text, limit) for text in [headline(title), *cells]]
    width = max(len(text) for text in texts)
    texts.insert(1, "-" * width)
    if is_numeric(cells):
        return [text.rjust(width) for text in texts]
    return [text.ljust(width) for text in texts]


def table(titles, rows, limit=12):
    """Short rows are filled with empty cells, and no line ends in a space."""
    full = [row + [""] * (len(titles) - len(row)) for row in rows]
    columns = [column(title, [row[index] for row in full], limit) for index, title in enumerate(titles)]
    return [" ".join(parts).rstrip() for parts in zip(*columns, strict=True)]
