package outfile

import (
	"fmt"
	"os"
	"testing"
)

// As in `--markdown /dev/stdout > file`: nothing can be created beside the link.
func TestALinkToAnOpenFileCanBeWritten(t *testing.T) {
	file, err := os.CreateTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := Check(fmt.Sprintf("/dev/fd/%d", file.Fd())); err != nil {
		t.Error(err)
	}
}
