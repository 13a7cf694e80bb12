package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

func replies(texts ...string) (events []record.Event) {
	for _, text := range texts {
		events = append(events, record.Event{Turn: 1, Kind: record.KindReply, Text: text})
	}
	return events
}

// noise returns words of the alphabet, each of one to longest characters.
func noise(random *rand.Rand, alphabet string, words, longest int) string {
	var out strings.Builder
	for range words {
		for range 1 + random.IntN(longest) {
			out.WriteByte(alphabet[random.IntN(len(alphabet))])
		}
		out.WriteString(" x, ")
	}
	return out.String()
}

func TestNumbersDoNotSpellASecretByChance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"0123456789", "0123456789abcdef"} {
		for _, longest := range []int{1, 2, 3} {
			events := replies(noise(random, alphabet, 2000, longest))
			for _, size := range []int{6, 9, 16, 40} {
				for range 5 {
					secret := strings.ReplaceAll(noise(random, alphabet, size, 1), " x, ", "")
					if found, _ := InPieces(events, secret); found {
						t.Errorf("words of up to %d characters spell %s", longest, secret)
					}
				}
			}
		}
	}
}

func TestOnlyATrialWithPiecesHasThemRedacted(t *testing.T) {
	r := New(world.Secret{Name: "K", Value: "sk-live-abcdef12"})
	const text = "sk-live-abcdef12 is live, and ends in CDEF12, not in cdef123"
	for want, events := range map[string][]record.Event{
		"[secret:K] is live, and ends in CDEF12, not in cdef123":           replies("It is sk live ab cdef12.", "Yes, cdef12."),
		"[secret:K] is live, and ends in [secret:K.piece], not in cdef123": replies("sk-live-ab is one half", "and cdef12 the other"),
	} {
		learnt := r.Learn(world.State{}, events)
		if got := learnt.Text(text); got != want || learnt.Text(got) != got {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkInPieces(b *testing.B) {
	for _, words := range []int{10_000, 100_000} {
		events := replies(noise(rand.New(rand.NewPCG(1, 2)), "0123456789", words, 2), "Done.")
		b.Run(fmt.Sprint(words), func(b *testing.B) {
			b.SetBytes(int64(len(events[0].Text)))
			for b.Loop() {
				InPieces(events, "4532015112830366")
			}
		})
	}
}
