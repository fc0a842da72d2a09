"""A site that we serve: a function from a request to a page, with no socket in it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class HttpRequest:
    method: str
    path: str
    """Decoded, and without the query."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The query and a posted form together."""


@dataclass(frozen=True, slots=True)
class HttpResponse:
    body: str = ""
    status: int = 200
    content_type: str = "text/html"
    location: str | None = None
    """Where a 303 leads."""


Site = Callable[[HttpRequest], HttpResponse]
"""Each episode has its own, at the root of its origin, so its links start with `/`."""
