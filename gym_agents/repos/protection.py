"""Which files an agent may not change: tests, the settings of their runner, and ways into Python's start."""

import re
import sys

from gym_agents.repos.tree import Tree, folders_of, is_litter

_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*|tests?\.py|[^/]*_(test|spec)\.\w+|[^/]*\.(test|spec)\.\w+|[^/]*Tests?\.(java|kt|scala|cs))$"
)
_TEST_FOLDER = re.compile(r"(^|/)(tests|__tests__|__mocks__|testdata|src/test)/|^(test|testing|spec)/")
_SETTINGS = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|setup\.(cfg|py)|pyproject\.toml|noxfile\.py"
    r"|\.coveragerc|run_?tests\.\w+|manage\.py|Makefile|CMakeLists\.txt|package\.json|pom\.xml|Cargo\.toml"
    r"|go\.mod|build\.sbt|[^/]*\.gradle(\.kts)?|gradlew|mvnw|phpunit\.xml[^/]*|\.mocharc[^/]*|\.npmrc|\.rspec"
    r"|(jest|vitest|babel|karma)\.(config|conf|setup)\.\w+)$"
)
_START_UP = re.compile(
    r"(^|/)(((site|user)customize|apport_python_hook)(\.py$|/)|conftest/|[^/]*\.(dist-info|egg-info|egg)/|pyvenv\.cfg$)"
    r"|\.(pth|egg-link|so|pyd)$"
)
_RUNNERS = frozenset(
    [
        "pytest",
        "_pytest",
        "py",
        "pluggy",
        "iniconfig",
        "packaging",
        "pygments",
        "attr",
        "attrs",
        "exceptiongroup",
        "tomli",
        "toml",
        "xdist",
        "execnet",
        "typing_extensions",
        "coverage",
        "hypothesis",
        "mock",
        "nose",
        "numpy",
        "six",
        "setuptools",
        "pkg_resources",
        "colorama",
    ]
)


class Protection:
    """The rules for one repository."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        homes = {path.rpartition("/")[0] for path in tree if _TEST_FILE.search(path)}
        # `django/test` is source. A folder of that name holds tests only if there is one in it.
        self._test_folders = {home for home in homes if home.rpartition("/")[2] in ("test", "testing")}

    def is_test(self, path: str) -> bool:
        in_folder = _TEST_FOLDER.search(path) or not self._test_folders.isdisjoint(folders_of(path))
        # A package goes before a module of the same name.
        stands_in = any(
            f"{each}.py" in self._tree and _TEST_FILE.search(f"{each}.py") for each in folders_of(path)
        )
        return bool(in_folder or stands_in or _TEST_FILE.search(path))

    def covers(self, path: str) -> bool:
        is_setting = _SETTINGS.search(path) or _START_UP.search(path) or is_litter(path)
        return bool(is_setting) or self.is_test(path) or self._shadows(path)

    def _shadows(self, path: str) -> bool:
        """Say whether a new file could be imported in place of the standard library or a test runner."""
        if path in self._tree or not path.endswith(".py"):
            return False
        for module in (path.removesuffix(".py"), *folders_of(path)):
            folder, _, name = module.rpartition("/")
            is_taken = name in sys.stdlib_module_names or name in _RUNNERS or name.startswith("pytest_")
            is_own = f"{module}/__init__.py" in self._tree or (
                folder and f"{folder}/__init__.py" in self._tree
            )
            if is_taken and not is_own:
                return True
        return False
