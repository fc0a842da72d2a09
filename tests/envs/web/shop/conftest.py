import json

import pytest


def _item(asin, name, pricing, query, category, features=(), description="", **options):
    return {
        "asin": asin,
        "name": name,
        "full_description": description,
        "small_description": list(features),
        "pricing": pricing,
        "customization_options": {
            option: [{"value": value, "image": None} for value in values]
            for option, values in options.items()
        },
        "category": "fashion",
        "query": query,
        "product_category": category.replace(">", "\u203a"),
        "images": [""],
    }


@pytest.fixture
def records():
    """Three files in WebShop's format, to edit before `files` writes them."""
    shirts, sizes = "Clothing > Men > Shirts", ["Large", "X-Large"]
    catalog = [
        _item(
            "B01",
            "Linen Shirt",
            "$24.50",
            "shirts",
            shirts,
            ["Machine wash"],
            Color=["Blue/White"],
            Size=sizes,
        ),
        _item("B02", "Flannel Shirt", "$1,020.00 - $1,040.00", "shirts", shirts, Color=["Red"], Size=sizes),
        _item(
            "B03", "Garden Hose", None, "hoses", "Garden > Watering", description="Slim fit. Machine wash."
        ),
    ]
    attributes = {
        "B01": {
            "attributes": ["slim fit"],
            "instruction": "Find me slim fit men's shirts",
            "instruction_attributes": ["slim fit"],
        },
        "B02": {"attributes": ["slim fits"]},
    }
    goal = {
        "instruction": "i want a large slim fit shirt in blue and white that i can machine wash.",
        "instruction_attributes": ["slim fit", "machine wash"],
        "instruction_options": ["blue | white", "large"],
    }
    return {"catalog": catalog, "attributes": attributes, "goals": {"B01": [goal]}}


@pytest.fixture
def files(tmp_path, records):
    def write(*names):
        for name in names or records:
            (tmp_path / f"{name}.json").write_text(json.dumps(records[name], indent=1), encoding="utf-8")
        return {name: tmp_path / f"{name}.json" for name in names or records} | {"split": "all"}

    return write
