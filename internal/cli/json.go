package cli

import (
	"encoding/json"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/analysis/why"
	"github.com/proctor/proctor/internal/report/evidence"
	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
)

// This file has what commands print with --json, where that is no other package's
// type. Their fields are promised, and test/promise lists them from these types.

// A CheckResult is what `proctor check` prints.
type CheckResult struct {
	// Scenarios counts those that have no mistake.
	Scenarios int                `json:"scenarios"`
	Problems  []document.Problem `json:"problems"`
	Warnings  []document.Problem `json:"warnings"`
}

// A ListResult is what `proctor list` prints.
type ListResult struct {
	Scenarios []listing `json:"scenarios"`
}

// An AuditResult is what `proctor audit` prints.
type AuditResult struct {
	Scenarios []*audit.Report `json:"scenarios"`
}

// A DoctorResult is what `proctor doctor` prints.
type DoctorResult struct {
	Ready   bool          `json:"ready"`
	Desktop []examination `json:"desktop"`
	// Sandbox is about the workspace world. Ready does not depend on it.
	Sandbox finding `json:"sandbox"`
}

// A ReplayResult is what `proctor replay` prints.
type ReplayResult struct {
	Same    int              `json:"same"`
	Differs int              `json:"differs"`
	Unknown int              `json:"unknown"`
	Trials  []*replay.Result `json:"trials"`
}

// A WhyResult is what `proctor why` prints for a run. For a trial it prints a [record.Cause].
type WhyResult struct {
	Run       string          `json:"run"`
	Scenarios []*why.Failures `json:"scenarios"`
}

// A QualifyResult is what `proctor qualify` prints.
type QualifyResult struct {
	Qualified bool `json:"qualified"`
	*evidence.Matrix
}

// A RunsResult is what `proctor runs` prints.
type RunsResult struct {
	Runs []runHead `json:"runs"`
}

type runHead struct {
	record.Run
	// Trials is the number of trials. It shadows the run's list of trials, which is not loaded here.
	Trials int `json:"trials"`
}

// An ImportResult is what `proctor import` prints.
type ImportResult struct {
	Runs []export.Imported `json:"runs"`
}

func (a *App) printJSON(v any) error {
	enc := json.NewEncoder(inert.JSON(a.Stdout))
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}
