"""The recipes that come with the package. `recipes` is a link to the checkout's `trainers` folder."""

import os
from pathlib import Path

from gym_agents.core.errors import InputError, unknown_name

_FOLDER = Path(__file__).with_name("recipes")


def list_recipes() -> dict[str, str]:
    """Give the name of each built-in recipe, and what it is for."""
    return {name: _opening_comment(path) for name, path in _built_in().items()}


def recipe_path(recipe: str | os.PathLike[str]) -> Path:
    """Find a recipe's file. A name with no suffix is a built-in one's, unless there is such a file."""
    path = Path(recipe).expanduser()
    if path.exists() and not path.is_dir():
        return path
    known = _built_in()
    if str(recipe) not in known and path.name and (near := path.with_suffix(".yaml")).is_file():
        raise InputError(f"There is no recipe {recipe}. Did you mean {near}?")
    if path.suffix:
        return path
    if str(recipe) not in known:
        raise InputError(f"{unknown_name('recipe', str(recipe), known)} A recipe's file ends in .yaml.")
    return known[str(recipe)]


def _built_in() -> dict[str, Path]:
    """A recipe with a Python file beside it is an example to copy, and runs only in the checkout."""
    paths = [*sorted(_FOLDER.glob("*.yaml")), *sorted(_FOLDER.glob("*/*.yaml"))]
    return {
        path.relative_to(_FOLDER).with_suffix("").as_posix(): path
        for path in paths
        if not path.with_suffix(".py").exists()
    }


def _opening_comment(path: Path) -> str:
    return path.read_text("utf-8").partition("\n")[0].removeprefix("# ")
