"""Numbers as spreadsheets write them, with a point or a comma as the decimal mark."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

MARKS = (".", ",")
CURRENCY = re.compile(r"^(-?)[$€£]\s?|\s?[$€£]$")

_SPACERS = r"\s'\N{RIGHT SINGLE QUOTATION MARK}"
_GROUPING = {".": re.compile(f"[{_SPACERS},]"), ",": re.compile(f"[{_SPACERS}.]")}
_EXPONENT = "[eE](?:-[0-9][0-9]?|[+]0?[0-9])"
_NUMBERS = {
    mark: re.compile(
        rf"-?(?:(?:0|[1-9][0-9]{{0,17}}|(?=[{mark}][0-9]))(?:[{mark}][0-9]+)?(?:{_EXPONENT})?"
        rf"|[1-9][0-9]{{0,2}}(?:{grouping.pattern}[0-9]{{3}}){{1,5}}(?:[{mark}][0-9]+)?)"
    )
    for mark, grouping in _GROUPING.items()
}


def read_number(mark: str, cell: str) -> Decimal | None:
    """A code such as `007` is no number, and nor is `1.2E+15`, which a spreadsheet has rounded."""
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    text = CURRENCY.sub(r"\1", f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    return Decimal(_GROUPING[mark].sub("", text).replace(",", "."))


def readings_of(cell: str) -> dict[str, Decimal]:
    """Give a cell's value under each decimal mark that makes it a number. `1.250` has two values."""
    return {mark: value for mark in MARKS if (value := read_number(mark, cell)) is not None}


def marks_in_use(fitting: Iterable[Iterable[str]], delimiter: str) -> set[str]:
    """Give a file's decimal marks, from those that fit each of its columns.

    A spreadsheet that puts commas between cells writes points. Otherwise only the numbers can tell.
    """
    shown = {marks.pop() for marks in map(set, fitting) if len(marks) == 1} & {*MARKS}
    return shown or ({"."} if delimiter == "," else {*MARKS})


def two_readings(name: str, cell: str) -> str:
    """Word the cause for a cell that may be a fraction or thousands."""
    low, high = sorted(readings_of(cell).values(), key=abs)
    return f"the {name} {cell!r:.40} may be {low} or {high}. Write {high}, or {low}0 for the fraction."
