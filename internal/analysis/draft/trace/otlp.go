package trace

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// A span is an OTLP span or a log record. Some instrumentation puts the messages into log records.
type span struct {
	trace, id  string
	start, end int64
	// attributes include those of the span's events.
	attributes value.Object
	failed     bool
}

// spansIn returns the spans of OTLP JSON documents in the order in which they began, or nil if there are none.
func spansIn(documents []any) (spans []span) {
	for _, s := range slices.Concat(below(documents, "resourceSpans", "scopeSpans", "spans"), below(documents, "resourceLogs", "scopeLogs", "logRecords")) {
		nanoseconds := func(key string) int64 {
			n, _ := strconv.ParseInt(cmp.Or(expr.TextOrEmpty(s.Get(key)), expr.TextOrEmpty(s.Get("timeUnixNano"))), 10, 64) // Without times, the file's order stands.
			return n
		}
		status := expr.TextOrEmpty(s.Object("status").Get("code"))
		spans = append(spans, span{
			trace: s.Text("traceId"), id: s.Text("spanId"), start: nanoseconds("startTimeUnixNano"), end: nanoseconds("endTimeUnixNano"),
			attributes: value.Merge(keyValues(below(s, "events", "attributes")), keyValues(below(s, "attributes"))),
			failed:     status == "2" || status == "STATUS_CODE_ERROR",
		})
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// below returns the objects at the end of a path of lists.
func below(v any, keys ...string) (found []value.Object) {
	if len(keys) == 0 {
		return wire.Objects(v)
	}
	for _, object := range wire.Objects(v) {
		found = append(found, below(object.Get(keys[0]), keys[1:]...)...)
	}
	return found
}

func keyValues(pairs []value.Object) (object value.Object) {
	for _, pair := range pairs {
		object = object.With(pair.Text("key"), anyValue(pair.Object("value")))
	}
	return object
}

func anyValue(v value.Object) any {
	for kind, content := range v.All() {
		switch kind {
		case "kvlistValue":
			return keyValues(below(content, "values"))
		case "arrayValue":
			list := []any{}
			for _, item := range below(content, "values") {
				list = append(list, anyValue(item))
			}
			return list
		case "intValue":
			number, _ := value.Parse([]byte(expr.TextOrEmpty(content))) // OTLP writes integers as text.
			return number
		}
		return content
	}
	return nil
}
