"""A team's existing functions. Nothing here knows of MCP or of Proctor."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


class ShopError(Exception):
    """A request that the shop turns down."""


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(os.environ["SHOP_DB"])) as db, db:
        db.row_factory = sqlite3.Row
        yield db


def find_orders(customer: str) -> list[dict[str, int | str | None]]:
    """List a customer's orders, with their amounts in cents."""
    with transaction() as db:
        return [dict(row) for row in db.execute("select * from orders where customer = ?", [customer])]


def refund(order_id: int, request_key: str) -> dict[str, int]:
    """Refund an order in full. To send the same request_key again refunds nothing more."""
    with transaction() as db:
        earlier = db.execute("select id from refunds where request_key = ? and order_id = ?", [request_key, order_id])
        if row := earlier.fetchone():
            return {"refund_id": row["id"]}
        order = db.execute("select * from orders where id = ?", [order_id]).fetchone()
        if order is None:
            raise ShopError(f"There is no order {order_id}.")
        if order["refund_id"] is not None:
            raise ShopError(f"Order {order_id} was refunded already.")
        (refund_id,) = db.execute(
            "insert into refunds (order_id, cents, request_key) values (?, ?, ?) returning id",
            [order_id, order["cents"], request_key],
        ).fetchone()
        db.execute("update orders set refund_id = ? where id = ?", [refund_id, order_id])
        return {"refund_id": refund_id}
