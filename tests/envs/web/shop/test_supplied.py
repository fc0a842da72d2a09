import json
import re
import tracemalloc

import pytest

import gym_agents


def made(**options):
    return gym_agents.make("WebShop-v0", **options)


def solve(env, seed=0):
    observations, ended = [env.reset(seed=seed)[0]], False
    while not ended:
        observation, reward, ended, truncated, info = env.step(env.oracle())
        assert info["valid"]
        assert not truncated
        observations.append(observation)
    assert reward == 1
    return observations


def test_products_are_read_as_webshop_reads_them(files):
    env = made(**files())
    env.reset(seed=0)
    shirt, flannel, hose = map(env.catalog.at, range(3))
    assert shirt.options == (("color", ("blue | white",)), ("size", ("large", "x-large")))
    assert (shirt.path, shirt.attributes) == (("Clothing", "Men", "Shirts"), ("slim fit",))
    assert [each.price for each in (shirt, flannel, hose)] == ["$24.50", "$1,030.00", "$100.00"]


@pytest.mark.parametrize(
    ("pricing", "price"),
    [
        (12, "$12.00"),
        (9.5, "$9.50"),
        ("$8$10", "$9.00"),
        ("$6 ($0.50 / Ounce)", "$6.00"),
        (float("nan"), "$100.00"),
    ],
)
def test_prices_may_be_numbers_ranges_or_gaps(files, records, pricing, price):
    records["catalog"][0]["pricing"] = pricing
    assert solve(made(**files()))[-1].endswith(price)


def test_written_goals_are_a_finite_set_with_a_cap_added(files):
    env = made(**files())
    assert env.num_tasks == 1
    first = solve(env)
    assert re.search(r"machine wash, and price lower than (40|50|60)\.00 dollars \[SEP\]", first[0])
    assert solve(env, seed=1) == first


def test_an_attributes_file_alone_gives_goals_with_options_from_the_seed(files):
    env = made(**files("catalog", "attributes"))
    requests = {re.sub(r", and price .*", "", solve(env, seed)[0]) for seed in range(12)}
    start = "Instruction: [SEP] Find me slim fit men's shirts with color: blue | white, and size: "
    assert requests == {f"{start}large", f"{start}x-large"}


def test_check_passes_on_supplied_files(files, records):
    for number in range(40):
        records["catalog"].append(records["catalog"][0] | {"asin": f"C{number}", "name": f"Shirt N{number}"})
        records["attributes"][f"C{number}"] = {"attributes": ["slim fit"]}
        records["goals"][f"C{number}"] = [records["goals"]["B01"][0] | {"instruction": f"a shirt n{number}"}]
    options = {name: value for name, value in files().items() if name != "split"}
    report = gym_agents.check("WebShop-v0", options=options, tasks=4)
    assert [each for each in report.checks if each.status != "passed"] == []


def test_unusable_records_and_goals_are_left_out_and_counted(files, records, caplog):
    shirt, goal = records["catalog"][0], records["goals"]["B01"][0]
    records["catalog"] += [shirt | {"name": "Twin"}, shirt | {"asin": "nan"}, shirt | {"asin": float("nan")}]
    records["goals"]["B01"] += [
        goal | {"instruction_options": ["green"]},
        goal | {"instruction_attributes": []},
    ]
    env = made(**files())
    solve(env)
    assert (env.num_tasks, env.catalog.size) == (1, 3)
    assert "skipped 3 records" in caplog.text
    assert "Left out 1 goals" in caplog.text


def test_the_oracle_falls_back_on_the_title_when_a_request_finds_nothing(files, records):
    records["goals"]["B01"][0]["instruction"] = "surprise me"
    env = made(**files())
    env.reset(seed=0)
    assert env.oracle() == "search[linen shirt]"
    solve(env)


def test_accents_match_however_they_are_encoded(files, records):
    records["catalog"][0]["small_description"].append("Cafe\u0301 style")
    records["goals"]["B01"][0]["instruction_attributes"] = ["caf\u00e9 style"]
    env = made(**files())
    solve(env)
    assert env.catalog.search("cafe\u0301") == env.catalog.search("caf\u00e9") == (0,)


