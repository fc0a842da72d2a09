"""A tiny data folder in the layout of tau2-bench's retail domain."""

import json

ADDRESS = {
    "address1": "1 Elm Row",
    "address2": "",
    "city": "Troy",
    "country": "USA",
    "state": "NY",
    "zip": "12180",
}
CATALOGUE = {
    ("Mug", "p1"): {"mug-red": 10.1, "mug-blue": 10.3, "mug-green": 12.0},
    ("Cap", "p2"): {"cap-small": 20.0, "cap-large": 25.0},
}
RECOLOUR = {
    "order_id": "#W1",
    "item_ids": ["mug-red", "cap-small"],
    "new_item_ids": ["mug-blue", "cap-large"],
    "payment_method_id": "gift",
}
GOLD = {
    "swap": [("get_order_details", {"order_id": "W1"}), ("modify_pending_order_items", RECOLOUR)],
    "cancel": [("cancel_pending_order", {"order_id": "#W1", "reason": "no longer needed"})],
    "ask": [("get_user_details", {"user_id": "ana"})],
    "late": [
        ("modify_user_address", {"user_id": "ana", **ADDRESS, "city": "Rome"}),
        ("cancel_pending_order", {"order_id": "#W2", "reason": "no longer needed"}),
    ],
}


def _variant(item_id, price):
    return {"item_id": item_id, "options": {"kind": item_id}, "available": True, "price": price}


def _order(order_id, status, *item_ids):
    lines = [
        {
            "name": name,
            "product_id": product_id,
            "item_id": each,
            "price": prices[each],
            "options": {"kind": each},
        }
        for each in item_ids
        for (name, product_id), prices in CATALOGUE.items()
        if each in prices
    ]
    paid = {"transaction_type": "payment", "amount": 40.2, "payment_method_id": "gift"}
    parts = {"items": lines, "fulfillments": [], "payment_history": [paid]}
    return {"order_id": order_id, "user_id": "ana", "address": ADDRESS, "status": status, **parts}


def write_retail(folder):
    products = {
        product_id: {
            "name": name,
            "variants": {each: _variant(each, price) for each, price in prices.items()},
        }
        for (name, product_id), prices in CATALOGUE.items()
    }
    methods = {
        "gift": {"source": "gift_card", "id": "gift", "balance": 6.0},
        "pal": {"source": "paypal", "id": "pal"},
    }
    ana = {"name": {"first_name": "Ana", "last_name": "Lee"}, "email": "ana@example.com", "address": ADDRESS}
    orders = [
        _order("#W1", "pending", "mug-red", "mug-red", "cap-small"),
        _order("#W2", "delivered", "mug-red"),
    ]
    files = {
        "db.json": {
            "products": products,
            "users": {"ana": ana | {"payment_methods": methods}},
            "orders": {order["order_id"]: order for order in orders},
        },
        "tasks.json": [
            {
                "id": name,
                "user_scenario": {
                    "instructions": {"known_info": "You are Ana.", "reason_for_call": f"You {name}."}
                },
                "evaluation_criteria": {
                    "actions": [{"name": tool, "arguments": given} for tool, given in steps]
                },
            }
            for name, steps in GOLD.items()
        ],
        "split_tasks.json": {"train": ["swap", "ask"], "test": ["cancel", "late"], "base": list(GOLD)},
    }
    for name, value in files.items():
        (folder / name).write_text(json.dumps(value))
    (folder / "policy.md").write_text("Be kind.\n")
    return folder
