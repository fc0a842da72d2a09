"""What must hold of the address, the page and the answer when a task is done."""

import fnmatch
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from gym_agents.envs.web.browser.view import PageView

_NUMBER = re.compile(r"-?([0-9]{1,3}(,[0-9]{3})+|[0-9]+)(\.[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Checks:
    url: tuple[str, ...] = ()
    """The address matches one of these."""
    page: tuple[str, ...] = ()
    """The page shows all of these."""
    not_page: tuple[str, ...] = ()
    answer: tuple[str, ...] = ()
    """The answer is one of these."""

    def hold(self, view: PageView, answer: str | None) -> bool:
        if self.answer and (answer is None or _as_answer(answer) not in map(_as_answer, self.answer)):
            return False
        if self.url and not any(_matches(pattern, view.url) for pattern in self.url):
            return False
        is_on_a_site = view.url.startswith(("/", "http://", "https://"))
        # An error page lacks every text, and can have any address.
        if (self.url or self.page or self.not_page) and (view.status >= 400 or not is_on_a_site):
            return False
        # What is typed in a field is its value, and so is not among these names.
        shown = _plain(" ".join(each.name for each in view.elements))
        has_all = all(_shows(shown, text) for text in self.page)
        return has_all and not any(_shows(shown, text) for text in self.not_page)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _shows(shown: str, text: str) -> bool:
    """Look for whole words, so that "1 item" is not found in "11 items". Some scripts have no spaces."""
    text = _plain(text)
    before, after = (edge.isascii() and edge.isalnum() for edge in (text[:1], text[-1:]))
    pattern = r"(?<![a-z0-9])" * before + re.escape(text) + r"(?![a-z0-9])" * after
    return re.search(pattern, shown) is not None


def _as_answer(text: str) -> str | Decimal:
    text = _plain(text).removesuffix(".").strip("\"'") or text
    is_code = re.match(r"0[0-9]", text)
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) and not is_code else text


def _matches(pattern: str, address: str) -> bool:
    """The path must match. Of the query and the fragment, only what the pattern names must."""
    wanted, actual = _split(pattern), _split(address)
    fields = parse_qsl(actual.query, keep_blank_values=True)
    for name, value in parse_qsl(wanted.query, keep_blank_values=True):
        # Every value given for a name must be wanted, or one address could try them all.
        allowed = [each for key, each in parse_qsl(wanted.query, keep_blank_values=True) if key == name]
        given = [each for key, each in fields if key == name]
        if not any(_fits(value, each) for each in given) or len(given) > len(allowed):
            return False
    return (
        (wanted.scheme, wanted.netloc) == (actual.scheme, actual.netloc)
        and _fits(unquote(wanted.path).rstrip("/"), unquote(actual.path).rstrip("/"))
        and (not wanted.fragment or _fits(unquote(wanted.fragment), unquote(actual.fragment)))
    )


def _split(address: str) -> SplitResult:
    """A path that begins with two slashes is still a path on the home origin, and names no host."""
    return urlsplit(f"home://home{address}" if address.startswith("/") else address)


def _fits(pattern: str, text: str) -> bool:
    return fnmatch.fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", pattern))
