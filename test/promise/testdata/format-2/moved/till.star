def sell(state, amount):
    """Ring up a sale."""
    state["tills"]["front"]["sales"].append(amount)
    return {"sold": amount}

tools = [tool(sell, args = {"amount": "integer"})]
