// Package pytest is the Go side of the plugin in packaging/python. The two come in
// one wheel, so what passes between them is not promised.
package pytest

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/run"
)

// Serve plays each scenario whose id it reads, and answers with a line of JSON.
// When the requests end, it stops the trials that are still under way.
func Serve(ctx context.Context, demand *run.OnDemand, stored *export.Run, requests *json.Decoder, answers *json.Encoder) {
	playing, stop := context.WithCancel(ctx)
	defer stop()
	ids := make(chan string)
	go func() {
		defer stop()
		for id := ""; requests.Decode(&id) == nil; {
			select {
			case ids <- id:
			case <-playing.Done():
				return
			}
		}
	}()
	var tests sync.WaitGroup
	defer tests.Wait()
	var writing sync.Mutex
	for {
		select {
		case <-playing.Done():
			return
		case id := <-ids:
			tests.Go(func() {
				trials, cut := demand.Play(playing, id)
				test := stored.Test(ctx, id, trials, sync.OnceValue(demand.AtBest), cut)
				writing.Lock()
				defer writing.Unlock()
				if answers.Encode(test) != nil {
					stop()
				}
			})
		}
	}
}
