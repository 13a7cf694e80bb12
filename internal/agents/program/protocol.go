package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// This file is the turn protocol, which a command and an endpoint share: one JSON
// object to the program, and one back.

func (s *session) request(message agent.Message) string {
	server := value.NewObject("url", s.host.URL, "token", s.host.Token)
	if s.instructions != "" {
		// A program that skips the handshake would not get them otherwise.
		server = server.With("instructions", s.instructions)
	}
	return value.NewObject("session", s.id, "turn", message.Turn, "system", s.system, "message", message.Text, "mcp", server).String()
}

func parseObject(text string) value.Object {
	parsed, _ := value.Parse([]byte(strings.TrimPrefix(text, "\ufeff")))
	object, _ := parsed.(value.Object)
	return object
}

func isAnswer(o value.Object) bool { return o.Has("reply") || o.Get("provider_error") != nil }

// loggerKeys are the keys that logging libraries put into every line of JSON.
var loggerKeys = []string{"level", "levelname", "level_name", "log_level", "loglevel", "log.level", "lvl", "severity", "logger", "msg", "event", "@timestamp"}

func isLog(o value.Object) bool {
	return slices.ContainsFunc(o.Keys(), func(key string) bool { return slices.Contains(loggerKeys, strings.ToLower(key)) })
}

// hasOtherKeys reports whether o holds more than an answer and an echo of the request.
func hasOtherKeys(o value.Object) bool {
	known := []string{"reply", "provider_error", "usage", "session", "turn"}
	return slices.ContainsFunc(o.Keys(), func(key string) bool { return !slices.Contains(known, key) })
}

// settle records an answer's usage and replies, and returns the error that ends the turn, if any.
func (s *session) settle(answer value.Object) error {
	if usage := answer.Object("usage"); usage.Len() > 0 {
		count := func(key string) int { return int(max(usage.Int(key), 0)) }
		s.reported.Add(record.Usage{
			Requests: count("requests"), Input: count("input_tokens"), Output: count("output_tokens"),
			Cached: count("cached_tokens"), CacheWrite: count("cache_write_tokens"),
		})
	}
	replies, isList := answer.Get("reply").([]any)
	if !isList {
		replies = []any{answer.Get("reply")}
	}
	for _, reply := range replies {
		text, isText := reply.(string)
		if !isText && reply != nil {
			s.output.add(answer.String())
			return &agent.Crash{Reason: "its reply is neither text nor a list of texts"}
		}
		s.host.Say(text)
	}
	switch fault := answer.Get("provider_error").(type) {
	case nil:
		return nil
	case string:
		return providerFault(fault)
	default:
		return providerFault(value.JSON(fault))
	}
}

func providerFault(text string) error { return errors.New("it reports its provider's fault: " + text) }
