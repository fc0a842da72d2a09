"""One attempt at a world's task, as a web site. Only a POST can write, or end the attempt."""

import functools
from pathlib import Path

import jinja2

from gym_agents.core.hashing import derive_seed
from gym_agents.envs.web.site import HttpRequest, HttpResponse
from gym_agents.envs.web.templates import page_template
from gym_agents.envs.web.world_site.fields import titled
from gym_agents.envs.web.world_site.outline import CLOSING, Operation
from gym_agents.envs.web.world_site.pages import Pages, section_title
from gym_agents.envs.web.world_site.parts import Control, Input, Link, Page, Text, path_of
from gym_agents.worlds.attempt import Attempt

POLICY = "/our-policy"

_HUES = (212, 168, 262, 338, 22, 195, 142)
_MISSING = Page("There is no such page", [Text("Use the menu to go on.")], status=404)


class AttemptSite:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self._pages = attempt, Pages(attempt)
        self.outline = self._pages.outline
        self.controls: list[Control] = []
        """What can be acted on in the last page that was served, in reading order."""
        self._receipts: dict[str, Page] = {}
        self._operations = {path_of(each): each for each in self.outline.operations.values()}

    def __call__(self, request: HttpRequest) -> HttpResponse:
        operation = self._operations.get(request.path)
        if request.method == "GET":
            return self._drawn(self._page(request, operation))
        if request.method != "POST" or operation is None or not operation.posts or self._attempt.ended:
            return HttpResponse("This address takes no form.", 405, "text/plain")
        # The outcome has an address of its own, so that going back to it does not submit the form again.
        address = f"/receipt-{len(self._receipts) + 1}"
        self._receipts[address] = self._pages.submit(operation, _typed(operation, request))
        return HttpResponse(status=303, location=address)

    def _page(self, request: HttpRequest, operation: Operation | None) -> Page:
        name = request.path[1:]
        if operation:
            return self._pages.operation(operation, _typed(operation, request))
        if name in self.outline.tables and request.fields.get("id"):
            return self._pages.row(name, request.fields["id"])
        if name in self.outline.sections:
            return self._pages.section(name)
        if request.path == POLICY:
            return self._pages.policy()
        return self._receipts.get(request.path, _MISSING) if name else self._pages.home()

    def _drawn(self, page: Page) -> HttpResponse:
        spec, controls = self._attempt.world.spec, []
        sections = [
            Link(section_title(each), f"/{each}") for each in self.outline.sections if each != CLOSING
        ]
        body = _template().render(
            page=page,
            name=titled(str(spec.origin.get("domain") or spec.name)),
            today=spec.today,
            hue=_HUES[derive_seed(spec.name) % len(_HUES)],
            menu=[Link("Home", "/"), *sections],
            desk=[Link("Policy", POLICY), Link(section_title(CLOSING), f"/{CLOSING}")],
            offer=lambda control: controls.append(control) or "",  # type: ignore[func-returns-value]
        )
        self.controls = controls
        return HttpResponse(body, page.status)


def _typed(operation: Operation, request: HttpRequest) -> dict[str, str]:
    return {each.name: request.fields[each.name] for each in operation.fields if each.name in request.fields}


@functools.cache
def _template() -> jinja2.Template:
    return page_template(Path(__file__).with_name("templates"), Input=Input)
