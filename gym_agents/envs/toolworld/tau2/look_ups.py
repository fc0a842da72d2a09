"""The tools that change nothing."""

import sqlalchemy as sql

from gym_agents.core.errors import InvalidAction
from gym_agents.envs.toolworld.tau2.arithmetic import evaluate
from gym_agents.envs.toolworld.tau2.records import Record, find, listed, show_order, show_user, show_variant
from gym_agents.envs.toolworld.tau2.tables import products, users, variants


def find_user_id_by_email(db: sql.Connection, email: str) -> str:
    """Give the id of the customer who has this email address."""
    # Case is compared here, since SQLite folds ASCII alone.
    for user_id, stored in db.execute(sql.select(users.c.user_id, users.c.email).order_by(users.c.position)):
        if stored.lower() == email.lower():
            return str(user_id)
    raise InvalidAction("User not found")


def find_user_id_by_name_zip(db: sql.Connection, first_name: str, last_name: str, zip: str) -> str:
    """Give the id of the customer who has this name and, in their profile, this zip code."""
    for user in listed(db, users, zip=zip):
        if (user.first_name.lower(), user.last_name.lower()) == (first_name.lower(), last_name.lower()):
            return str(user.user_id)
    raise InvalidAction("User not found")


def get_user_details(db: sql.Connection, user_id: str) -> Record:
    """Show a customer's profile, payment methods and order ids."""
    return show_user(db, user_id)


def get_order_details(db: sql.Connection, order_id: str) -> Record:
    """Show an order's status, address, items, shipments and payments.

    Args:
        order_id: It begins with #W.
    """
    return show_order(db, order_id)


def get_product_details(db: sql.Connection, product_id: str) -> Record:
    """Show a product with all its variants, available or not.

    Args:
        product_id: A product's id, which is not the item id of any variant.
    """
    product = find(db, products, "Product not found", product_id=product_id)
    shown = {row.item_id: show_variant(row) for row in listed(db, variants, product_id=product_id)}
    return {"name": product.name, "product_id": product_id, "variants": shown}


def get_item_details(db: sql.Connection, item_id: str) -> Record:
    """Show one variant's options, availability and price."""
    return show_variant(find(db, variants, "Item not found", item_id=item_id))


def list_all_product_types(db: sql.Connection) -> Record:
    """Give the id of every product, by its name."""
    return dict(sorted((row.name, row.product_id) for row in db.execute(sql.select(products))))


def calculate(db: sql.Connection, expression: str) -> str:
    """Work out some arithmetic, to two decimals.

    Args:
        expression: Numbers, spaces, parentheses and + - * /.
    """
    return str(evaluate(expression))


def transfer_to_human_agents(db: sql.Connection, summary: str) -> str:
    """Hand the customer over to a person, if the tools and the policy cannot serve them.

    Args:
        summary: What the customer needs.
    """
    return "Transfer successful"


LOOK_UPS = (
    find_user_id_by_email,
    find_user_id_by_name_zip,
    get_user_details,
    get_order_details,
    get_product_details,
    get_item_details,
    list_all_product_types,
    calculate,
    transfer_to_human_agents,
)
