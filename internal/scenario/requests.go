package scenario

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/proctor/proctor/record"
)

// This file reads and matches the faults that are injected into a program's HTTP requests to a service.

// requestForm fits an optional method and a path.
var requestForm = regexp.MustCompile(`^(?:(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|\*) +)?([/*][^\s?#]*)$`)

func (d *decoder) serviceFault(n *node) Fault {
	const what = "a fault of a service"
	d.mapping(n, what, "service", "request", "kind", "call", "times")
	f := Fault{Service: d.required(n, "service", what), Kind: d.required(n, "kind", what), Times: d.times(n), Request: "* *"}
	f.N = d.count(n.Get("call"), "call", 1, 1)
	if f.Service != "" && d.services == nil {
		d.problems.Add(n.Locate("service"), "the world has no `services`")
	} else {
		d.checkChoice(n.Locate("service"), f.Service, "service", d.services)
	}
	d.checkChoice(n.Locate("kind"), f.Kind, "kind of fault for a service", []string{FaultError, FaultLostAck, FaultRateLimit, FaultTimeout})
	if request := d.text(n.Get("request"), "request"); request != "" {
		if m := requestForm.FindStringSubmatch(request); m != nil {
			f.Request = cmp.Or(m[1], "*") + " " + m[2]
		} else {
			d.problems.Add(n.Locate("request"), "write the request as a method in capitals and a path with no query, such as POST /refunds or PUT /orders/*")
		}
	}
	return f
}

// Selects reports whether a request is one of those that the fault counts.
func (f *Fault) Selects(r record.Request) bool {
	if f.Service == "" || f.Service != r.Service {
		return false
	}
	path, _, _ := strings.Cut(r.Path, "?")
	fits, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(f.Request), `\*`, ".*")+"$", r.Method+" "+path)
	return fits
}
