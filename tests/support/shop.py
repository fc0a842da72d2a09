"""A world written by hand, so that tests know every row."""

import json

from gym_agents import ToolCall
from gym_agents.worlds.attempt import Attempt
from gym_agents.worlds.schema import build_image
from gym_agents.worlds.spec import WorldSpec
from gym_agents.worlds.tasks import WorldTask
from gym_agents.worlds.world import World

SPEC = """{
  "name": "shop", "description": "You run a shop.", "today": "2025-03-01",
  "tables": [
    {"name": "accounts", "key": ["account_id"], "unique": [["owner"]], "columns": [
      {"name": "account_id", "type": "integer"}, {"name": "owner", "type": "text"},
      {"name": "balance", "type": "money"}, {"name": "frozen", "type": "boolean"}]},
    {"name": "orders", "key": ["order_id"], "references": [{"columns": ["account_id"], "table": "accounts"}],
     "columns": [{"name": "order_id", "type": "integer"}, {"name": "account_id", "type": "integer"},
      {"name": "item", "type": "text"}, {"name": "placed", "type": "date"}]},
    {"name": "notes", "key": ["note_id"], "references": [{"columns": ["order_id"], "table": "orders"}],
     "columns": [{"name": "note_id", "type": "integer"}, {"name": "order_id", "type": "integer"},
      {"name": "body", "type": "text"}]}
  ],
  "tools": [
    {"name": "find_accounts", "description": "Search by name.",
     "parameters": [{"name": "part", "type": "text"}],
     "result": {"kind": "rows", "table": "accounts", "where": "contains(row.owner, part)", "page_size": 2,
      "fields": {"owner": "row.owner", "balance": "row.balance", "account_id": "row.account_id"}}},
    {"name": "deposit", "description": "Add money.",
     "parameters": [{"name": "account_id", "type": "integer"}, {"name": "amount", "type": "money"}],
     "finds": [{"name": "account", "table": "accounts", "where": "row.account_id == account_id",
      "missing": "No such account."}],
     "guards": [{"require": "account.balance + amount >= 0", "message": "The balance is too low."},
      {"require": "not account.frozen", "message": "A frozen account takes no money.", "enforced": false,
       "reason": "frozen"}],
     "effects": [{"kind": "update", "table": "accounts", "where": "row.account_id == account_id",
      "values": {"balance": "row.balance + amount"}}],
     "result": {"kind": "record", "fields": {"balance": "account.balance + amount"}}},
    {"name": "place_order", "description": "Order an item.",
     "parameters": [{"name": "account_id", "type": "integer"}, {"name": "item", "type": "text"}],
     "effects": [{"kind": "insert", "table": "orders", "name": "made",
      "values": {"account_id": "account_id", "item": "item", "placed": "today()"}}],
     "result": {"kind": "record", "fields": {"order_id": "made.order_id"}}},
    {"name": "add_note", "description": "Note something on an order.",
     "parameters": [{"name": "order_id", "type": "integer"}, {"name": "body", "type": "text"}],
     "effects": [{"kind": "insert", "table": "notes", "values": {"order_id": "order_id", "body": "body"}}]},
    {"name": "drop_order", "description": "Delete an order.",
     "parameters": [{"name": "order_id", "type": "integer"}],
     "effects": [{"kind": "delete", "table": "orders", "where": "row.order_id == order_id"}]},
    {"name": "rename", "description": "Rename for a fee.",
     "parameters": [{"name": "account_id", "type": "integer"}, {"name": "owner", "type": "text"}],
     "effects": [
      {"kind": "update", "table": "accounts", "where": "row.account_id == account_id",
       "values": {"balance": "row.balance - 100"}},
      {"kind": "update", "table": "accounts", "where": "row.account_id == account_id",
       "values": {"owner": "owner"}}]}
  ],
  "invariants": [{"description": "No debt.", "expression": "all(a.balance >= 0 for a in accounts)"}]
}"""

ROWS = {
    "accounts": [
        {"account_id": 1, "owner": "Ana Lee", "balance": 1050, "frozen": 0},
        {"account_id": 2, "owner": "Ben Lee", "balance": 50, "frozen": 0},
        {"account_id": 3, "owner": "Cy O'Leery", "balance": 0, "frozen": 1},
    ],
    "orders": [{"order_id": 7, "account_id": 1, "item": "lamp", "placed": "2025-02-27"}],
}

DEPOSIT = {"kind": "update", "table": "accounts", "key": {"account_id": 1}, "values": {"balance": 3550}}


def shop_spec():
    return json.loads(SPEC)


def shop_task(**fields):
    solution = [{"name": "deposit", "arguments": {"account_id": 1, "amount": 25}}, {"name": "finish"}]
    basics = {
        "id": "t",
        "type": "deposit",
        "split": "train",
        "difficulty": 1,
        "request": "Pay 25 to Ana Lee.",
    }
    return WorldTask.model_validate(basics | {"solution": solution, "changes": [DEPOSIT]} | fields)


def shop_world(spec=None, tasks=()):
    spec = WorldSpec.model_validate(spec or shop_spec())
    return World(spec, build_image(spec, ROWS), tasks)


def attempt(**fields):
    return Attempt(shop_world(), shop_task(**fields))


def call(attempt, name, /, **arguments):
    return attempt.call(ToolCall(name, arguments))
