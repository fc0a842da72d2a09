"""Reads the benchmark's data folder: its records as rows, its tasks, its splits and its policy."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_text

FILES = ("db.json", "tasks.json", "split_tasks.json", "policy.md")

_Parsed = TypeVar("_Parsed")
Rows = dict[str, list[dict[str, Any]]]


class _Record(pydantic.BaseModel):
    """Keys that the environment has no use for are passed over."""

    model_config = pydantic.ConfigDict(allow_inf_nan=False)


class _Product(_Record):
    name: str
    variants: dict[str, dict[str, Any]]


class _User(_Record):
    name: dict[str, str]
    address: dict[str, str]
    email: str
    payment_methods: dict[str, dict[str, Any]]


class _Order(_Record):
    user_id: str
    address: dict[str, str]
    status: str
    items: list[dict[str, Any]]
    fulfillments: list[dict[str, Any]]
    payment_history: list[dict[str, Any]]


class _Records(_Record):
    products: dict[str, _Product]
    users: dict[str, _User]
    orders: dict[str, _Order]


class Action(_Record):
    name: str
    arguments: dict[str, pydantic.JsonValue]


class _Scenario(_Record):
    reason_for_call: str
    known_info: str | None = None
    unknown_info: str | None = None
    task_instructions: str | None = None


class GoldTask(_Record):
    id: str
    scenario: _Scenario = pydantic.Field(validation_alias=pydantic.AliasPath("user_scenario", "instructions"))
    actions: list[Action] = pydantic.Field(
        validation_alias=pydantic.AliasPath("evaluation_criteria", "actions")
    )

    @property
    def request(self) -> str:
        """The scenario, which speaks to the customer as "you"."""
        scenario = self.scenario
        parts = [
            scenario.known_info,
            scenario.unknown_info,
            scenario.reason_for_call,
            scenario.task_instructions,
        ]
        return "\n".join(part.strip() for part in parts if part and part.strip(". \n"))


@dataclass(frozen=True, slots=True)
class Source:
    rows: Rows
    tasks: list[GoldTask]
    splits: dict[str, list[str]]
    policy: str


def files_of(folder: Path) -> list[Path]:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        cause = f"{folder} has no {', '.join(missing)}" if folder.is_dir() else f"There is no folder {folder}"
        raise InputError(
            f"{cause}. Pass as data= the folder data/tau2/domains/retail of a tau2-bench checkout."
        )
    return [folder / name for name in FILES]


def read_source(folder: Path) -> Source:
    records_file, tasks_file, splits_file, policy_file = files_of(folder)
    tasks, splits = _parse(tasks_file, list[GoldTask]), _parse(splits_file, dict[str, list[str]])
    ids = {task.id for task in tasks}
    if len(ids) < len(tasks):
        raise InputError(f"{tasks_file}: two tasks have the same id.")
    if unknown := sorted({each for listed in splits.values() for each in listed} - ids):
        raise InputError(
            f"{splits_file} lists the task {unknown[0]!r}, which {tasks_file.name} does not hold."
        )
    return Source(_rows(_parse(records_file, _Records)), tasks, splits, read_text(policy_file).strip())


def _parse(path: Path, kind: type[_Parsed]) -> _Parsed:
    try:
        return pydantic.TypeAdapter(kind).validate_json(read_text(path))
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: {place + ': ' if place else ''}{first['msg']}.") from None


def _rows(records: _Records) -> Rows:
    rows: Rows = defaultdict(list)

    def add(table: str, parts: Any, **owner: str) -> None:
        rows[table] += [part | owner | {"position": position} for position, part in enumerate(parts)]

    for product_id, product in records.products.items():
        rows["products"].append({"product_id": product_id, "name": product.name})
        add("variants", product.variants.values(), product_id=product_id)
    for position, (user_id, user) in enumerate(records.users.items()):
        own = {"user_id": user_id, "position": position, "email": user.email}
        rows["users"].append(own | user.name | user.address)
        add("payment_methods", user.payment_methods.values(), user_id=user_id)
    for position, (order_id, order) in enumerate(records.orders.items()):
        own = {"order_id": order_id, "position": position, "user_id": order.user_id, "status": order.status}
        rows["orders"].append(own | order.address)
        add("order_lines", order.items, order_id=order_id)
        add("fulfillments", order.fulfillments, order_id=order_id)
        add("ledger", order.payment_history, order_id=order_id)
    return dict(rows)
