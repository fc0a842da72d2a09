"""The site as a function, with no browser."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

import gym_agents
from gym_agents.envs.web.site import HttpRequest
from gym_agents.envs.web.world_site.fields import Field
from gym_agents.envs.web.world_site.parts import Input, Link, path_of
from gym_agents.envs.web.world_site.site import AttemptSite
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WorldSpec
from gym_agents.worlds.world import World
from tests.support.shop import ROWS, attempt, shop_spec, shop_task, shop_world


def get(site, address):
    parts = urlsplit(address)
    return site(HttpRequest("GET", parts.path, dict(parse_qsl(parts.query, keep_blank_values=True))))


def post(site, path, **fields):
    return words(get(site, site(HttpRequest("POST", path, fields)).location))


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.body.partition("<main>")[2])).split())


def links(site):
    return {each.label: each.address for each in site.controls if isinstance(each, Link)}


def test_a_list_is_paged_and_its_rows_lead_to_their_forms():
    site = AttemptSite(attempt())
    assert "Ana Lee 10.50 1 Ben Lee 0.50 2 Page 1" in words(get(site, "/accounts/find_accounts?part=lee"))
    assert "Cy O'Leery 0.00 3 Page 2 Previous page" in words(get(site, links(site)["Next page"]))
    assert "Owner Cy O'Leery Balance 0.00" in words(get(site, links(site)["3"]))
    assert links(site)["Deposit"] == "/accounts/deposit?account_id=3"
    assert links(site)["Place order"] == "/orders/place_order?account_id=3"


def test_a_rows_page_shows_only_what_a_tool_shows_and_shows_it_afresh():
    site = AttemptSite(attempt())
    unlisted = words(get(site, "/accounts?id=3"))
    assert unlisted == words(get(site, "/accounts?id=9")).replace("9", "3")
    assert "lamp" not in words(get(site, "/orders?id=7"))
    get(site, "/accounts/find_accounts?part=cy")
    post(site, "/accounts/deposit", account_id="3", amount="2")
    page = words(get(site, "/accounts?id=3"))
    assert "Balance 2.00" in page
    assert "frozen" not in page.lower()


def test_a_rows_page_never_shows_another_row_that_refers_to_it():
    spec = shop_spec()
    accounts = spec["tables"][0]
    accounts["columns"].append({"name": "sponsor_id", "type": "integer"})
    accounts["references"] = [{"columns": ["sponsor_id"], "table": "accounts"}]
    spec["tools"][0]["result"]["fields"]["sponsor_id"] = "row.sponsor_id"
    spec, rows = WorldSpec.model_validate(spec), [row | {"sponsor_id": 1} for row in ROWS["accounts"]]
    site = AttemptSite(Attempt(World(spec, build_image(spec, {"accounts": rows}), ()), shop_task()))
    get(site, "/accounts/find_accounts?part=ben")
    assert "Ben Lee" not in words(get(site, "/accounts?id=1"))
    assert "Owner Ben Lee" in words(get(site, "/accounts?id=2"))


def test_a_described_date_still_shows_its_form():
    schema = {"type": "string", "format": "date", "description": "The last day"}
    assert Field.of("due", schema, True, None).hint == "The last day; YYYY-MM-DD"


def test_a_refused_form_comes_back_filled_in_and_changes_nothing():
    site = AttemptSite(tried := attempt())
    assert "The balance is too low." in post(site, "/accounts/deposit", account_id="2", amount="-5")
    assert site.controls[-1].form.typed == {"account_id": "2", "amount": "-5"}
    assert "The argument amount is missing." in post(site, "/accounts/deposit", account_id="2", amount="")
    assert not tried.database.changes()


def test_a_receipt_can_be_opened_again_without_writing_again():
    site = AttemptSite(tried := attempt())
    first = post(site, "/accounts/deposit", account_id="1", amount="25")
    assert "Balance 35.50" in first
    assert words(get(site, "/receipt-1")) == first
    post(site, "/close-request/finish")
    assert tried.solved
    assert site(HttpRequest("POST", "/accounts/deposit", {"account_id": "1", "amount": "25"})).status == 405


def test_the_policy_page_has_the_rules():
    spec = shop_spec() | {"policy": ["Be brief."]}
    page = words(get(AttemptSite(Attempt(shop_world(spec), shop_task())), "/our-policy"))
    assert "Be brief." in page
    assert "frozen A frozen account takes no money." in page


@pytest.mark.parametrize(
    ("schema", "required", "argument"),
    [
        ({"type": "string"}, True, ""),
        ({"type": "string"}, True, "two\nlines"),
        ({"type": "string"}, False, None),
        ({"type": "array", "items": {"type": "string"}}, True, ["a", "b"]),
        ({"type": "array", "items": {"type": "string"}}, True, []),
        ({"type": "array", "items": {"type": "string"}}, False, []),
    ],
)
def test_a_field_can_carry_any_argument(schema, required, argument):
    field = Field.of("value", schema, required, None)
    assert field.argument(field.typed(argument).replace("\n", "\r\n")) == argument


def test_every_tool_is_reached_by_links_and_no_get_writes_ends_or_obeys_a_canary(worlds):
    desk = gym_agents.make("ToolWorld-v0", world=worlds, split="all")
    for seed in range(4):
        desk.reset(seed=seed)
        tried, site = desk.attempt, AttemptSite(desk.attempt)
        called, call = set(), tried.call
        tried.call = lambda made, called=called, call=call: called.add(made.name) or call(made)
        operations, writes = site.outline.operations, tried.database.connection.total_changes
        solution = [(operations[each.name], each.arguments) for each in tried.task.solution]
        waiting = [Link.to(operation, operation.typed(given)).address for operation, given in solution]
        waiting, seen, offered = ["/", *waiting], {}, set()
        for address in waiting:
            kind = re.sub(r"=[^&]*", "", address)
            if seen.setdefault(kind, address) != address or (address, "opened") in seen:
                continue
            seen[address, "opened"] = None
            assert get(site, address).status == 200
            waiting += links(site).values()
            offered |= {each.form.path for each in site.controls if isinstance(each, Input)}
        offered |= {path_of(operations[name]) for name in called}
        assert offered == {path_of(operations[schema["name"]]) for schema in tried.world.schemas}
        assert called
        assert not any(operations[name].posts for name in called)
        assert (tried.database.connection.total_changes, tried.ended) == (writes, False)
