import pytest

from gym_agents.synthesis.bugs.issues import gives_away, steady
from gym_agents.synthesis.bugs.mutations import mutations_of


def mutants(body, header="def f():\n    "):
    content = (header + body).encode()
    return {each.applied_to(content).decode().removeprefix(header) for each in mutations_of("f.py", content)}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return a<b  # keep <", {"return a<=b  # keep <", "return a>b  # keep <"}),
        ("return '\u00e9+' + (b)", {"return '\u00e9+' - (b)"}),
        ("return a is not b", {"return a is b"}),
        ("return a and b", {"return a or b", "return a", "return b"}),
        ("return not a", {"return a"}),
        (
            "return a[-1], 0, True",
            {"return a[-2], 0, True", "return a[-1], 1, True", "return a[-1], 0, False"},
        ),
        ("return min(a, b)", {"return max(a, b)", "return min(b, a)"}),
        ("return sorted(a, key=b)", {"return a", "return sorted(a)"}),
        ("return a.strip()", {"return a"}),
        ("g()\n    b = a\n    return b", {"b = a\n    return b"}),
        ("raise E(a + 1)", set()),
        ("return f'{a + 1}'", set()),
        ("a: L[1] = b", set()),
    ],
)
def test_the_mutants_of_a_function(body, expected):
    assert mutants(body) == expected


def test_a_parameter_is_mistaken_for_its_neighbour():
    assert mutants("return low", "def f(self, low, high=1):\n    ") == {"return high"}


def test_methods_are_named_and_what_is_outside_functions_is_left_alone():
    content = b"\xef\xbb\xbfX = 1 + 2\r\nclass C:\r\n    def m(self):\r\n        return a == b\r\n"
    (only,) = mutations_of("f.py", content)
    assert (only.function, only.applied_to(content)) == ("C.m", content.replace(b"==", b"!="))
    assert mutations_of("f.py", b"def f(:") == mutations_of("f.py", b"\xff") == []


def test_an_issue_may_not_quote_a_changed_line_or_name_a_source_file():
    patch = "--- a/f.py\n+++ b/f.py\n@@ -1 +1 @@\n-    return price * count\n+    return price + count\n"
    assert gives_away("assert total() == price * count", patch)
    assert not gives_away("assert total() == 6", patch)
    assert steady('Error: <C at 0x7f00aa11>\n  File "/workspace/f.py", line 3') == "Error: <C at ...>"
