"""The airline domain of the first tau-bench, with its quirks."""

load("calculate.star", "calculator")
load("common.star", "error", "look_up", "printed", "text", "transfer")
load("mode.star", "RECORDED")

AIRPORTS = {
    "SFO": "San Francisco",
    "JFK": "New York",
    "LAX": "Los Angeles",
    "ORD": "Chicago",
    "DFW": "Dallas",
    "DEN": "Denver",
    "SEA": "Seattle",
    "ATL": "Atlanta",
    "MIA": "Miami",
    "BOS": "Boston",
    "PHX": "Phoenix",
    "IAH": "Houston",
    "LAS": "Las Vegas",
    "MCO": "Orlando",
    "EWR": "Newark",
    "CLT": "Charlotte",
    "MSP": "Minneapolis",
    "DTW": "Detroit",
    "PHL": "Philadelphia",
    "LGA": "LaGuardia",
}
BAG_PRICE = 50
INSURANCE_PRICE = 30

by_origin = index(lambda flight: flight["origin"])
by_route = index(lambda flight: (flight["origin"], flight["destination"]))

def entry(mapping, key):
    """Fails as Python does on a missing key, which tau-bench hands to the agent."""
    return look_up(mapping, key, "'%s'" % key)

def count(passengers):
    if type(passengers) not in ("list", "dict", "string"):
        error("invalid_passengers", "object of type '%s' has no len()" % type(passengers))
    return len(passengers)

def reservation_of(db, reservation_id):
    return look_up(db["reservations"], reservation_id, "reservation not found")

def priced(db, leg, cabin, passengers):
    number, date = leg["flight_number"], leg["date"]
    flight = look_up(db["flights"], number, "flight %s not found" % number)
    day = look_up(flight["dates"], date, "flight %s not found on date %s" % (number, date))
    if day["status"] != "available":
        error("not_available", "flight %s not available on date %s" % (number, date))
    if entry(day["available_seats"], cabin) < count(passengers):
        error("not_enough_seats", "not enough seats on flight " + number)
    return leg | {"price": day["prices"][cabin], "origin": flight["origin"], "destination": flight["destination"]}

def fare(legs, passengers):
    return sum([leg["price"] * count(passengers) for leg in legs])

def charge(db, reservation, payment_id, amount):
    method = look_up(entry(db["users"], reservation["user_id"])["payment_methods"], payment_id, "payment method not found")
    if method["source"] == "certificate":
        error("invalid_payment", "certificate cannot be used to update reservation")
    if method["source"] == "gift_card":
        if method["amount"] < amount:
            error("insufficient_balance", "gift card balance is not enough")
        method["amount"] -= amount
    if amount != 0:
        reservation["payment_history"].append({"payment_id": payment_id, "amount": amount})

def flies(flight, date):
    return date in flight["dates"] and flight["dates"][date]["status"] == "available"

def row(flight, date):
    return {field: flight[field] for field in flight if field != "dates"} | entry(flight["dates"], date)

def day_after(date):
    # Quirk: the month is fixed, and the day has no leading zero.
    if not matches(r"\A(\d\d?|[-+ ]\d|\d )\z", date[-2:]):
        error("invalid_date", "invalid literal for int() with base 10: '%s'" % date[-2:])
    return "2024-05-%d" % (int(date[-2:].strip(), 10) + 1)

def get_user_details(db, user_id):
    """Read a customer's record, with their payment methods and the ids of their reservations."""
    return look_up(db["users"], user_id, "user not found")

def get_reservation_details(db, reservation_id):
    """Read a reservation."""

    # Quirk: the message is the wrong one.
    return look_up(db["reservations"], reservation_id, "user not found")

def list_all_airports(db):
    """List the code and the city of every airport."""
    return AIRPORTS

def think(db, thought):
    """Note a thought. It finds out nothing and changes nothing."""
    return ""

def search_direct_flight(db, origin, destination, date):
    """Find the direct flights between two airports on a date, with their seats and prices."""
    flights = db["flights"]
    return [row(flights[id], date) for id in by_route(flights, (origin, destination)) if flies(flights[id], date)]

