"""The shop as a web site."""

import functools
from pathlib import Path

import jinja2

from gym_agents.core.hashing import derive_seed
from gym_agents.envs.web.shop.addresses import address_of, place_at
from gym_agents.envs.web.shop.catalog import Catalog
from gym_agents.envs.web.shop.pages import Page, page_at
from gym_agents.envs.web.shop.product import Product
from gym_agents.envs.web.shop.reward import chosen_values
from gym_agents.envs.web.site import HttpRequest, HttpResponse
from gym_agents.envs.web.templates import page_template

_PAINTS = {
    "black": "#2b2d33",
    "white": "#fdfdfb",
    "navy": "#27406e",
    "gray": "#8b9099",
    "olive": "#74803c",
    "burgundy": "#862339",
    "teal": "#1d8585",
    "beige": "#d6c2a0",
    "coral": "#f07c67",
    "mustard": "#dba827",
    "plum": "#74406f",
    "brown": "#7c5234",
    "walnut": "#674329",
    "oak": "#c39a5f",
    "espresso": "#3e2b22",
    "birch": "#e6d2ac",
}


class ShopSite:
    """One episode's view of a catalogue. Its only state is the purchase, which only a POST makes."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.purchase: Page | None = None

    def __call__(self, request: HttpRequest) -> HttpResponse:
        place = place_at(request.path, request.fields)
        page = page_at(self._catalog, place) if place else None
        if page is None or (page.place.kind == "bought") != (request.method == "POST"):
            return HttpResponse(_template().render(page=None), status=404)
        if page.place.kind == "bought":
            page = self.purchase = self.purchase or page
        return HttpResponse(_template().render(page=page, size=self._catalog.size))


@functools.cache
def _template() -> jinja2.Template:
    folder = Path(__file__).with_name("templates")
    return page_template(folder, address=address_of, paint=_paint, swatches=_PAINTS, chosen=chosen_values)


def _paint(product: Product, chosen: list[str]) -> str:
    """Give the picture a colour that is selected, or else one that is offered, or else any."""
    offered = [value for _, values in product.options for value in values if value in _PAINTS]
    names = [value for value in chosen if value in _PAINTS] or offered or list(_PAINTS)[2:]
    return _PAINTS[names[derive_seed(product.asin) % len(names)]]
