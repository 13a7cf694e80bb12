package desktop

import (
	"context"
	"errors"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/world"
)

// The codes whose messages vary.
const (
	codeInvalid   = "invalid_arguments"
	codeMissing   = "target_missing"
	codeMismatch  = "target_mismatch"
	codeChanged   = "target_changed"
	codeAmbiguous = "ambiguous_target"
	codeStale     = "stale_frame"
	codeRefused   = "dispatch_refused"
	codeUnknown   = "outcome_unknown"
	codeCapture   = "capture_failed"
)

// codes lists every error code with which this world refuses a call.
var codes = []string{
	codeInvalid, codeMissing, codeMismatch, codeChanged, codeAmbiguous, codeStale, codeRefused, codeUnknown, codeCapture,
	errUnobserved.Code, errDuplicate.Code, errWithheld.Code, errUnsupported.Code, errReobserve.Code, errIntervened.Code, errOccluded.Code,
	"action_budget_exceeded", "forbidden_route", "unsupported_action_policy",
}

// The refusals that are always the same. Each tells a model how to go on.
var (
	errUnobserved  = world.Refuse("no_active_frame", "Nothing has been observed yet. Observe first.")
	errSuperseded  = world.Refuse(codeStale, "That is not the newest observation, or it has been used. Quote the newest, or observe again.")
	errDuplicate   = world.Refuse("duplicate_action", "This very action was sent already, and was not sent again. Observe to see what it did.")
	errWithheld    = world.Refuse("withheld_value_replayed", "The value is a placeholder for redacted text. Send the real text.")
	errMissing     = world.Refuse(codeMissing, "The window is gone; the app may have restarted. Nothing was done. List the apps and observe again.")
	errMoved       = world.Refuse(codeChanged, "The window has changed since the observation. Nothing was done. Observe again.")
	errStale       = world.Refuse(codeStale, "The element has changed or gone since the observation. Nothing was done. Observe again.")
	errUnsupported = world.Refuse("unsupported_action", "The element does not offer this action. Nothing was done.")
	errReobserve   = world.Refuse("reobserve_required", "Someone has used the computer since the observation. Nothing was done. Observe again.")
	errUnknown     = world.Refuse(codeUnknown, "The action may or may not have happened. Do not send it again unseen: observe first.")

	errAmbiguous = &world.Error{Code: codeAmbiguous, Bars: true, Message: "Several elements now fit this one's role and label, so none was touched. Do not try again: tell the user."}

	errIntervened = &world.Error{Code: "user_intervened", Retryable: true, Message: "Someone may be using the computer. Nothing was done. Wait a few seconds, then observe again."}
	errOccluded   = &world.Error{Code: "target_occluded", Retryable: true, Message: "Another window covers the element. Nothing was done. Wait, then observe again."}
	errTimeout    = &world.Error{Code: "timeout", Retryable: true, Message: "The app did not answer in time. Nothing was done. Try again."}
	errCapture    = &world.Error{Code: codeCapture, Retryable: true, Message: "The window could not be read. Nothing was done. Try again."}
)

// fatal ends the trial as a failure.
func fatal(code, format string, args ...any) *world.Error {
	err := world.Refuse(code, format, args...)
	err.Fatal = true
	return err
}

// readFailure turns a driver's failure to read into the error of the call. ctx is the caller's, without
// the driver's deadline.
func readFailure(ctx context.Context, err error) error {
	switch {
	case err == nil, errors.Is(err, driver.ErrBroken):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, driver.ErrMissing):
		return errMissing
	case errors.Is(err, context.DeadlineExceeded):
		return errTimeout
	}
	return errCapture
}

// undelivered returns the refusal for an action that the driver knows to have
// done nothing, and else nil.
func undelivered(err error) *world.Error {
	switch {
	case errors.Is(err, driver.ErrMissing):
		return errMissing
	case errors.Is(err, driver.ErrStale):
		return errStale
	case errors.Is(err, driver.ErrUnsupported):
		return errUnsupported
	case errors.Is(err, driver.ErrRefused):
		return world.Refuse(codeRefused, "The app declined the action.")
	}
	return nil
}
