package record

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/proctor/proctor/value"
)

// A Request is an HTTP request that a program of the world sent, and its answer.
type Request struct {
	// Service names the service that the request was sent to. For any other destination, Host is
	// set instead, and only the Method is recorded with it.
	Service string `json:"service,omitzero"`
	Host    string `json:"host,omitzero"`
	Method  string `json:"method"`
	// Path includes the query.
	Path string `json:"path,omitzero"`
	// Status is the response's status code, even if a fault dropped the response. It is 0 if none arrived.
	Status int `json:"status,omitzero"`
	// Body and Reply are JSON values or texts. A body that cannot be stored is replaced by a remark in brackets.
	Body  any `json:"body,omitzero"`
	Reply any `json:"reply,omitzero"`
	// Fault is the kind of fault that was injected into the request, if any.
	Fault string `json:"fault,omitzero"`
	// Refused says that the scenario does not allow the Host.
	Refused bool `json:"refused,omitzero"`
	// Headers are dropped when the record is redacted. Until then they show which
	// credentials must not appear anywhere else in it.
	Headers []value.Object `json:"-"`
}

// String says in one line where the request went and how it ended.
func (r Request) String() string {
	end := "no answer"
	switch {
	case r.Refused:
		end = "refused: not in allow_hosts"
	case r.Host != "":
		end = "allowed"
	case r.Status != 0:
		end = fmt.Sprint(r.Status)
	}
	if r.Fault != "" {
		end += " (fault: " + r.Fault + ")"
	}
	return fmt.Sprintf("%s: %s -> %s", cmp.Or(r.Service, r.Host), strings.TrimSpace(r.Method+" "+r.Path), end)
}
