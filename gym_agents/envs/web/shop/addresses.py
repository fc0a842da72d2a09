"""A place as an address, and back."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from gym_agents.envs.web.shop.pages import SECTIONS, Kind, Place, searching

_ITEM = re.compile(r"/item/([^/]+)(?:/(\w+))?")
_ENDINGS: dict[str | None, Kind] = {None: "item", "buy": "bought", **{each: each for each in SECTIONS}}
_PAGE = re.compile("[1-9]")
_PICKS = re.compile(r"(?:[0-9]{1,5}|x)(?:-(?:[0-9]{1,5}|x))*|")


def address_of(place: Place) -> str:
    if place.kind == "home":
        return "/"
    fields = {
        "q": place.query,
        "page": str(place.page) if place.page > 1 else "",
        "options": "-".join("x" if pick is None else str(pick) for pick in place.picks),
    }
    ending = next((f"/{name}" for name, kind in _ENDINGS.items() if name and kind == place.kind), "")
    path = "/search" if place.kind == "results" else f"/item/{place.asin}{ending}"
    return f"{path}?{urlencode({name: value for name, value in fields.items() if value})}".removesuffix("?")


def place_at(path: str, fields: Mapping[str, str]) -> Place | None:
    query, page, picks = (
        searching(fields.get("q", "")).query,
        fields.get("page", "1"),
        fields.get("options", ""),
    )
    if not _PAGE.fullmatch(page) or not _PICKS.fullmatch(picks):
        return None
    if path in ("/", "/search"):
        return Place("results", query, int(page)) if query and path == "/search" else Place()
    if not (item := _ITEM.fullmatch(path)) or item[2] not in _ENDINGS:
        return None
    chosen = tuple(None if pick == "x" else int(pick) for pick in picks.split("-") if pick)
    return Place(_ENDINGS[item[2]], query, int(page), item[1], chosen)
