package gate

import (
	"fmt"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

const (
	// maxDepth bounds nesting: a record that held more might be too deep to store.
	maxDepth = 200
	// maxValue limits the size of one call's arguments, one result or one reply. maxTraffic limits
	// their total in a trial, with its changes, since the record stays in memory until the trial ends.
	maxValue   = 16 << 20
	maxTraffic = 256 << 20
	// maxWithImages bounds what a request adds, before its images are taken out.
	maxWithImages = 64 << 20
	// callSize is the fixed overhead, in bytes, that is counted for a call's three events.
	callSize = 1 << 10
)

func measure(v any) bounded.Extent { return bounded.Measure(v, maxValue) }

// addResult counts a result towards the trial's traffic, unless the record cannot hold it.
func (g *Gate) addResult(result *record.Result) error {
	switch e := measure(result.Output); {
	case e.Size > maxValue:
		return fmt.Errorf("its result is larger than %d MiB", maxValue>>20)
	case e.Depth > maxDepth:
		return fmt.Errorf("its result is nested more than %d deep", maxDepth)
	default:
		g.traffic += e.Size + g.shareImages(result.Images)
		return nil
	}
}

// shareImages makes equal images of a trial share their memory, and returns the size of the new ones.
func (g *Gate) shareImages(list []record.Image) (size int) {
	for i, image := range list {
		if data, known := g.images.LoadOrStore(image.SHA256, image.Data); known {
			list[i].Data = data.([]byte)
		} else {
			size += len(image.Data)
		}
	}
	return size
}

// addTraffic counts size towards the trial's traffic, and stops the trial once that is too much.
func (g *Gate) addTraffic(size int) error {
	g.traffic += size
	if g.traffic > maxTraffic {
		return g.stop(record.Error, "record_full", fmt.Sprintf("The trial's calls, results, changes and replies came to more than %d MiB.", maxTraffic>>20))
	}
	return nil
}

// diffSize returns the size of the values in a diff.
func diffSize(diff world.Diff) (size int) {
	for _, c := range diff {
		size += bounded.Measure(c.Before, maxTraffic).Size + bounded.Measure(c.After, maxTraffic).Size
	}
	return size
}
