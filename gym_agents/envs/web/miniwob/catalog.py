"""Which pages there are, and which of them text cannot solve."""

import functools
import importlib.util
from pathlib import Path

from gym_agents.core.errors import require_extra

_NEEDS = {
    "dragging": (
        "daily-calendar drag-box drag-circle drag-cube drag-items drag-items-grid drag-shapes drag-shapes-2 "
        "drag-single-shape drag-sort-numbers draw-circle draw-line highlight-text highlight-text-2 "
        "resize-textarea"
    ),
    "a click at an exact point": "bisect-angle circle-center find-midpoint hot-cold right-angle",
    "reading a picture": (
        "click-menu-2 click-shape count-shape count-sides number-checkboxes use-colorwheel-2 visual-addition"
    ),
    "following motion": "chase-circle hover-shape moving-items simon-says",
}
BEYOND_TEXT = {name: need for need, names in _NEEDS.items() for name in names.split()}
"""Pages with problems that the tree and our actions cannot solve but by luck, and what each one needs."""


@functools.cache
def pages_folder() -> Path:
    """The package is found and not imported, since importing it loads Selenium."""
    require_extra("miniwob", "miniwob", "playwright")
    spec = importlib.util.find_spec("miniwob")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).with_name("html")


@functools.cache
def task_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in (pages_folder() / "miniwob").glob("*.html")))
