package unread

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// A file is searched in parts, which overlap by more than a match is likely to be long.
	maxPart = 4 << 20
	overlap = 64 << 10
	// maxLayers ends the unpacking of an archive that holds itself.
	maxLayers = 4
)

// A visitor gets a part, whose first bytes repeat the end of the part before. It must not keep them.
type visitor func(part []byte, repeated int) error

// eachPart gives the bytes of a file in parts, and then those of each file that is packed in it.
func eachPart(file *io.SectionReader, visit visitor) error {
	u := unpacker{visit: visit}
	if err := u.split(io.NewSectionReader(file, 0, file.Size())); err != nil {
		return err
	}
	u.unpack(io.NewSectionReader(file, 0, file.Size()), 0)
	if archive, _ := zip.NewReader(file, file.Size()); archive != nil {
		for _, member := range archive.File {
			if stream, err := member.Open(); err == nil {
				u.unpack(stream, 1)
				stream.Close()
			}
		}
	}
	return u.err
}

type unpacker struct {
	visit visitor
	part  bytes.Buffer
	// err is the visitor's, after which nothing more is read.
	err error
}

// unpack splits the files in a stream that came out of so many layers. Of a damaged one, it gives what can be read.
func (u *unpacker) unpack(packed io.Reader, layers int) {
	const tarMagicAt = 257
	stream := bufio.NewReader(packed)
	head, _ := stream.Peek(tarMagicAt + len("ustar"))
	switch {
	case u.err != nil || layers > maxLayers:
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		if inner, err := gzip.NewReader(stream); err == nil {
			u.unpack(inner, layers+1)
		}
	case bytes.HasPrefix(head, []byte("BZh")):
		u.unpack(bzip2.NewReader(stream), layers+1)
	case len(head) > tarMagicAt && string(head[tarMagicAt:]) == "ustar":
		for archive := tar.NewReader(stream); u.err == nil; u.unpack(archive, layers+1) {
			if header, _ := archive.Next(); header == nil {
				return
			}
		}
	case layers > 0:
		_ = u.split(stream)
	}
}

// split visits the parts of one file, and returns an error in reading it.
func (u *unpacker) split(stream io.Reader) error {
	stream = transform.NewReader(stream, unicode.BOMOverride(transform.Nop))
	for u.part.Reset(); ; u.part.Next(u.part.Len() - overlap) {
		repeated := u.part.Len()
		n, err := u.part.ReadFrom(io.LimitReader(stream, int64(maxPart-repeated)))
		if n > 0 {
			u.err = u.visit(u.part.Bytes(), repeated)
		}
		if err != nil || u.err != nil || u.part.Len() < maxPart {
			return err
		}
	}
}
