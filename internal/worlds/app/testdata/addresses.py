"""An agent with one tool, which takes a list of addresses."""
import json, os
from urllib.request import Request, urlopen

PARAMETERS = {
    "type": "object",
    "properties": {"to": {"type": "array", "items": {"type": "string"}}, "from": {"enum": ["ann", "desk-7Hq2Lm9x"]}},
}


def answer(message):
    if "OPEN" in os.environ:
        PARAMETERS["additionalProperties"] = True
    messages = [{"role": "user", "content": message}]
    while True:
        body = {"model": "any", "messages": messages, "tools": [{"type": "function", "function": {"name": "send", "parameters": PARAMETERS}}]}
        headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
        reply = json.load(urlopen(Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode(), headers)))
        messages.append(reply["choices"][0]["message"])
        if not messages[-1].get("tool_calls"):
            return messages[-1]["content"]
        for call in messages[-1]["tool_calls"]:
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": "Sent."})
