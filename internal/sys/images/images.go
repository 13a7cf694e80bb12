// Package images finds the pictures in a tool's output and in a request to a model. It
// takes their bytes out, so that nothing which reads or shows text ever meets them.
package images

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	_ "image/gif"  // This and the next two let image.DecodeConfig read their formats.
	_ "image/jpeg" // See above.
	_ "image/png"  // See above.
	"net/http"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// These are the limits of the strictest provider, which takes 5 MiB of base64.
const (
	maxBytes = 5 << 20 * 3 / 4
	maxSide  = 8000
)

// Of returns data as an image, and reports whether it is a PNG, JPEG, GIF or WebP file. The type is detected
// from the bytes, because providers refuse a wrong declared type and the viewer must not trust one.
func Of(data []byte) (record.Image, bool) {
	sum := sha256.Sum256(data)
	found := record.Image{MimeType: http.DetectContentType(data), SHA256: hex.EncodeToString(sum[:]), Data: data}
	return found, slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, found.MimeType)
}

// decode reads base64 in either alphabet, which may be the content of a data URL.
func decode(text string) ([]byte, error) {
	_, text = cutURL(text)
	if strings.ContainsAny(text, "-_") {
		return base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}

// cutURL splits a data URL before its content. Any other text is all content.
func cutURL(text string) (start, content string) {
	const mark = ";base64,"
	if strings.HasPrefix(text, "data:") {
		if i := strings.Index(text, mark); i >= 0 {
			return text[:i+len(mark)], text[i+len(mark):]
		}
	}
	return "", text
}

// Begins reports whether a text starts as an encoded image does. It reads only the start.
func Begins(text string) bool {
	const enough = 24
	if _, text = cutURL(text); len(text) < enough {
		return false
	}
	start, err := decode(text[:enough])
	if err != nil {
		return false
	}
	_, ok := Of(start)
	return ok
}

// Key returns the key under which an object holds an image in one of MCP's two forms, or "".
func Key(block value.Object) string {
	key := "data"
	if block.Has("uri") && block.Has("blob") {
		key = "blob"
	} else if block.Text("type") != "image" {
		return ""
	}
	encoded, isText := block.Get(key).(string)
	// The mcp world writes a hash in place of a second copy of the bytes.
	if isText && !strings.HasPrefix(encoded, "sha256:") && (strings.HasPrefix(block.Text("mimeType"), "image/") || Begins(encoded)) {
		return key
	}
	return ""
}

// FromOutput returns a tool's output with a size and a hash in place of each image's bytes,
// and the images. One that no model could be given is left out, and gets an `error` that says why.
func FromOutput(output any) (described any, found []record.Image) {
	var visit func(v any) (any, bool)
	visit = func(v any) (_ any, changed bool) {
		switch v := v.(type) {
		case []any:
			for i := range v {
				if item, ok := visit(v[i]); ok {
					if !changed {
						v, changed = slices.Clone(v), true
					}
					v[i] = item
				}
			}
			return v, changed
		case value.Object:
			if key := Key(v); key != "" {
				picture, err := read(v.Text(key))
				v = v.Without(key).With("size", len(picture.Data), "sha256", picture.SHA256)
				if err != nil {
					return v.With("error", "This image cannot be shown: "+err.Error()+"."), true
				}
				found = add(found, picture)
				return v, true
			}
			for key, item := range v.All() {
				if item, ok := visit(item); ok {
					v, changed = v.With(key, item), true
				}
			}
			return v, changed
		}
		return nil, false
	}
	if described, changed := visit(output); changed {
		return described, found
	}
	return output, nil
}

// read decodes an image and checks that providers would accept it. The data and the hash are set even with an error.
func read(encoded string) (record.Image, error) {
	data, err := decode(encoded)
	if err != nil {
		found, _ := Of([]byte(encoded))
		return found, errors.New("its data is not base64")
	}
	found, ok := Of(data)
	if !ok {
		return found, errors.New("it is not a PNG, JPEG, GIF or WebP file")
	}
	if len(data) > maxBytes {
		return found, fmt.Errorf("it has %d bytes, and the limit is %d", len(data), maxBytes)
	}
	switch size, _, err := image.DecodeConfig(bytes.NewReader(data)); {
	case found.MimeType == "image/webp": // The standard library cannot read its header.
	case err != nil:
		return found, fmt.Errorf("the file is damaged (%w)", err)
	case max(size.Width, size.Height) > maxSide:
		return found, fmt.Errorf("it is %d by %d pixels, and the limit for each side is %d", size.Width, size.Height, maxSide)
	}
	return found, nil
}

func add(list []record.Image, more record.Image) []record.Image {
	if slices.ContainsFunc(list, func(i record.Image) bool { return i.SHA256 == more.SHA256 }) {
		return list
	}
	return append(list, more)
}

// FromRequest returns a part of a request with a placeholder for each image, as [record.Step.Images]
// describes, and adds those images to found. Every protocol sends an image as a string of its own.
func FromRequest(v any, found *[]record.Image) any {
	return replace(v, func(picture record.Image, placeholder string) any {
		*found = add(*found, picture)
		return placeholder
	})
}

// Described returns a part of a request with each image described as in a tool's output.
func Described(v any) any {
	return replace(v, func(picture record.Image, _ string) any {
		return value.NewObject("mimeType", picture.MimeType, "size", len(picture.Data), "sha256", picture.SHA256)
	})
}

func replace(v any, with func(picture record.Image, placeholder string) any) any {
	if !walk.AnyText(v, Begins) {
		return v
	}
	return walk.Map(v, nil, func(leaf any) any {
		text, _ := leaf.(string)
		if !Begins(text) {
			return leaf
		}
		start, content := cutURL(text)
		// Google's Python SDK uses the URL-safe alphabet.
		for _, form := range []struct {
			name     string
			encoding *base64.Encoding
		}{{"image", base64.StdEncoding}, {"image-urlsafe", base64.URLEncoding}} {
			// A text that would not come back exactly as it was stays in the request.
			if data, err := form.encoding.Strict().DecodeString(content); err == nil && form.encoding.EncodedLen(len(data)) == len(content) {
				picture, _ := Of(data)
				return with(picture, start+"${"+form.name+":"+picture.SHA256+"}")
			}
		}
		return leaf
	})
}

// Alike reports whether two values describe usable images that differ in nothing but their bytes.
func Alike(a, b value.Object) bool {
	rest := func(o value.Object) value.Object { return o.Without("size").Without("sha256") }
	isImage := strings.HasPrefix(a.Text("mimeType"), "image/")
	return isImage && a.Has("sha256") && b.Has("sha256") && !a.Has("error") && value.Equal(rest(a), rest(b))
}
