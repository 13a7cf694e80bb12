package record

import (
	"encoding/base64"
	"fmt"
	"iter"
	"strings"
)

// An Image is a PNG, JPEG, GIF or WebP picture in a result or in a request to a model.
type Image struct {
	MimeType string `json:"mime_type"`
	SHA256   string `json:"sha256"`
	// Data is not part of a record's JSON. The store and an export keep it beside the record.
	Data []byte `json:"-"`
}

// Base64 returns the image's bytes in standard base64.
func (i Image) Base64() string { return base64.StdEncoding.EncodeToString(i.Data) }

// URL returns the image as a data URL.
func (i Image) URL() string { return "data:" + i.MimeType + ";base64," + i.Base64() }

// Images yields each image of the trial's results and steps, as often as it occurs.
func (t *Trial) Images() iter.Seq[*Image] {
	return func(yield func(*Image) bool) {
		for _, e := range t.Events {
			var list []Image
			if e.Result != nil {
				list = e.Result.Images
			} else if e.Step != nil {
				list = e.Step.Images
			}
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// withImages replaces an image placeholder at the end of text with the image's base64 data.
func (s *Step) withImages(text string) (string, error) {
	for _, image := range s.Images {
		for name, encoding := range map[string]*base64.Encoding{"image": base64.StdEncoding, "image-urlsafe": base64.URLEncoding} {
			start, found := strings.CutSuffix(text, "${"+name+":"+image.SHA256+"}")
			if found && image.Data == nil {
				return "", fmt.Errorf("the record does not hold the bytes of image %s", image.SHA256)
			} else if found {
				return start + encoding.EncodeToString(image.Data), nil
			}
		}
	}
	return text, nil
}
