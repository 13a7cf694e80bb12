"""What the retail and airline worlds share."""

load("mode.star", "RECORDED")

def error(code, message):
    # tau-bench has no loop guard, and the gate's leaves alone what may be retried.
    refuse(code, "Error: " + message, retryable = RECORDED)

def look_up(records, id, message):
    if id not in records:
        error("not_found", message)
    return records[id]

def text(description):
    return {"type": "string", "description": description}

def printed(value):
    """Writes a value as Python does. Starlark turns to exponents much sooner."""
    mantissa, _, exponent = str(value).partition("e+")
    if type(value) != "float" or not exponent or int(exponent, 10) >= 16:
        return str(value)
    sign, digits = "-" if value < 0 else "", mantissa.strip("-").replace(".", "")
    whole = int(exponent, 10) + 1
    return sign + (digits + "0" * whole)[:whole] + "." + (digits[whole:] or "0")

def transfer_to_human_agents(db, summary):
    """Hand the customer over to a person: only if they ask for one, or if the policy and the tools cannot solve their problem."""
    return "Transfer successful"

transfer = tool(transfer_to_human_agents, args = {"summary": text("The customer's problem, in brief.")}, read_only = True)
