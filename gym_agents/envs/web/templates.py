"""Loads the HTML template of a site that we serve."""

from pathlib import Path

import jinja2


def page_template(folder: Path, **names: object) -> jinja2.Template:
    """Give the folder's `page.html`, which may use `names`. All text that it is given stays text."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(names)
    return templates.get_template("page.html")
