package unread

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
)

func TestThePartsOfAFileHoldWhatIsPackedInIt(t *testing.T) {
	// The needle lies across the end of the first part.
	text := strings.Repeat(".", maxPart-3) + "needle"
	var gzipped, zipped bytes.Buffer
	stream := gzip.NewWriter(&gzipped)
	_, _ = io.WriteString(stream, text)
	stream.Close()
	archive := zip.NewWriter(&zipped)
	for _, content := range []string{"", "other", text} {
		member, _ := archive.Create("member")
		_, _ = io.WriteString(member, content)
	}
	archive.Close()

	for name, file := range map[string]string{
		"plain":                 text,
		"gzip":                  gzipped.String(),
		"gzip with no checksum": gzipped.String()[:gzipped.Len()-8],
		"zip":                   zipped.String(),
		"bzip2":                 "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xfc\xa3\x3b\xac\x00\x00\x04\x91\x80\x40\x00\x06\x45\x04\x00\x20\x00\x31\x0c\x01\x01\xb2\x9b\x5d\x80\xa9\xe2\xee\x48\xa7\x0a\x12\x1f\x94\x67\x75\x80",
	} {
		found := false
		err := eachPart(io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), func(part []byte, _ int) error {
			found = found || len(part) <= maxPart && bytes.Contains(part, []byte("needle"))
			return nil
		})
		if !found || err != nil {
			t.Errorf("%s: no part has the needle (%v)", name, err)
		}
	}
}
