// Package testenv holds what the tests of several packages share.
package testenv

import (
	"flag"
	"os"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Missing skips a test that needs an outside component, and names it. Under
// PROCTOR_TEST_ALL=1 the test fails instead, so that CI cannot go green by
// skipping.
func Missing(t testing.TB, component, advice string) {
	t.Helper()
	if os.Getenv("PROCTOR_TEST_ALL") == "1" {
		t.Fatalf("%s is missing, and PROCTOR_TEST_ALL=1 forbids a skip: %s", component, advice)
	}
	t.Skipf("%s is missing: %s", component, advice)
}

// SkipIfShort skips a test under -short, where all tests together must take less than a
// minute. Call it from a test that needs an outside component, or that is slow by its nature.
func SkipIfShort(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("left out by -short: %s", reason)
	}
}

// Check runs a property from a fixed seed, so that every run tries the same
// cases. Pass -rapid.seed=N to try others. Under -short, rapid tries a fifth of them.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

var fixSeed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			return err
		}
	}
	return flag.Set("rapid.nofailfile", "true")
})
