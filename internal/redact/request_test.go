package redact

import (
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func TestARedactedRequestHasNoHeaders(t *testing.T) {
	request := record.Request{Method: "GET", Headers: []value.Object{value.NewObject("Authorization", "Bearer abcd1234efgh")}}
	clean := New().Trial(&record.Trial{Events: []record.Event{{Requests: []record.Request{request}}}})
	if headers := clean.Events[0].Requests[0].Headers; headers != nil {
		t.Errorf("got %v", headers)
	}
}
