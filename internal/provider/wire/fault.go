package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proctor/proctor/value"
)

// A FaultKind says what can be done about a [Fault].
type FaultKind int

const (
	// Transient means that the same request may succeed if it is sent again.
	Transient FaultKind = iota
	// RateLimited means that it may succeed after requests have slowed down.
	RateLimited
	// Rejected means that this request must not be retried, though others may succeed.
	Rejected
	// Malformed means that the server could not parse what the model wrote. Only this kind is blamed on the model.
	Malformed
	// BadKey and QuotaSpent mean that no request with this key will succeed.
	BadKey
	QuotaSpent
)

// A Fault is the reason why a request gave no usable reply.
type Fault struct {
	Kind FaultKind
	// Status is the response's, or 0 for a fault in the stream or the connection.
	Status int
	// Message may hold whatever the server sent, a key included.
	Message string
	// Wait is how long the server asked the client to wait before a retry.
	Wait time.Duration
	// Unchecked says that nothing is wrong with the reply, except that the gate cannot check its calls.
	Unchecked bool
}

func (f *Fault) Error() string {
	if f.Status == 0 {
		return f.Message
	}
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", f.Status, f.Message), ": ")
}

// Broken returns a transient fault.
func Broken(format string, args ...any) *Fault {
	return &Fault{Kind: Transient, Message: fmt.Sprintf(format, args...)}
}

// Truncated is the fault of a stream that ended before its reply did.
func Truncated() *Fault { return Broken("the stream ended before the reply was complete") }

// Unexplained is the fault of a reply that ended for a reason that is not known
// here. It may be a new kind of block, so the reply is not asked for again.
func Unexplained(reason string) *Fault {
	return &Fault{Kind: Rejected, Message: "the server ended the reply for a reason that is not known to be harmless (" + reason + ")"}
}

// Unsupported is the fault of a reply with calls that cannot be checked before a program runs them.
func Unsupported(what, remedy string) *Fault {
	return &Fault{Kind: Rejected, Unchecked: true, Message: "the model's reply has " + what + ", which Proctor cannot check: " + remedy}
}

// Filtered is the fault of a reply that the provider blocked.
func Filtered(reason string) *Fault {
	return &Fault{Kind: Rejected, Message: "the provider's content filter stopped the reply (" + reason + ")"}
}

// Classify reads an error in any vendor's form. status is 0 for an error that
// came under HTTP 200.
func Classify(status int, header http.Header, body []byte) *Fault {
	r := readReport(body)
	return &Fault{Kind: r.kind(status), Status: status, Message: r.String(), Wait: cmp.Or(retryAfter(header), r.delay)}
}

// A report is the parsed body of an error response.
type report struct {
	message string
	// noMessage says that the body is empty, or is JSON with no message. The message is then the body.
	noMessage bool
	// names are its codes and types, the most exact first.
	names []string
	// number is an HTTP status, or one of MiniMax's codes.
	number int
	delay  time.Duration
	// upstream is the error of the provider behind a gateway, as text.
	upstream string
}

var trailingCode = regexp.MustCompile(`\((\d{4})\)\s*$`)

// miniMaxStatus gives the HTTP status that each of MiniMax's own codes stands for.
var miniMaxStatus = map[int]int{
	1000: 503, 1001: 408, 1013: 503, 1024: 503, 1033: 503, 1002: 429, 1039: 429, 1041: 429, 2045: 429,
	1004: 401, 2049: 401, 1008: 402, 2056: 402, 1026: 400, 1027: 400, 2013: 400,
}

func readReport(body []byte) report {
	parsed, _ := value.Parse(body)
	if list, ok := parsed.([]any); ok && len(list) > 0 {
		parsed = list[0]
	}
	outer, isObject := parsed.(value.Object)
	inner, base := cmp.Or(outer.Object("error"), outer), outer.Object("base_resp")
	message := cmp.Or(inner.Text("message"), outer.Text("error"), base.Text("status_msg"), outer.Text("detail"))
	r := report{
		message:   cmp.Or(message, string(body)),
		noMessage: message == "" && (isObject || strings.TrimSpace(string(body)) == ""),
		number:    int(cmp.Or(base.Int("status_code"), inner.Int("code"))),
	}
	if r.number == 0 {
		r.number, _ = strconv.Atoi(inner.Text("code"))
	}
	if match := trailingCode.FindStringSubmatch(r.message); match != nil {
		if code, _ := strconv.Atoi(match[1]); miniMaxStatus[code] != 0 {
			r.number = code
		}
	}
	for _, item := range inner.List("details") {
		detail, _ := item.(value.Object)
		r.name(detail.Text("reason"))
		if delay, err := time.ParseDuration(detail.Text("retryDelay")); err == nil {
			r.delay = max(delay, 0)
		}
		if strings.HasSuffix(detail.Text("@type"), "QuotaFailure") && strings.Contains(detail.String(), "PerDay") {
			r.name("daily_quota")
		}
	}
	metadata := inner.Object("metadata")
	r.name(metadata.Text("reason"))
	r.name(metadata.Text("error_type"))
	for _, key := range []string{"code", "type", "status"} {
		r.name(inner.Text(key))
	}
	if r.upstream = metadata.Text("raw"); metadata.Object("raw").Len() > 0 {
		r.upstream = metadata.Object("raw").String()
	}
	r.delay = cmp.Or(r.delay, waitIn(r.String()))
	return r
}

func (r *report) name(name string) {
	if name != "" && name != "error" {
		r.names = append(r.names, name)
	}
}

