package child_test

import (
	"os"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

func TestAKilledParentsFolderIsRemovedWithoutAnotherRun(t *testing.T) {
	testenv.SkipIfShort(t, "it waits out a grace period")
	held, _ := witness(t)
	parent, folder, _ := startParent(t, held)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	testenv.Until(t, "the folder is removed", func() bool {
		_, err := os.Stat(folder)
		return os.IsNotExist(err)
	})
}
