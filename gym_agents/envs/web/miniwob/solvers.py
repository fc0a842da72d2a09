"""Scripted players. Each gives the next action from the goal and the page's tree, and from nothing else."""

import operator
import re
from collections.abc import Callable, Sequence
from datetime import datetime

from gym_agents.envs.web.browser.view import Element, PageView

Solver = Callable[[str, PageView], str]
_OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}

SOLVERS: dict[str, Solver] = {}


def _solves(pages: str) -> Callable[[Solver], Solver]:
    def register(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(pages.split(), solver))
        return solver

    return register


def _quoted(goal: str) -> list[str]:
    return re.findall(r'"([^"]*)"', goal)


def _between(before: str, goal: str, after: str) -> str:
    return goal.partition(before)[2].rpartition(after)[0]


def _ordinal(goal: str) -> int:
    return int(re.findall(r"(\d+)(?:st|nd|rd|th)", goal)[0]) - 1


def _texts(view: PageView) -> list[str]:
    return [each.name for each in view.elements if each.role == "text"]


def _table(view: PageView) -> dict[str, Element]:
    return {row.children[0].name: row.children[1] for row in view.elements if row.role == "row"}


def _click(element: Element) -> str:
    return f"click[{element.number}]"


def _submit(view: PageView) -> str:
    return _click(view.find("button")[-1])


def _fill(view: PageView, *texts: str, fields: Sequence[Element] = ()) -> str:
    """Type into the last fields of the page, one a turn, and then submit."""
    for field, text in zip(fields or view.find("textbox")[-len(texts) :], texts, strict=True):
        if field.value != ("•" * len(text) if "password" in field.states else text):
            return f"type[{field.number}][{text}]"
    return _click(view.find()[-1])


@_solves("click-test click-dialog")
def _only_button(goal: str, view: PageView) -> str:
    return _submit(view)


@_solves("click-test-2 click-test-transfer")
def _button_one_or_two(goal: str, view: PageView) -> str:
    return _click(view.find("button", _between("button ", goal, "."))[0])


@_solves("click-button unicode-test click-dialog-2")
def _named_button(goal: str, view: PageView) -> str:
    name = _quoted(goal)[0]
    return _click((view.find("button", name) or view.find("button", "Close"))[0])


@_solves("click-button-sequence")
def _two_buttons(goal: str, view: PageView) -> str:
    one, two = view.find("button")
    return _click(two if "focused" in one.states else one)


@_solves(
    "click-link click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard "
    "click-collapsible-2 click-collapsible-2-nodelay"
)
def _link_behind_tabs(goal: str, view: PageView) -> str:
    if links := view.find("clickable", _quoted(goal)[0]):
        return _click(links[0])
    tabs = view.find("tab")
    current = next((index for index, tab in enumerate(tabs) if "expanded" in tab.states), -1)
    return _click(tabs[(current + 1) % len(tabs)])


@_solves("click-tab")
def _named_tab(goal: str, view: PageView) -> str:
    return _click(view.find("link", _between("on ", goal, "."))[0])


@_solves("click-collapsible click-collapsible-nodelay")
def _expand_and_submit(goal: str, view: PageView) -> str:
    section = view.find("tab")[0]
    return _submit(view) if "expanded" in section.states else _click(section)


@_solves("click-checkboxes click-checkboxes-large click-checkboxes-transfer click-option")
def _boxes(goal: str, view: PageView) -> str:
    wanted = _between("Select ", goal, " and click").split(", ")
    for box in view.find("checkbox") + view.find("radio"):
        if box.name in wanted and "checked" not in box.states:
            return f"check[{box.number}]"
        if box.role == "checkbox" and box.name not in wanted and "checked" in box.states:
            return f"uncheck[{box.number}]"
    return _submit(view)


@_solves("choose-list click-scroll-list")
def _options(goal: str, view: PageView) -> str:
    field, wanted = view.find()[0], _between("Select ", goal, " from the")
    names = [wanted] if wanted in field.options else wanted.split(", ")
    if set((field.value or "").split(" | ")) == set(names):
        return _submit(view)
    return f"select[{field.number}][{' | '.join(names)}]"


