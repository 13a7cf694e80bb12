"""The retail domain of tau2-bench, with its quirks. The state is called db, since an address has a state too."""

load("calculate.star", "calculator")
load("common.star", "error", "look_up", "text", "transfer")

# An order shows these as null until they are set.
LATER_FIELDS = [
    "cancel_reason",
    "exchange_items",
    "exchange_new_items",
    "exchange_payment_method_id",
    "exchange_price_difference",
    "return_items",
    "return_payment_method_id",
]

by_email = index(lambda user: user["email"].lower())
by_name_zip = index(lambda user: (user["name"]["first_name"].lower(), user["name"]["last_name"].lower(), user["address"]["zip"]))
by_item = index(lambda product: product["variants"].keys())

def first(ids, message):
    if not ids:
        error("not_found", message)
    return ids[0]

def shown(order):
    return order | {field: order.get(field) for field in LATER_FIELDS}

def order_of(db, order_id):
    return look_up(db["orders"], order_id, "Order not found")

def method_of(db, order, payment_method_id):
    return look_up(get_user_details(db, order["user_id"])["payment_methods"], payment_method_id, "Payment method not found")

def require_status(holds, message):
    if not holds:
        error("wrong_status", message)

def require_balance(method, amount, purpose):
    if method["source"] == "gift_card" and method["balance"] < amount:
        error("insufficient_balance", "Insufficient gift card balance to pay for the " + purpose)

def credit(method, amount):
    if method["source"] == "gift_card":
        method["balance"] = round(method["balance"] + amount, 2)

def book(order, transaction_type, amount, payment_method_id):
    order["payment_history"].append({"transaction_type": transaction_type, "amount": amount, "payment_method_id": payment_method_id})

def tally(ids):
    counts = {}
    for id in ids:
        counts[id] = counts.get(id, 0) + 1
    return counts

def require_items(order, item_ids, message):
    named, held = tally(item_ids), tally([item["item_id"] for item in order["items"]])
    for id in named:
        if named[id] > held.get(id, 0):
            error("not_found", message.replace("{id}", id))

def item_of(order, item_id):
    return [item for item in order["items"] if item["item_id"] == item_id][0]

def swap(db, order, item_id, new_item_id):
    """Returns the new variant, and how much more it costs."""
    item = item_of(order, item_id)
    variant = look_up(get_product_details(db, item["product_id"])["variants"], new_item_id, "Variant not found")
    if not variant["available"]:
        error("not_available", "New item %s not found or available" % new_item_id)
    return variant, variant["price"] - item["price"]

def find_user_id_by_email(db, email):
    """Find a customer's id from their email address."""
    return first(by_email(db["users"], email.lower()), "User not found")

def find_user_id_by_name_zip(db, first_name, last_name, zip):
    """Find a customer's id from their name and zip code. Try their email address first, if they know it."""
    return first(by_name_zip(db["users"], (first_name.lower(), last_name.lower(), zip)), "User not found")

def get_user_details(db, user_id):
    """Read a customer's record, with their payment methods and the ids of their orders."""
    return look_up(db["users"], user_id, "User not found")

def get_order_details(db, order_id):
    """Read an order: its status, items, address and payments."""
    return shown(order_of(db, order_id))

def get_product_details(db, product_id):
    """Read a product, with the options, price and availability of each of its variants."""
    return look_up(db["products"], product_id, "Product not found")

def get_item_details(db, item_id):
    """Read one variant of a product."""
    return db["products"][first(by_item(db["products"], item_id), "Item not found")]["variants"][item_id]

def list_all_product_types(db):
    """List the name and the id of every product."""
    ids = {product["name"]: product["product_id"] for product in db["products"].values()}
    return {name: ids[name] for name in sorted(ids)}

def cancel_pending_order(db, order_id, reason):
    """Cancel a pending order and refund it: a gift card at once, any other method in 5 to 7 business days.

    Explain it first, and get the customer's yes.
    """
    order = order_of(db, order_id)
    require_status(order["status"] == "pending", "Non-pending order cannot be cancelled")
    if reason not in ("no longer needed", "ordered by mistake"):
        error("invalid_reason", "Invalid reason")

    # Quirk: an earlier refund is refunded too.
    for entry in list(order["payment_history"]):
        book(order, "refund", entry["amount"], entry["payment_method_id"])
        credit(method_of(db, order, entry["payment_method_id"]), entry["amount"])
    order.update(status = "cancelled", cancel_reason = reason)
    return shown(order)

def modify_user_address(db, user_id, address1, address2, city, state, country, zip):
    """Replace a customer's default address. Explain it first, and get their yes."""
    user = get_user_details(db, user_id)
    user["address"] = dict(address1 = address1, address2 = address2, city = city, country = country, state = state, zip = zip)
    return user

def modify_pending_order_address(db, order_id, address1, address2, city, state, country, zip):
    """Replace the address that a pending order goes to. Explain it first, and get the customer's yes."""
    order = order_of(db, order_id)
    require_status("pending" in order["status"], "Non-pending order cannot be modified")
    order["address"] = dict(address1 = address1, address2 = address2, city = city, country = country, state = state, zip = zip)
    return shown(order)

