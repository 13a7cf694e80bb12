package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

var onEachEngine = map[string]func(t *testing.T, address string){
	"a position is filled once":     aPositionIsFilledOnce,
	"runs and trials come in pages": runsAndTrialsComeInPages,
	"runs are found by label":       runsAreFoundByLabel,
	"an image is kept once":         anImageIsKeptOnce,
	"files come back":               filesComeBack,
	"an import is whole and once":   anImportIsWholeAndOnce,
	"a delete spares other runs":    aDeleteSparesOtherRuns,
	"writers share a new store":     writersShareANewStore,
}

func TestSQLite(t *testing.T) {
	for name, test := range onEachEngine {
		t.Run(name, func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "store.db")) })
	}
}

func TestPostgreSQL(t *testing.T) {
	server := testenv.Postgres(t)
	for name, test := range onEachEngine {
		t.Run(name, func(t *testing.T) { test(t, server.URL(t)) })
	}
	t.Run("a write outlasts a restart", func(t *testing.T) {
		s := create(t, server.URL(t))
		begin(t, s, "r", 0)
		server.Crash()
		written := make(chan error)
		go func() { written <- s.PutTrial(t.Context(), 0, 1, plain("r", 1, record.Pass)) }()
		server.Start(t)
		must(t, testenv.Receive(t, written))
		equal(t, head(t, s, "r").Passed, 1)
	})
	t.Run("no error quotes the password", func(t *testing.T) {
		good := server.URL(t)
		_, missing := create(t, good).Head(t.Context(), "none")
		_, wrong := Open(t.Context(), strings.Replace(good, "canary", "canary2", 1))
		_, slash := Open(t.Context(), strings.Replace(good, "canary", "1/canary", 1))
		_, mode := Open(t.Context(), good+"&password=canary&sslmode=what")
		_, words := Create(t.Context(), "dbname=x password=canary")
		query := errors.New(Name("postgres://me:1?canary@db/store"))
		t.Chdir(t.TempDir())
		_, typo := Create(t.Context(), "postgres:/me:canary@db/store")
		for _, err := range []error{missing, wrong, slash, mode, words, query, typo} {
			if err == nil || strings.Contains(err.Error(), "canary") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
}

func begin(t *testing.T, s *Store, id string, second int64, scenarios ...bundle.Scenario) {
	t.Helper()
	must(t, s.AddRun(t.Context(), Run{Run: record.Run{ID: id, Started: time.Unix(second, 0), Planned: 9}}, scenarios...))
}

func head(t *testing.T, s *Store, id string) *Run {
	t.Helper()
	r, err := s.Head(t.Context(), id)
	must(t, err)
	return r
}

var seed = value.NewObject("notes", value.NewObject("a", "shared"))

func plain(run string, position int, verdict record.Verdict) *record.Trial {
	return &record.Trial{Run: run, Seed: seed, Summary: record.Summary{ID: fmt.Sprintf("%s-%d", run, position), Verdict: verdict, Cost: new(0.5)}}
}

func aPositionIsFilledOnce(t *testing.T, address string) {
	s, ctx := create(t, address), t.Context()
	begin(t, s, "r", 0)
	put := func(round, position int, verdict record.Verdict, taken bool) {
		t.Helper()
		wanted, err := s.Wants(ctx, "r", round, position)
		must(t, errors.Join(err, s.PutTrial(ctx, round, position, plain("r", position, verdict))))
		rec, err := s.Trial(ctx, fmt.Sprint("r-", position))
		must(t, err)
		equal(t, [2]bool{wanted, rec.Verdict == verdict}, [2]bool{taken, taken})
	}
	put(0, 1, record.Fail, true)
	put(0, 2, record.Error, true)
	put(0, 1, record.Pass, false)
	put(0, 2, record.Pass, false)
	must(t, s.NextRound(ctx, head(t, s, "r")))
	if err := s.PutTrial(ctx, 0, 3, plain("r", 3, record.Pass)); !errors.Is(err, ErrOver) {
		t.Errorf("a trial of the round before gave %v", err)
	}
	put(1, 1, record.Pass, false)
	put(1, 2, record.Error, true)
	put(1, 2, record.Pass, false)
	must(t, s.NextRound(ctx, head(t, s, "r")))
	put(2, 2, record.Fail, true)
	must(t, s.Rejudge(ctx, plain("r", 2, record.Pass)))

	earlier, err := s.Earlier(ctx, "r-2")
	must(t, err)
	var story []string
	for _, e := range earlier {
		story = append(story, e.By+" "+string(e.Summary.Verdict))
	}
	equal(t, story, []string{"resume error", "resume error", "judge fail"})
	equal(t, head(t, s, Last).Tally, record.Tally{Passed: 1, Failed: 1})
	// Four attempts were paid for, and judging again cost nothing.
	total, unknown, err := s.Spent(ctx, "r")
	equal(t, []any{total, unknown, err}, []any{2.0, "", nil})
	if err := s.Rejudge(ctx, plain("r", 3, record.Pass)); !errors.Is(err, ErrNotFound) {
		t.Errorf("judging a missing trial gave %v", err)
	}
}

func runsAndTrialsComeInPages(t *testing.T, address string) {
	s, ctx := create(t, address), t.Context()
	for id, second := range map[string]int64{"a": 3, "b": 2, "c": 2, "d": 1} {
		begin(t, s, id, second)
	}
	for position := 600; position > 0; position-- {
		rec := plain("b", position, record.Pass)
		if rec.Usage.Input = 1 << 30; position > 598 {
			rec.Sweep, rec.Cost = &record.Sweep{}, nil
		}
		must(t, s.PutTrial(ctx, 0, position, rec))
	}
	first, err1 := s.Runs(ctx, "", 2)
	second, err2 := s.Runs(ctx, first[1].ID, 5)
	must(t, errors.Join(err1, err2))
	var ids string
	for _, r := range append(first, second...) {
		ids += r.ID
	}
	equal(t, ids, "acbd")
	equal(t, []any{second[0].Tally, second[0].Usage.Input, second[0].Cost}, []any{record.Tally{Passed: 598}, 600 << 30, (*float64)(nil)})
	n := 0
	for r, err := range s.Records(ctx, "b") {
		must(t, err)
		if n++; r.Position != n || r.Trial.ID != fmt.Sprint("b-", n) || value.JSON(r.Trial.Seed) != value.JSON(seed) {
			t.Fatalf("record %d is %+v", n, r)
		}
	}
	equal(t, n, 600)
}

func filesComeBack(t *testing.T, address string) {
	s := create(t, address)
	base := bundle.Keep("_base.yaml", []byte("secrets: {k: canary-123}"))
	want := []bundle.Scenario{
		{ID: "z", Hash: "h", Dir: "/here", Files: []bundle.File{bundle.Keep("z.csv", []byte("\xff\xfea\x00")), base}},
		{ID: "a", Hash: "h", Dir: "/here", Files: []bundle.File{base}},
	}
	begin(t, s, "r", 0, want...)
	all, err1 := s.Scenarios(t.Context(), "r")
	one, err2 := s.Scenarios(t.Context(), "r", "a")
	must(t, errors.Join(err1, err2))
	equal(t, all, want)
	equal(t, one, want[1:])

	rec := add(t, s, "r", 1, record.Fail)
	read, err := s.Trial(t.Context(), rec.ID)
	must(t, err)
	before, _ := rec.MarshalJSON()
	after, _ := read.MarshalJSON()
	equal(t, string(after), string(before))
}

func anImportIsWholeAndOnce(t *testing.T, address string) {
	s, ctx := create(t, address), t.Context()
	run := Run{Run: record.Run{ID: "r", Started: time.Unix(1, 0)}}
	load := func(n int, last error) (int, error) {
		return s.Import(ctx, run, nil, func(yield func(Record, error) bool) {
			for i := 1; i <= n; i++ {
				if !yield(Record{i, plain("r", i, record.Pass), []Earlier{{By: ByJudge}}}, nil) {
					return
				}
			}
			if last != nil {
				yield(Record{}, last)
			}
		})
	}
	_, err := load(2, os.ErrInvalid)
	if _, gone := s.Head(ctx, "r"); !errors.Is(err, os.ErrInvalid) || !errors.Is(gone, ErrNotFound) {
		t.Errorf("a broken import gave %v, and then %v", err, gone)
	}
	for _, c := range [][2]int{{2, 2}, {2, 0}, {3, 1}} {
		added, err := load(c[0], nil)
		equal(t, []any{added, err}, []any{c[1], nil})
	}
	earlier, err := s.Earlier(ctx, "r-1")
	equal(t, []any{len(earlier), err}, []any{1, nil})
	run.Started = time.Unix(2, 0)
	if _, err := load(4, nil); err == nil || head(t, s, "r").Passed != 3 {
		t.Errorf("another run with the same id gave %v", err)
	}
}

func aDeleteSparesOtherRuns(t *testing.T, address string) {
	s, other, ctx := create(t, address), create(t, address), t.Context()
	for _, id := range []string{"old", "new"} {
		begin(t, s, id, 0, bundle.Scenario{ID: "s", Hash: "h", Files: []bundle.File{bundle.Keep("s.yaml", []byte(id))}})
		must(t, s.PutTrial(ctx, 0, 1, plain(id, 1, record.Pass)))
	}
	release, err := s.Lock(ctx, "old")
	must(t, err)
	if err := other.Delete(ctx, "old"); !errors.Is(err, ErrBusy) {
		t.Errorf("deleting a run that is going on gave %v", err)
	}
	release()
	must(t, other.Delete(ctx, "old"))
	if err := s.PutTrial(ctx, 0, 2, plain("old", 2, record.Pass)); !errors.Is(err, ErrOver) {
		t.Errorf("a trial of a deleted run gave %v", err)
	}
	_, err1 := s.Trial(ctx, "new-1")
	_, err2 := s.Scenarios(ctx, "new")
	must(t, errors.Join(err1, err2, other.Delete(ctx, "new")))
	var rows int
	must(t, s.db.QueryRow(`SELECT (SELECT count(*) FROM parts) + (SELECT count(*) FROM trials) + (SELECT count(*) FROM scenarios)`).Scan(&rows))
	equal(t, rows, 0)

	// s has seen this seed stored, and must not count on that.
	begin(t, s, "later", 0)
	must(t, s.PutTrial(ctx, 0, 1, plain("later", 1, record.Pass)))
	_, err = s.Trial(ctx, "later-1")
	must(t, err)
}

func writersShareANewStore(t *testing.T, address string) {
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			s, err := Create(t.Context(), address)
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			err = s.AddRun(t.Context(), Run{Run: record.Run{ID: "r"}})
			for position := 1; position <= 20; position++ {
				err = errors.Join(err, s.PutTrial(t.Context(), 0, position, plain("r", position, record.Pass)))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	testenv.Join(t, &group)
	equal(t, head(t, create(t, address), "r").Passed, 20)
}

func TestADeleteGivesTheRoomBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	s := create(t, path)
	begin(t, s, "r", 0, bundle.Scenario{ID: "s", Hash: "h", Files: []bundle.File{{Text: make([]byte, 4<<20)}}})
	must(t, errors.Join(s.Delete(t.Context(), "r"), s.Close()))
	if info, err := os.Stat(path); err != nil || info.Size() > 1<<20 {
		t.Errorf("the store still takes %d bytes: %v", info.Size(), err)
	}
}
