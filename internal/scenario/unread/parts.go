package unread

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"io"
	"iter"
)

// A file is searched in parts, which overlap by more than a match is likely to be long.
const (
	maxPart = 4 << 20
	overlap = 64 << 10
)

// partsOf gives the bytes of a file in parts, and then those that are packed in it. A part is valid until the next.
func partsOf(file *io.SectionReader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var part bytes.Buffer
		// split reports whether more parts are wanted, and the error at which the stream ended.
		split := func(stream io.Reader) (bool, error) {
			for part.Reset(); ; part.Next(part.Len() - overlap) {
				n, err := part.ReadFrom(io.LimitReader(stream, int64(maxPart-part.Len())))
				if n > 0 && !yield(part.Bytes(), nil) {
					return false, nil
				} else if err != nil || part.Len() < maxPart {
					return true, err
				}
			}
		}
		fromStart := func() io.Reader { return io.NewSectionReader(file, 0, file.Size()) }
		more, err := split(fromStart())
		if err != nil {
			yield(nil, err)
			return
		}
		// An error from here on means that the file has another format, or is damaged. What came before it still counts.
		if stream, err := gzip.NewReader(fromStart()); more && err == nil {
			more, _ = split(stream)
		}
		if more {
			more, _ = split(bzip2.NewReader(fromStart()))
		}
		if archive, _ := zip.NewReader(file, file.Size()); archive != nil {
			for _, member := range archive.File {
				if stream, err := member.Open(); more && err == nil {
					more, _ = split(stream)
					stream.Close()
				}
			}
		}
	}
}