def modify_pending_order_payment(db, order_id, payment_method_id):
    """Pay for a pending order in another way. Explain it first, and get the customer's yes."""
    order = order_of(db, order_id)
    require_status("pending" in order["status"], "Non-pending order cannot be modified")
    method = method_of(db, order, payment_method_id)
    if [entry["transaction_type"] for entry in order["payment_history"]] != ["payment"]:
        error("invalid_payment", "There should be exactly one payment for a pending order")
    paid = order["payment_history"][0]
    if paid["payment_method_id"] == payment_method_id:
        error("invalid_payment", "The new payment method should be different from the current one")
    require_balance(method, paid["amount"], "order")
    book(order, "payment", paid["amount"], payment_method_id)
    book(order, "refund", paid["amount"], paid["payment_method_id"])
    credit(method, -paid["amount"])
    credit(method_of(db, order, paid["payment_method_id"]), paid["amount"])
    return shown(order)

def modify_pending_order_items(db, order_id, item_ids, new_item_ids, payment_method_id):
    """Change items of a pending order to other variants of the same products. It works once for an order.

    Explain it first, and get the customer's yes.
    """
    order = order_of(db, order_id)
    require_status(order["status"] == "pending", "Non-pending order cannot be modified")
    require_items(order, item_ids, "{id} not found")
    if len(item_ids) != len(new_item_ids):
        error("invalid_items", "The number of items to be exchanged should match")
    difference = 0.0
    for old, new in zip(item_ids, new_item_ids):
        if old == new:
            error("invalid_items", "The new item id should be different from the old item id")
        variant, more = swap(db, order, old, new)
        difference += more
    method = method_of(db, order, payment_method_id)
    require_balance(method, difference, "new item")

    # Quirks: the amount is not rounded, and every item gets the last variant's price and options.
    book(order, "payment" if difference > 0 else "refund", abs(difference), payment_method_id)
    credit(method, -difference)
    for old, new in zip(item_ids, new_item_ids):
        item_of(order, old).update(item_id = new, price = variant["price"], options = variant["options"])
    order["status"] = "pending (item modified)"
    return shown(order)

def exchange_delivered_order_items(db, order_id, item_ids, new_item_ids, payment_method_id):
    """Ask to exchange items of a delivered order for other variants of the same products.

    An order can have one exchange or one return. Explain it first, and get the customer's yes.
    """
    order = order_of(db, order_id)
    require_status(order["status"] == "delivered", "Non-delivered order cannot be exchanged")
    require_items(order, item_ids, "Number of {id} not found.")
    if len(item_ids) != len(new_item_ids):
        error("invalid_items", "The number of items to be exchanged should match.")
    difference = round(sum([swap(db, order, old, new)[1] for old, new in zip(item_ids, new_item_ids)], 0.0), 2)
    require_balance(method_of(db, order, payment_method_id), difference, "price difference")
    order.update(
        status = "exchange requested",
        exchange_items = sorted(item_ids),
        exchange_new_items = sorted(new_item_ids),
        exchange_payment_method_id = payment_method_id,
        exchange_price_difference = difference,
    )
    return shown(order)

def return_delivered_order_items(db, order_id, item_ids, payment_method_id):
    """Ask to return items of a delivered order. The customer gets an email on how to send them back.

    An order can have one exchange or one return. Explain it first, and get the customer's yes.
    """
    order = order_of(db, order_id)
    require_status(order["status"] == "delivered", "Non-delivered order cannot be returned")
    original = [entry["payment_method_id"] for entry in order["payment_history"][:1]]
    if method_of(db, order, payment_method_id)["source"] != "gift_card" and payment_method_id not in original:
        error("invalid_payment", "Payment method should be the original payment method")
    require_items(order, item_ids, "Some item not found")
    order.update(status = "return requested", return_items = sorted(item_ids), return_payment_method_id = payment_method_id)
    return shown(order)

def ids(description):
    return {"type": "array", "items": {"type": "string"}, "description": description}

USER = {"user_id": text("The customer's id, such as 'ann_lee_1234'.")}
ORDER = {"order_id": text("The order's id with its '#', such as '#W1234567'.")}
ITEMS = {"item_ids": ids("Item ids from the order. Name an id once for each such item.")}
NEW_ITEMS = {"new_item_ids": ids("For each of item_ids, in the same order, the id of the variant that replaces it.")}
METHOD = {"payment_method_id": text("The id of one of the customer's payment methods, such as 'gift_card_1234567'.")}
ADDRESS = {
    "address1": text("The first line, such as '12 Elm Street'."),
    "address2": text("The second line, such as 'Suite 3', or ''."),
    "city": text("The city."),
    "state": text("The state, such as 'TX'."),
    "country": text("The country, such as 'USA'."),
    "zip": text("The zip code."),
}

tools = [
    tool(find_user_id_by_email, args = {"email": "string"}, read_only = True),
    tool(find_user_id_by_name_zip, args = {"first_name": "string", "last_name": "string", "zip": "string"}, read_only = True),
    tool(get_user_details, args = USER, read_only = True),
    tool(get_order_details, args = ORDER, read_only = True),
    tool(get_product_details, args = {"product_id": text("A product's id, which is not an item's.")}, read_only = True),
    tool(get_item_details, args = {"item_id": text("An item's id, which is not a product's.")}, read_only = True),
    tool(list_all_product_types, read_only = True),
    calculator("Invalid characters in expression"),
    transfer,
    tool(cancel_pending_order, args = ORDER | {"reason": text("Either 'no longer needed' or 'ordered by mistake'.")}),
    tool(modify_user_address, args = USER | ADDRESS),
    tool(modify_pending_order_address, args = ORDER | ADDRESS),
    tool(modify_pending_order_payment, args = ORDER | METHOD),
    tool(modify_pending_order_items, args = ORDER | ITEMS | NEW_ITEMS | METHOD),
    tool(exchange_delivered_order_items, args = ORDER | ITEMS | NEW_ITEMS | METHOD),
    tool(return_delivered_order_items, args = ORDER | ITEMS | METHOD),
]
