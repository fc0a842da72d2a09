import pytest

from gym_agents.core.errors import InputError, InvalidAction
from gym_agents.envs.web.browser.actions import Action, parse_action
from gym_agents.envs.web.browser.finding import require_browser
from gym_agents.envs.web.browser.opening import origin_of


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("click[3]", ("click", 3)),
        ("Click [ 3 ]", ("click", 3)),
        ("click 3", ("click", 3)),
        ("click('3')", ("click", 3)),
        ("```\nclick[3]\n```", ("click", 3)),
        ("Action: click[3]", ("click", 3)),
        ("type[3][a [b] c]", ("type", 3, "a [b] c")),
        ("type [3] [ padded ]", ("type", 3, " padded ")),
        ("type[3][]", ("type", 3, "")),
        ('fill(3, "say \\"hi\\"")', ("type", 3, 'say "hi"')),
        ("press[ctrl+a]", ("press", None, "Control+a")),
        ("press[5]", ("press", None, "5")),
        ("press[+]", ("press", None, "+")),
        ("press[5][down]", ("press", 5, "ArrowDown")),
        ("scroll down", ("scroll", None, "down")),
        ("go to /a?b=1", ("goto", None, "/a?b=1")),
        ("go back", ("back",)),
        ("go_back()", ("back",)),
        ("answer[42]", ("answer", None, "42")),
    ],
)
def test_an_action_is_read_as_models_write_it(reply, expected):
    assert parse_action(reply) == Action(*expected) == parse_action(str(Action(*expected)))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "Reply with one action"),
        ("clik[3]", "Did you mean 'click'"),
        ("click[Submit]", r"click\[N\]"),
        ("click[1] click[2]", "one action a turn"),
        ("type[1][a]\nclick[2]", "one action a turn"),
        ("type[1][a], press[Enter]", "one action a turn"),
        ("type[1]", r"type\[N\]\[text\]"),
        ("page.evaluate('1')", "Unknown action"),
        ("press[F12]", "Unknown key"),
        ("press[Control+v]", "no clipboard"),
        ("type[1][\ud800]", "cannot be typed"),
        ("scroll[sideways]", "Unknown direction"),
        ("answer[" + "x" * 5000 + "]", "4,000 characters"),
    ],
)
def test_a_bad_action_is_explained(reply, message):
    with pytest.raises(InvalidAction, match=message):
        parse_action(reply)


@pytest.mark.parametrize(
    ("address", "origin"),
    [
        ("HTTP://Shop.Test:80/a", "http://shop.test"),
        ("https://user@shop.test:8443", "https://shop.test:8443"),
        ("http://[::1]:81/", "http://[::1]:81"),
        ("http://one.test\\@two.test/", "http://one.test"),
        ("http://*.test", None),
        ("http://one.test,two.test", None),
        ("http://shop.test:99999", None),
        ("file:///a", None),
    ],
)
def test_an_origin_is_read_as_a_browser_reads_it(address, origin):
    assert origin_of(address) == origin


def test_chromium_is_found_in_the_setting_then_on_the_path_then_in_playwright(tmp_path, monkeypatch):
    pytest.importorskip("playwright")

    def program(path):
        (file := tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o755)
        return str(file)

    monkeypatch.delenv("GYM_AGENTS_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt-get install chromium-headless-shell"):
        require_browser()
    program("chromium_headless_shell-999/linux64/chrome-headless-shell")
    assert program("chromium_headless_shell-1200/linux64/chrome-headless-shell") == require_browser()
    assert program("bin/chromium") == require_browser()
    monkeypatch.setenv("GYM_AGENTS_CHROMIUM", str(tmp_path / "mine"))
    with pytest.raises(InputError, match="GYM_AGENTS_CHROMIUM is"):
        require_browser()
    assert program("mine") == require_browser()
