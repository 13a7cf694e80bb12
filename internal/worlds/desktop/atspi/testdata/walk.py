"""Walks an app's first window with pyatspi, once for each line of input.

It reads what the Go walk reads, and answers with the time and the nodes as JSON.
"""

import json
import sys
import time

import pyatspi

CLICKS = {"click", "press", "toggle", "activate", "jump", "open"}


def walk(node, depth, nodes):
    role, name, interfaces = node.getRole(), node.name, node.get_interfaces()
    states = node.getState()
    text = ""
    if role == pyatspi.ROLE_PASSWORD_TEXT:
        pass
    elif "Text" in interfaces:
        text = node.queryText().getText(0, -1)
    elif "Value" in interfaces:
        text = str(node.queryValue().currentValue)
    clickable = False
    if "Action" in interfaces and "EditableText" not in interfaces and role != pyatspi.ROLE_LABEL:
        action = node.queryAction()
        clickable = any(action.getName(i).lower() in CLICKS for i in range(action.nActions))
    if "Component" in interfaces and (name or text or clickable or "EditableText" in interfaces):
        node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
    nodes.append(
        {
            "Depth": depth,
            "Role": int(role),
            "Name": name,
            "Text": text if "Text" in interfaces else "",
            "Sensitive": states.contains(pyatspi.STATE_SENSITIVE),
            "Clickable": clickable,
        }
    )
    for child in node:
        if child is not None:
            walk(child, depth + 1, nodes)
    return nodes


app = next(a for a in pyatspi.Registry.getDesktop(0) if a.get_process_id() == int(sys.argv[1]))
for _ in sys.stdin:
    began = time.perf_counter_ns()
    nodes = walk(app[0], 0, [])
    print(json.dumps({"Took": time.perf_counter_ns() - began, "Nodes": nodes}), flush=True)