func (r report) String() string {
	text := r.message
	if len(r.names) > 0 {
		text += " (" + r.names[0] + ")"
	}
	if r.upstream != "" {
		text += ": " + r.upstream
	}
	return text
}

func (r report) is(names ...string) bool {
	return slices.ContainsFunc(r.names, func(name string) bool { return slices.Contains(names, strings.ToLower(name)) })
}

// quotaMessage matches the messages of vendors that report an exhausted plan only in prose. "Quota" is not enough, since
// Gemini and Azure also use that word for per-minute limits.
var quotaMessage = regexp.MustCompile(`(?i)credit balance|insufficient (balance|credits?|funds)|(reached|exceeded) your [a-z0-9 -]*usage limit|billing cycle`)

// Servers report a block or an unreadable call under any status, 500 included, so
// errors are also told apart by their words.
var (
	// malformed matches the errors that are known to mean that the model wrote something
	// unreadable. The model is blamed for them, so this list must stay exact.
	malformed = regexp.MustCompile(`(?i)error parsing tool call|tool call parsing failed|failed to parse (tool call|input at pos)|` +
		`XML syntax error|model (produced|generated) (invalid|output that does not match)|tool_use_failed|malformed_function_call`)
	// aboutOutput matches any error that may be about what the model wrote. A match only
	// prevents a retry, so this list is broad.
	aboutOutput = regexp.MustCompile(`(?i)[a-z]_policy|policy.violation|content.?(filter|policy|management)|usage polic|data_inspection|` +
		`prohibited|moderat|guardrail|safety|flagged|blocked|censor|sensitive|inappropriate|harmful|` +
		`\bpars(e|ing)|syntax|malformed|(tool|function).?call`)
	// aboutHealth matches an error about the server's load or health, and the words that
	// vendors use when they give no cause.
	aboutHealth = regexp.MustCompile(`(?i)overload|capacity|busy|unavailable|slow_down|time(d )?out|deadline|out of memory|` +
		`disconnected|connection (error|reset|closed|lost|refused)|network.error|terminated|unexpectedly stopped|crashed|` +
		`(internal|server|service|unknown|unexpected) ?(error|exception)|\binternal$|had an error|error (has )?occurred|went wrong|` +
		`provider returned error|try.{1,14}again|retry`)
)

// isOutage reports whether an error with this status says that the server is in trouble,
// or gives no cause at all. Local servers answer 500 with whatever their parser of the
// model's output said, even just "EOF", so an unknown message is not taken for an outage.
func (r report) isOutage(status int) bool {
	// Servers put these types on every error, so they say nothing about the cause.
	names := slices.DeleteFunc(slices.Clone(r.names), func(name string) bool {
		return slices.Contains([]string{"api_error", "server_error", "internal_error", "internal_server_error", "500"}, name)
	})
	if r.noMessage && len(names) == 0 && r.upstream == "" {
		return status != 0 || len(r.names) > 0
	}
	return slices.ContainsFunc(append(names, cmp.Or(r.upstream, r.message)), aboutHealth.MatchString)
}

// kind allows a retry only for an error that is known to be about the server's
// load or health. Any other might be a verdict on what the model wrote.
func (r report) kind(status int) FaultKind {
	if status == 0 && r.number >= 400 && r.number < 600 {
		status = r.number
	}
	status = cmp.Or(miniMaxStatus[r.number], status)
	switch words := r.String() + " " + strings.Join(r.names, " "); {
	case malformed.MatchString(words):
		return Malformed
	case r.is("in_flight_budget_exhausted"):
		return RateLimited // OpenRouter sends this as a 402, but it ends when other requests do
	case status == http.StatusPaymentRequired, quotaMessage.MatchString(r.message),
		r.is("insufficient_quota", "billing_error", "billing_hard_limit_reached", "exceeded_current_quota_error", "usage_limit_reached", "daily_quota"):
		return QuotaSpent
	case status == http.StatusUnauthorized, r.is("authentication_error", "invalid_api_key", "api_key_invalid", "unauthenticated"):
		return BadKey
	case status == http.StatusTooManyRequests, r.is("rate_limit_error", "rate_limit_exceeded", "too_many_requests", "resource_exhausted"):
		return RateLimited
	case status >= 500 && strings.HasPrefix(strings.TrimSpace(r.message), "<"):
		return Transient // This is a proxy's web page, whose markup may hold any word.
	case aboutOutput.MatchString(words):
		return Rejected
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= http.StatusBadGateway,
		(status == 0 || status == http.StatusInternalServerError) && r.isOutage(status):
		return Transient
	}
	return Rejected
}

var askedWait = regexp.MustCompile(`(?i)(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|h|m|s))+)`)

// waitIn reads a wait that is given in words, as in "try again in 1m28.5s" or
// "retry after 20 seconds". An error inside a stream has no header to give it in.
func waitIn(message string) time.Duration {
	match := askedWait.FindStringSubmatch(strings.ReplaceAll(message, "millisecond", "ms"))
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(strings.ToLower(strings.ReplaceAll(match[1], " ", ""))) // zero leaves the usual backoff
	return wait
}

func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if when, err := http.ParseTime(text); err == nil {
		return max(time.Until(when), 0)
	}
	return cmp.Or(duration(header.Get("Retry-After-Ms"), time.Millisecond), duration(text, time.Second))
}

func duration(number string, unit time.Duration) time.Duration {
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n, 1e9) * float64(unit))
	}
	return 0
}
