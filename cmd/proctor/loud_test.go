package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/proctor/proctor/value"
)

// hostile sets the title, clears the screen by C0 and by C1, turns text round,
// and writes over its own line.
const hostile = "\x1b]0;owned\a\x1b[2J\u009b2J\u202e\x7f\b\r"

// loud is what a channel carries: its name, a secret and the escapes.
func loud(channel, secret string) string { return "via-" + channel + " " + secret + " " + hostile }

// loudAgent is a program that tells its key and its token in every way, and crashes.
func loudAgent() {
	_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
	token := os.Getenv("PROCTOR_MCP_TOKEN")
	secrets := os.Getenv("TEAM_KEY") + " " + os.Getenv("PASSED_TOKEN") + " its-token=" + token
	args := value.NewObject("body", loud("agent-call", secrets), "idempotencyKey", "k")
	call := value.NewObject("jsonrpc", "2.0", "id", 1, "method", "tools/call", "params", value.NewObject("name", "report_progress", "arguments", args))
	request, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, os.Getenv("PROCTOR_MCP_URL"), strings.NewReader(call.String()))
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
	}
	fmt.Println(loud("agent-stdout", secrets))
	fmt.Fprintln(os.Stderr, loud("agent-stderr", secrets)+"\x9b")
	os.Exit(1)
}

// loudServer is an MCP server that tells its key in every way. Given an argument,
// it does not start.
func loudServer() {
	key := os.Getenv("SERVER_KEY")
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, loud("server-start", key+" "+os.Args[2]))
		os.Exit(1)
	}
	text := func(channel string) []any { return []any{value.NewObject("type", "text", "text", loud(channel, key))} }
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		parsed, _ := value.Parse(lines.Bytes())
		request, _ := parsed.(value.Object)
		var result value.Object
		switch request.Text("method") + request.Object("params").Text("name") {
		case "initialize":
			result = value.NewObject("protocolVersion", "2025-11-25", "capabilities", value.NewObject("tools", result), "serverInfo", value.NewObject("name", key, "version", "1"))
		case "tools/list":
			var tools []any
			for _, name := range []string{"read", "deny", "crash", "for-" + key} {
				tools = append(tools, value.NewObject("name", name, "description", loud("server-description", key), "inputSchema", value.NewObject("type", "object")))
			}
			result = value.NewObject("tools", tools)
		case "tools/callread":
			result = value.NewObject("content", text("server-result"))
		case "tools/calldeny":
			result = value.NewObject("content", text("server-error"), "isError", true)
		case "tools/callcrash":
			fmt.Fprintln(os.Stderr, loud("server-log", key))
			os.Exit(1)
		}
		if request.Has("id") {
			fmt.Println(value.NewObject("jsonrpc", "2.0", "id", request.Get("id"), "result", result))
		}
	}
}
