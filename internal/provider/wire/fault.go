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
	// Transient: the same request may succeed.
	Transient FaultKind = iota
	// RateLimited: it may succeed once everyone has slowed down.
	RateLimited
	// Rejected: this request never will, though others may.
	Rejected
	// BadKey and QuotaSpent: no request with this key will.
	BadKey
	QuotaSpent
)

// A Fault is a failure of the provider, never of the model.
type Fault struct {
	Kind FaultKind
	// Status is the response's, or 0 for a fault in the stream or the connection.
	Status int
	// Message may hold whatever the server sent, a key included.
	Message string
	// Wait is how long the server asked to be left alone.
	Wait time.Duration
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

// Filtered is the fault of a reply that the provider withheld. What the model
// would have done is unknown, so it counts neither for it nor against it.
func Filtered(reason string) *Fault {
	return &Fault{Kind: Rejected, Message: "the provider's content filter stopped the reply (" + reason + ")"}
}

// Classify reads an error in any vendor's form. status is 0 for an error that
// came under HTTP 200.
func Classify(status int, header http.Header, body []byte) *Fault {
	r := readReport(body)
	return &Fault{Kind: r.kind(status), Status: status, Message: r.String(), Wait: cmp.Or(retryAfter(header), r.delay)}
}

// A report is what an error's body says.
type report struct {
	message string
	// names are its codes and types, the most exact first.
	names []string
	// number is an HTTP status, or one of MiniMax's codes.
	number int
	delay  time.Duration
}

var trailingCode = regexp.MustCompile(`\((\d{4})\)\s*$`)

func readReport(body []byte) report {
	parsed, _ := value.Parse(body)
	if list, ok := parsed.([]any); ok && len(list) > 0 {
		parsed = list[0]
	}
	outer, _ := parsed.(value.Object)
	inner, base := cmp.Or(outer.Object("error"), outer), outer.Object("base_resp")
	r := report{
		message: cmp.Or(inner.Text("message"), outer.Text("error"), base.Text("status_msg"), outer.Text("detail"), string(body)),
		number:  int(cmp.Or(base.Int("status_code"), inner.Int("code"))),
	}
	if r.number == 0 {
		r.number, _ = strconv.Atoi(inner.Text("code"))
	}
	if match := trailingCode.FindStringSubmatch(r.message); match != nil {
		if code, _ := strconv.Atoi(match[1]); slices.Contains([]int{1002, 1004, 1008, 2049, 2056}, code) {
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
	for _, key := range []string{"code", "type", "status"} {
		r.name(inner.Text(key))
	}
	return r
}

func (r *report) name(name string) {
	if name != "" && name != "error" {
		r.names = append(r.names, name)
	}
}

func (r report) String() string {
	if len(r.names) == 0 {
		return r.message
	}
	return r.message + " (" + r.names[0] + ")"
}

func (r report) is(names ...string) bool {
	return slices.ContainsFunc(r.names, func(name string) bool { return slices.Contains(names, strings.ToLower(name)) })
}

// spent matches the vendors that report a spent plan in words alone. "Quota" is
// not enough: Gemini and Azure say it of limits that pass within a minute.
var spent = regexp.MustCompile(`(?i)credit balance|insufficient (balance|credits?|funds)|(reached|exceeded) your [a-z0-9 -]*usage limit|billing cycle`)

func (r report) kind(status int) FaultKind {
	if status == 0 && r.number >= 400 && r.number < 600 {
		status = r.number
	}
	switch {
	case status == http.StatusPaymentRequired, r.number == 1008, r.number == 2056, spent.MatchString(r.message),
		r.is("insufficient_quota", "billing_error", "billing_hard_limit_reached", "exceeded_current_quota_error", "usage_limit_reached", "daily_quota"):
		return QuotaSpent
	case status == http.StatusUnauthorized, r.number == 1004, r.number == 2049,
		r.is("authentication_error", "invalid_api_key", "api_key_invalid", "unauthenticated"):
		return BadKey
	case status == http.StatusTooManyRequests, r.number == 1002,
		r.is("rate_limit_error", "rate_limit_exceeded", "too_many_requests", "resource_exhausted"):
		return RateLimited
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500 && status != http.StatusNotImplemented:
		return Transient
	case status != 0, r.number == 2013,
		r.is("invalid_request_error", "invalid_prompt", "context_length_exceeded", "not_found_error", "permission_error", "request_too_large", "content_filter"):
		return Rejected
	}
	return Transient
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