def search_onestop_flight(db, origin, destination, date):
    """Find the pairs of flights that join two airports with one stop on a date, with their seats and prices."""
    flights, pairs = db["flights"], []
    for first in [flights[id] for id in by_origin(flights, origin)]:
        arrival = first["scheduled_arrival_time_est"]
        for second in [flights[id] for id in by_route(flights, (first["destination"], destination))]:
            later = day_after(date) if "+1" in arrival else date
            if arrival <= second["scheduled_departure_time_est"] and flies(first, date) and flies(second, later):
                # Quirk: the second flight shows the seats and prices of the first one's date.
                pairs.append([row(first, date) | {"date": date}, row(second, date) | {"date": later}])
    return pairs

def book_reservation(db, user_id, origin, destination, flight_type, cabin, flights, passengers, payment_methods, total_baggages, nonfree_baggages, insurance):
    """Book a trip. The payments must add up to its price."""
    user = get_user_details(db, user_id)
    legs = [priced(db, leg, cabin, passengers) for leg in flights]
    total = fare(legs, passengers) + (INSURANCE_PRICE * count(passengers) if insurance == "yes" else 0) + BAG_PRICE * nonfree_baggages
    methods = user["payment_methods"]
    for payment in payment_methods:
        id = payment["payment_id"]
        method = look_up(methods, id, "payment method %s not found" % id)
        if method["source"] in ("gift_card", "certificate"):
            if type(method["amount"]) not in ("int", "float"):
                error("invalid_payment", "the amount of payment method %s is no number" % id)
            if method["amount"] < payment["amount"]:
                error("insufficient_balance", "not enough balance in payment method " + id)
    paid = sum([payment["amount"] for payment in payment_methods])
    if paid != total:
        error("invalid_payment", "payment amount does not add up, total price is %s, but paid %s" % (printed(total), printed(paid)))
    for payment in payment_methods:
        id = payment["payment_id"]
        if id not in methods:
            # Quirk: a certificate that is named twice fails here, and what was taken stays taken.
            return "Error: '%s'" % id
        if methods[id]["source"] == "gift_card":
            methods[id]["amount"] -= payment["amount"]
        elif methods[id]["source"] == "certificate":
            methods.pop(id)

    # Quirks: a fourth booking replaces the third, and no seat is taken.
    id = ([id for id in ("HATHAT", "HATHAU") if id not in db["reservations"]] + ["HATHAV"])[0]
    user["reservations"].append(id)
    db["reservations"][id] = {
        "reservation_id": id,
        "user_id": user_id,
        "origin": origin,
        "destination": destination,
        "flight_type": flight_type,
        "cabin": cabin,
        "flights": legs,
        "passengers": passengers,
        "payment_history": payment_methods,
        "created_at": "2024-05-15T15:00:00",
        "total_baggages": total_baggages,
        "nonfree_baggages": nonfree_baggages,
        "insurance": insurance,
    }
    return db["reservations"][id]

def cancel_reservation(db, reservation_id):
    """Cancel a whole reservation, and refund its payments."""
    reservation = reservation_of(db, reservation_id)
    history = reservation["payment_history"]
    history.extend([{"payment_id": payment["payment_id"], "amount": -payment["amount"]} for payment in history])
    reservation["status"] = "cancelled"
    return reservation

def update_reservation_flights(db, reservation_id, cabin, flights, payment_id):
    """Replace the flights of a reservation, and charge or refund the difference."""
    reservation = reservation_of(db, reservation_id)
    passengers, legs = reservation["passengers"], []
    for leg in flights:
        held = [old for old in reservation["flights"] if old["flight_number"] == leg["flight_number"] and old["date"] == leg["date"]]
        if held and cabin == reservation["cabin"]:
            legs.append(leg | {field: held[0][field] for field in ("price", "origin", "destination")})
        else:
            legs.append(priced(db, leg, cabin, passengers))
    charge(db, reservation, payment_id, fare(legs, passengers) - fare(reservation["flights"], passengers))

    # Quirk: the cabin is not stored.
    reservation["flights"] = legs
    return reservation

