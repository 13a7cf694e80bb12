"""An agent on the bare turn protocol, with no model: it posts each message as a comment."""

import json
import sys
from urllib.request import Request, urlopen


def call(mcp: dict[str, str], tool: str, **args: object) -> object:
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": args}}
    headers = {"Authorization": f"Bearer {mcp['token']}", "Content-Type": "application/json"}
    with urlopen(Request(mcp["url"], json.dumps(body).encode(), headers)) as response:
        return json.load(response)["result"]


for line in sys.stdin:
    turn = json.loads(line)
    print(call(turn["mcp"], "report_progress", body=turn["message"], idempotencyKey=f"turn-{turn['turn']}"))
    print(json.dumps({"reply": "I have posted it."}), flush=True)