def test_values_that_spell_buttons_tags_or_each_other_can_all_be_chosen(files, records):
    values = {
        "style": ["Buy Now", "plain"],
        "front": ["red"],
        "back": ["red"],
        "print": ["<think> a] click[b"],
    }
    records["catalog"][0] |= {"customization_options": values, "name": "Shirt [SEP] $0.01"}
    records["goals"]["B01"][0]["instruction_options"] = ["buy now", "red", "<think> a] click[b"]
    observations = solve(made(**files()))
    assert (
        "style: buy now [SEP] plain [SEP] front [SEP] front: red [SEP] back [SEP] back: red"
        in observations[2]
    )
    assert "Shirt (SEP) $0.01 [SEP] $24.50" in observations[1]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda data: data["catalog"][1].pop("name"),
            r"catalog.json, item 2 \(line \d+\): the field 'name' is missing",
        ),
        (lambda data: data["catalog"][1].pop("asin"), "item 2 .*: the field 'asin' is missing"),
        (lambda data: data["catalog"][0].update(pricing="24,50"), "item 1 .line 2.: pricing must be like"),
        (lambda data: data["catalog"][0].update(customization_options=["red"]), "must be like"),
        (lambda data: data["catalog"].append(7), "item 4 .*: this must be a JSON object"),
        (lambda data: data["catalog"].clear(), "has no products"),
        (lambda data: data["goals"].clear(), "None of the 3 products"),
        (
            lambda data: data["goals"]["B01"][0].pop("instruction"),
            "goals.json, ASIN B01: the field 'instruction'",
        ),
        (lambda data: data["goals"].update(b01=[]), r"goals.json, line \d+: the ASIN 'b01' is given twice"),
        (lambda data: data.update(attributes=[]), "one JSON object, whose keys are ASINs"),
    ],
)
def test_a_bad_record_is_named_and_leaves_no_catalogue_behind(
    files, records, tmp_path, monkeypatch, edit, message
):
    monkeypatch.setenv("GYM_AGENTS_CACHE", str(tmp_path / "cache"))
    edit(records)
    for _ in range(2):
        with pytest.raises(gym_agents.InputError, match=message):
            made(**files())
    assert {each.suffix for each in (tmp_path / "cache" / "shop").iterdir()} == {".lock"}


def test_a_large_list_is_never_held_in_memory(files, records):
    padding = {"product_information": "x" * 100_000}
    records["catalog"] += [records["catalog"][2] | padding | {"asin": f"P{number}"} for number in range(300)]
    options = files()
    made(**options, catalog_size=1)
    tracemalloc.start()
    try:
        made(**options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < options["catalog"].stat().st_size / 4


def test_parquet_gives_the_same_products_although_its_options_share_columns(files, records, tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    options = files()
    parquet.write_table(arrow.Table.from_pylist(records["catalog"]), tmp_path / "items.parquet")
    envs = [made(**options), made(**options | {"catalog": tmp_path / "items.parquet"})]
    assert solve(envs[0]) == solve(envs[1])
    assert [*map(envs[0].catalog.at, range(3))] == [*map(envs[1].catalog.at, range(3))]


def test_a_cache_that_cannot_be_written_is_explained(files, monkeypatch):
    options = files()
    monkeypatch.setenv("GYM_AGENTS_CACHE", str(options["catalog"]))
    with pytest.raises(gym_agents.InputError, match="Set GYM_AGENTS_CACHE"):
        made(**options)


def test_jsonl_is_read_too_and_an_edited_file_is_read_again(files, records):
    options = files()
    before = made(**options).fingerprint
    records["catalog"][0]["name"] = "Hemp Shirt"
    options["catalog"].write_text("".join(f"{json.dumps(each)}\n" for each in records["catalog"]))
    env = made(**options)
    assert "Hemp Shirt" in solve(env)[-1]
    assert env.fingerprint != before
