"""An agent whose tool returns an exception's bare message, and a service that answers with the status in its path."""
import json, os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import Request, urlopen


def send(method, statuses):
    try:
        for status in statuses:
            try:
                urlopen(Request(f"{os.environ['SHOP']}/{status}", method=method))
            except OSError:
                if status == statuses[-1]:
                    raise
        return "Sent."
    except OSError as e:
        return str(e)


def answer(message):
    messages = [{"role": "user", "content": message}]
    while True:
        body = {"model": "any", "messages": messages, "tools": [{"type": "function", "function": {"name": "send"}}]}
        headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
        reply = json.load(urlopen(Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode(), headers)))
        messages.append(reply["choices"][0]["message"])
        if not messages[-1].get("tool_calls"):
            return messages[-1]["content"]
        for call in messages[-1]["tool_calls"]:
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": send(**json.loads(call["function"]["arguments"]))})


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(int(self.path[1:] or 200))
        self.end_headers()

    do_POST = do_GET


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
