from gym_agents.repos.results import Case
from gym_agents.repos.tree import File
from gym_agents.synthesis.bugs.issues import issues_for


def test_a_title_names_what_was_called_and_not_the_error_that_was_due():
    source = "def test_empty():\n    with raises(ShopError):\n        total([])\n"
    failure = Case("test_shop.py::test_empty", "failed", message="Failed: DID NOT RAISE")
    (issue,) = issues_for({"test_shop.py": File.of(source)}, [failure], frozenset(["ShopError", "total"]), 1)
    assert issue.startswith("No error from `total` where one is due\n")