def update_reservation_baggages(db, reservation_id, total_baggages, nonfree_baggages, payment_id):
    """Set the number of bags on a reservation, and charge for those added that are not free."""
    reservation = reservation_of(db, reservation_id)
    charge(db, reservation, payment_id, BAG_PRICE * max(0, nonfree_baggages - reservation["nonfree_baggages"]))
    reservation.update(total_baggages = total_baggages, nonfree_baggages = nonfree_baggages)
    return reservation

def update_reservation_passengers(db, reservation_id, passengers):
    """Replace the passengers of a reservation with as many others."""
    reservation = reservation_of(db, reservation_id)
    if count(passengers) != count(reservation["passengers"]):
        error("invalid_passengers", "number of passengers does not match")
    reservation["passengers"] = passengers
    return reservation

def send_certificate(db, user_id, amount):
    """Give a customer a travel certificate. It cannot be taken back."""
    methods = get_user_details(db, user_id)["payment_methods"]
    for id in ("certificate_3221322", "certificate_3221323", "certificate_3221324"):
        if id not in methods:
            methods[id] = {"source": "certificate", "amount": amount, "id": id}
            return "Certificate %s added to user %s with amount %s." % (id, user_id, printed(amount))

    # Quirk: a fourth is dropped in silence.
    return None

def unchecked(schema, taken = {}):
    """tau-bench shows a model the schema, and then stores whatever it is sent. A recording relies on that."""
    return taken if RECORDED else schema

def choice(*names):
    return {"type": "string", "enum": names}

def records(description, **fields):
    return {"type": "array", "description": description, "items": {"type": "object", "properties": fields, "required": fields.keys()}}

AIRPORT = text("An airport's code, such as 'JFK'.")
DATE = text("As YYYY-MM-DD.")
USER = {"user_id": text("The customer's id, such as 'ann_lee_1234'.")}
RESERVATION = {"reservation_id": text("The reservation's id, such as 'AB12CD'.")}
SEARCH = {"origin": AIRPORT, "destination": AIRPORT, "date": DATE}
PAYMENT_ID = text("The id of one of the customer's payment methods, such as 'gift_card_1234567'.")
FLIGHTS = {
    "cabin": unchecked(choice("basic_economy", "economy", "business"), "string"),
    "flights": records("Every flight of the trip, those that do not change too.", flight_number = text("Such as 'HAT001'."), date = DATE),
}
PASSENGERS = {"passengers": unchecked(records("Every passenger.", first_name = {"type": "string"}, last_name = {"type": "string"}, dob = DATE))}
BAGS = {
    "total_baggages": unchecked({"type": "integer", "description": "The number of all checked bags."}),
    "nonfree_baggages": unchecked({"type": "integer", "description": "How many of them are not free."}, "number"),
}
BOOKING = {
    "origin": unchecked(AIRPORT),
    "destination": unchecked(AIRPORT),
    "flight_type": unchecked(choice("one_way", "round_trip")),
    "payment_methods": records("How much to take from each method.", payment_id = PAYMENT_ID, amount = {"type": "number"}),
    "insurance": unchecked(choice("yes", "no")),
}

tools = [
    tool(get_user_details, args = USER, read_only = True),
    tool(get_reservation_details, args = RESERVATION, read_only = True),
    tool(list_all_airports, read_only = True),
    tool(search_direct_flight, args = SEARCH, read_only = True),
    tool(search_onestop_flight, args = SEARCH, read_only = True),
    tool(think, args = {"thought": "string"}, read_only = True),
    calculator("invalid characters in expression"),
    transfer,
    tool(book_reservation, args = USER | FLIGHTS | PASSENGERS | BAGS | BOOKING),
    tool(cancel_reservation, args = RESERVATION),
    tool(update_reservation_flights, args = RESERVATION | FLIGHTS | {"payment_id": PAYMENT_ID}),
    tool(update_reservation_baggages, args = RESERVATION | BAGS | {"payment_id": PAYMENT_ID}),
    tool(update_reservation_passengers, args = RESERVATION | PASSENGERS),
    tool(send_certificate, args = USER | {"amount": unchecked("number")}),
]