@_solves("focus-text focus-text-2")
def _focus(goal: str, view: PageView) -> str:
    fields = view.find("textbox")
    return _click(fields[_ordinal(goal) if len(fields) > 1 else 0])


@_solves("enter-text enter-text-dynamic enter-text-2 login-user")
def _quoted_text(goal: str, view: PageView) -> str:
    case = str.upper if "all upper case" in goal else str.lower if "all lower case" in goal else str
    return _fill(view, *map(case, _quoted(goal)))


@_solves("enter-password")
def _password_twice(goal: str, view: PageView) -> str:
    return _fill(view, *_quoted(goal) * 2)


@_solves("enter-date")
def _date(goal: str, view: PageView) -> str:
    return _fill(view, f"{datetime.strptime(goal.split()[1], '%m/%d/%Y'):%Y-%m-%d}")


@_solves("enter-time")
def _time(goal: str, view: PageView) -> str:
    hours, minutes, half = re.findall(r"(\d+):(\d+)\s([AP])M", goal)[0]
    return _fill(view, f"{int(hours) % 12 + 12 * (half == 'P'):02}:{minutes}")


@_solves("copy-paste copy-paste-2")
def _copy(goal: str, view: PageView) -> str:
    [target] = [field for field in view.find("textbox") if "answer" in (field.hint or "")]
    sources = [field for field in view.find("textbox") if field is not target]
    return _fill(view, sources[_ordinal(goal) if len(sources) > 1 else 0].value or "", fields=[target])


@_solves("text-transform")
def _copy_text(goal: str, view: PageView) -> str:
    return _fill(view, "".join(_texts(view)).replace(" ", ""))


@_solves("scroll-text-2")
def _scroll(goal: str, view: PageView) -> str:
    area = view.find("textbox")[0]
    end, state = ("bottom", "scrolled-to-end") if "bottom" in goal else ("top", "scrollable")
    return _submit(view) if state in area.states else f"scroll[{area.number}][{end}]"


@_solves("read-table")
def _look_up(goal: str, view: PageView) -> str:
    return _fill(view, _table(view)[_between("value of ", goal, " into")].name)


@_solves("multi-orderings")
def _film_search(goal: str, view: PageView) -> str:
    texts = re.findall(r"for (.+) movies directed by (.+) from year (\d+)", goal)[0]
    fields = [_table(view)[name].children[0] for name in ("Genre", "Director", "Year")]
    return _fill(view, *texts, fields=fields)


@_solves("simple-arithmetic")
def _arithmetic(goal: str, view: PageView) -> str:
    left, sign, right, _ = _texts(view)[0].split()
    return _fill(view, str(_OPERATORS[sign](int(left), int(right))))


@_solves("simple-algebra")
def _algebra(goal: str, view: PageView) -> str:
    left, sign, right, _, result = _texts(view)[0].split()
    known = int(right if left == "x" else left)
    difference = int(result) + known if left == "x" else known - int(result)
    return _fill(view, str(int(result) - known if sign == "+" else difference))


@_solves("use-spinner")
def _spinner(goal: str, view: PageView) -> str:
    field = view.find("spinbutton")[0]
    gap = int(goal.split()[1]) - int(field.value or 0)
    return f"press[{field.number}][{'ArrowUp' if gap > 0 else 'ArrowDown'}]" if gap else _submit(view)


@_solves("ascending-numbers")
def _ascending(goal: str, view: PageView) -> str:
    # The first click hides the numbers, but the page lists them in order.
    return _click(view.find("clickable")[0])


@_solves("grid-coordinate")
def _grid_point(goal: str, view: PageView) -> str:
    return _click(next(each for each in view.find() if _between("coordinate ", goal, ".") in each.hint))


@_solves("email-inbox-delete email-inbox-important")
def _email_icon(goal: str, view: PageView) -> str:
    sender, icon = re.findall(r"by (\S+) and click the (\w+) icon", goal)[0]
    email = next(each for each in view.find() if each.children and each.children[0].name == sender)
    return _click(next(each for each in email.children if icon in each.hint))


@_solves("navigate-tree")
def _file_tree(goal: str, view: PageView) -> str:
    closed = [each for each in view.find() if "expandable-hitarea" in each.hint]
    return _click((view.find(name=_quoted(goal)[0]) or closed)[0])
