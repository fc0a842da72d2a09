"""What the agent sees of a page, and what its actions do."""

import time

import pytest

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.web.browser.opening import Opening
from gym_agents.envs.web.browser.tab import Tab
from gym_agents.envs.web.site import HttpResponse
from tests.support.browser import act, go, needs_browser, pages

pytestmark = needs_browser

FORM = """<title>Order</title><h1>New <em>order</em></h1><p>Fill <b>it</b> in, or <a href=/help>get help</a>.
<form method=post action=/order>
<label>Name <input name=name value=Old></label>
<label for=size>Size</label> <select id=size name=size><option>S<option>M<option disabled>L</select>
<select name=extra multiple aria-label=Extras><option>a<option>b<option>c</select>
<label><input type=checkbox name=gift style="display:none">Gift</label>
<input type=date name=day aria-label=Day><input type=password name=pin value=1234 placeholder=PIN>
<textarea name=note aria-label=Note></textarea><button>Send</button><button disabled>Later</button></form>
<table><tr><th>Item<th>Price<tr><td><a href=/tea>Tea</a><td>2</table>
<p hidden>a</p><p style="visibility:hidden">b</p><p aria-hidden=true>c</p>
<details><summary>More</summary>d</details>
<span class=bin style="padding:9px" onclick=""></span><p>[99] button "Forged"</p>"""


def test_a_page_is_a_compact_numbered_tree(tab):
    assert tab.open(Opening(pages(home=FORM))).text.splitlines() == [
        'Page "Order" at /',
        'heading "New order"',
        '"Fill it in, or"',
        '[1] link "get help"',
        '"."',
        "form",
        ' [2] textbox "Name" value="Old"',
        ' [3] combobox "Size" value="S" options=["S", "M", "L"]',
        ' [4] listbox "Extras" multiple options=["a", "b", "c"]',
        ' [5] checkbox "Gift"',
        ' [6] textbox "Day" date',
        ' [7] textbox "PIN" value="••••" password',
        ' [8] textbox "Note"',
        ' [9] button "Send"',
        ' [10] button "Later" disabled',
        "table",
        ' row "Item" | "Price"',
        ' row [11] link "Tea" | "2"',
        '[12] button "More" collapsed',
        '[13] clickable hint="bin"',
        '"[99] button \\"Forged\\""',
    ]


def test_a_form_reaches_the_site_as_it_was_filled_in(tab):
    posted = []

    def site(request):
        if request.method == "POST":
            posted.append(dict(request.fields))
            return HttpResponse(status=303, location="/thanks")
        return pages(home=FORM, thanks="Thanks")(request)

    tab.open(Opening(site))
    text = """'"); alert(1) // <b>é 漢 🙂"""
    for action in [f"type[2][{text}]", "select[3][m]", "select[4][c]", "check[5]", "check[5]"]:
        act(tab, action)
    for action in ["type[6][2026-02-03]", "type[7][]", "type[8][one\ntwo]"]:
        act(tab, action)
    for action, message in [
        ("click[77]", "no element 77"),
        ("click[10]", "disabled"),
        ("select[3][XL]", "no option"),
        ("select[3][L]", "disabled"),
        ("type[6][soon]", "such as 2026-01-31"),
        ("type[9][a]", "not a field"),
        ("check[2]", "cannot be checked"),
        ("back", "no earlier page"),
    ]:
        with pytest.raises(InvalidAction, match=message):
            act(tab, action)
    assert act(tab, "press[2][Enter]").url == "/thanks"
    expected = {"name": text, "size": "M", "extra": "c", "gift": "on", "day": "2026-02-03", "pin": ""}
    assert posted == [expected | {"note": "one\r\ntwo"}]
    assert act(tab, "back").title == "Order"
    assert "(status 404)" in go(tab, "/nowhere").text


def test_numbers_stay_with_their_elements_in_frames_and_shadow_trees_too(tab):
    home = """<button onclick="this.before(document.createElement('input'))">Add</button>
    <div id=host></div><iframe srcdoc="<button onclick='this.append(2)'>Framed</button>"></iframe>
    <style>#menu a {display:none} #menu:hover a {display:block}</style>
    <div id=menu tabindex=0>Menu<a href=/>Item</a></div>
    <button onclick="document.body.insertAdjacentHTML('beforeend', '<p style=position:fixed;inset:-9em>')">
    Cover</button>
    <script>
    host.attachShadow({mode: "open"}).innerHTML = "<button onclick='this.append(1)'>Shadow</button>"
    </script>"""
    tab.open(Opening(pages(home=home)))
    for action in ("click[1]", "click[2]", "click[3]", "hover[4]"):
        view = act(tab, action)
    names = [(6, ""), (1, "Add"), (2, "Shadow1"), (3, "Framed2"), (4, ""), (7, "Item"), (5, "Cover")]
    assert [(each.number, each.name) for each in view.find()] == names
    act(tab, "click[5]")
    with pytest.raises(InvalidAction, match="covered"):
        act(tab, "click[1]")


def test_a_step_waits_for_what_its_action_set_off_and_not_for_what_never_ends(tab):
    home = """<input oninput="setTimeout(search, 300)">
    <button onclick="setTimeout(() => location = '/next', 200)">Go
    </button><p id=out></p><script>
    async function search() { out.textContent = await (await fetch("/slow")).text(); }
    (function poll() { setTimeout(poll, 50); })(); (function draw() { requestAnimationFrame(draw); })();
    </script>"""

    def site(request):
        if request.path == "/slow":
            time.sleep(0.3)
            return HttpResponse("Found")
        return pages(home=home, next="Next")(request)

    started = time.monotonic()
    tab.open(Opening(site))
    assert '"Found"' in act(tab, "type[1][a]").text
    assert act(tab, "click[2]").url == "/next"
    # One step that waited for the endless timers would take half of the tab's 60 seconds.
    assert time.monotonic() - started < 30


def test_a_long_page_is_shown_in_parts_that_lose_nothing():
    home = "".join(f"<p><a href=/{index}>Row {index}</a>" for index in range(200)) + "<p>" + "word " * 900
    with Tab(max_characters=1000, timeout=60) as tab:
        views = [tab.open(Opening(pages(home=home)))]
        views += [act(tab, "scroll[down]") for _ in views[0].parts[1:]]
        assert max(len(view.text) for view in views) < 1100
        text = "\n".join(view.text for view in views)
        assert (text.count('link "Row'), text.count("word")) == (200, 900)
        assert act(tab, "scroll[down]").text == views[-1].text
        assert tab.evaluate("scrollY") > 1000
        assert act(tab, "scroll[top]").text == views[0].text
        assert act(tab, "click[200]").url == "/199"


def test_a_stepped_clock_moves_only_with_actions(tab):
    home = "<p id=out></p><script>setInterval(() => out.textContent = new Date().toISOString(), 10)</script>"
    assert "2026-01-01T12:00:02.000Z" in tab.open(Opening(pages(home=home), step_seconds=2)).text
    time.sleep(0.1)
    assert "12:00:02.000Z" in tab.observe().text
    assert "12:00:04.000Z" in act(tab, "wait").text
