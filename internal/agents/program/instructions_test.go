package program_test

import (
	"testing"

	"github.com/proctor/proctor/record"
)

func TestAProgramGetsTheWorldsInstructionsOverMCP(t *testing.T) {
	t.Parallel()
	s := chat(t, "system: Be brief.", "handshake | reply <system> / <instructions>")
	s.World.Instructions = "Amounts are in cents."
	rec := play(t, s, puppet(t))
	wantVerdict(t, rec, record.Pass)
	wantStory(t, rec, "1 reply: Amounts are in cents.", "1 reply: Be brief. / Amounts are in cents.")
}
