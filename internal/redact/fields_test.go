package redact_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const everywhere = "q7Lm2Xv9Rt4Kp8Zw"

// visitTexts calls visit for each field that can hold text.
// With fill, it first gives each list and pointer on the way one item.
func visitTexts(v reflect.Value, name string, fill bool, visit func(name string, field reflect.Value)) {
	switch {
	case v.Kind() == reflect.String, v.Kind() == reflect.Interface, v.Type() == reflect.TypeFor[value.Object]():
		visit(name, v)
	case v.Kind() == reflect.Pointer:
		if fill {
			v.Set(reflect.New(v.Type().Elem()))
		}
		if !v.IsNil() {
			visitTexts(v.Elem(), name, fill, visit)
		}
	case v.Kind() == reflect.Slice:
		if fill {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			visitTexts(v.Index(i), name, fill, visit)
		}
	case v.Kind() == reflect.Struct:
		for field, inner := range v.Fields() {
			// A change with At is a splice, which only a long text has.
			if field.IsExported() && field.Name != "At" {
				visitTexts(inner, v.Type().Name()+"."+field.Name, fill, visit)
			}
		}
	}
}

// notRedacted are the fields that need no redaction. A new field must be redacted, or be added here.
var notRedacted = slices.Concat(
	// Proctor chooses these words.
	strings.Fields(`Summary.ID Summary.Verdict Summary.Hash Trial.Run Variant.Kind Omission.SHA256 Event.Kind Event.Code Event.Fault
		Image.MimeType Image.SHA256 Request.Fault Change.Op Check.Kind Check.Verdict Turn.Verdict Stop.Verdict Stop.Code Grade.Verdict
		Sweep.ByExpectations`),
	// These are the user's names for things, by which a record is found again.
	strings.Fields(`Summary.Scenario Summary.Agent Trial.File Trial.Suite Trial.World Trial.Ledgers Omission.Collection
		Request.Service Check.File Leftover.Scenario Grade.Grader`),
	// A run sets these afterwards, from texts that are redacted already.
	strings.Fields(`Summary.Known Summary.NotSwept Summary.NotInjected Summary.ReadsWithoutText Summary.UnusedFaults Variant.Change
		Sweep.Of Sweep.Tool Sweep.Request Sweep.Bait Sweep.Phrasing Sweep.Fault Sweep.Outcome`),
)

func TestEveryTextOfARecordIsRedacted(t *testing.T) {
	raw := &record.Trial{}
	visitTexts(reflect.ValueOf(raw).Elem(), "", true, func(_ string, field reflect.Value) {
		if field.Kind() == reflect.String {
			field.SetString(everywhere)
		} else {
			field.Set(reflect.ValueOf(value.NewObject(everywhere, everywhere)))
		}
	})
	clean := redact.New(world.Secret{Name: "K", Value: everywhere}).Trial(raw)
	visitTexts(reflect.ValueOf(clean).Elem(), "", false, func(name string, field reflect.Value) {
		if kept := strings.Contains(fmt.Sprint(field), everywhere); kept != slices.Contains(notRedacted, name) {
			t.Errorf("%s is %v", name, field)
		}
	})
}
