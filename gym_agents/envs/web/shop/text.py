"""A page in the text mode, laid out as WebShop's is, so that prompts written for that carry over."""

from collections.abc import Iterator

from gym_agents.envs.web.shop.pages import Page
from gym_agents.envs.web.shop.product import Product

MAX_PART = 4000


def as_text(page: Page, request: str) -> str:
    parts = ["Instruction:", request, *(link.label for link in page.navigation), *_body(page)]
    # A product's own text cannot pass for the next part of the page.
    return " [SEP] ".join(part[:MAX_PART].replace("[SEP]", "(SEP)") for part in parts)


def _body(page: Page) -> Iterator[str]:
    kind, product = page.place.kind, page.product
    if kind == "results":
        yield f"Page {page.place.page} (Total results: {page.total})"
        for link, result in page.results:
            yield from (link.label, result.title, result.price)
    elif product is None:
        yield "Search"
    elif kind == "item":
        yield from _item(page, product)
    elif kind == "description":
        yield product.description or "There is no description."
    elif kind == "features":
        yield from product.features or ["No features are listed."]
    elif kind == "reviews":
        yield from [f"{stars} stars: {text}" for stars, text in product.reviews] or ["There are no reviews."]
    else:
        yield from ("Thank you for your order.", product.title, *_selected(page, product), product.price)


def _item(page: Page, product: Product) -> Iterator[str]:
    for (name, _), links in zip(product.options, page.options, strict=True):
        yield name
        yield from (link.label for link in links)
    yield from _selected(page, product)
    yield from (product.title, f"Price: {product.price}")
    yield f"Rating: {product.rating:.1f}" if product.rating else "Rating: N.A."
    yield from (link.label for link in (*page.sections, page.buy) if link)


def _selected(page: Page, product: Product) -> Iterator[str]:
    for (name, values), pick in zip(product.options, page.place.picks, strict=True):
        if pick is not None:
            yield f"Selected {name}: {values[pick]}"
