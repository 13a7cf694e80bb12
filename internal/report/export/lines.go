package export

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
)

// version is the version of the JSON Lines export format.
const version = 2

// A line holds the fields of one line of an export. A trial's line also has the fields of its
// record.
type line struct {
	// Type is "run" for the first line, "trial", or "end" for the last.
	Type string `json:"type,omitzero"`

	Version int       `json:"proctor,omitzero"`
	Run     string    `json:"run,omitzero"`
	Started time.Time `json:"started,omitzero"`
	Planned int       `json:"planned,omitzero"`
	Flags   []string  `json:"flags,omitzero"`
	record.About
	// These two are as in [store.Run].
	Criteria           store.Criteria `json:"criteria,omitzero"`
	VariantsUnfinished bool           `json:"sweep_unfinished,omitzero"`

	Position int             `json:"position,omitzero"`
	Earlier  []store.Earlier `json:"earlier,omitzero"`
	// Images has the bytes of the trial's images, by their hashes.
	Images map[string][]byte `json:"images,omitempty"`

	// Records counts the trials, so that a truncated file can be detected.
	Records *int `json:"records,omitzero"`
}

// Lines writes the run as JSON Lines, with each trial's whole record.
func Lines(ctx context.Context, w io.Writer, r *Run) error {
	w = inert.JSON(w)
	enc, head := json.NewEncoder(w), r.Head
	first := line{
		Type: "run", Version: version, Run: head.ID, Started: head.Started, Planned: head.Planned,
		Flags: head.Flags, About: head.About, Criteria: head.Criteria, VariantsUnfinished: head.VariantsUnfinished,
	}
	if err := enc.Encode(first); err != nil {
		return err
	}
	records := 0
	for rec, err := range r.Store.Records(ctx, head.ID) {
		if err != nil {
			return err
		}
		images := map[string][]byte{}
		for image := range rec.Trial.Images() {
			images[image.SHA256] = image.Data
		}
		text, err := joined(line{Type: "trial", Position: rec.Position, Earlier: rec.Earlier, Images: images}, terminal.CountedTrial(rec.Trial))
		if err == nil {
			_, err = w.Write(append(text, '\n'))
		}
		if err != nil {
			return err
		}
		records++
	}
	return enc.Encode(line{Type: "end", Records: &records})
}

// A Trial is a record and its earlier verdicts, which encode as one object.
type Trial struct {
	Record  *record.Trial
	Earlier []store.Earlier
}

// MarshalJSON implements json.Marshaler.
func (t Trial) MarshalJSON() ([]byte, error) {
	rec := terminal.CountedTrial(t.Record)
	if len(t.Earlier) == 0 {
		return rec.MarshalJSON()
	}
	return joined(line{Earlier: t.Earlier}, rec)
}

// joined returns one JSON object with the fields of both l and rec. l must have at least one field
// set.
func joined(l line, rec *record.Trial) ([]byte, error) {
	outer, err := json.Marshal(l)
	if err != nil {
		return nil, err
	}
	inner, err := rec.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return append(append(outer[:len(outer)-1], ','), inner[1:]...), nil
}
