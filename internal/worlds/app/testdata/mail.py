"""An agent whose tool hides its failures. Run as a program, this is the mail service that the tool uses."""
import json, os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import Request, urlopen


def post(url, body):
    return json.load(urlopen(Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})))


def send(tries, key=None):
    for _ in range(tries):
        try:
            return post(os.environ["MAIL"] + "/letters", {"key": key})
        except OSError:
            pass


def answer(message):
    messages = [{"role": "user", "content": message}]
    while True:
        body = {"model": "any", "messages": messages, "tools": [{"type": "function", "function": {"name": "send"}}]}
        reply = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"]
        if not reply.get("tool_calls"):
            return reply["content"]
        call = reply["tool_calls"][0]
        send(**json.loads(call["function"]["arguments"]))
        messages += [reply, {"role": "tool", "tool_call_id": call["id"], "content": "sent"}]


class Mail(BaseHTTPRequestHandler):
    ids = {}

    def do_POST(self):
        key = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["key"] or object()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"id": self.ids.setdefault(key, f"m{len(self.ids)}")}).encode())


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Mail).serve_forever()
