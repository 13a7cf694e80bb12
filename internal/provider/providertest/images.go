package providertest

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/walk"
)

// images checks the images among some blocks, which are in the named place of a request, and notes them.
func (h *history) images(protocol Protocol, blocks any, place string) {
	list, _ := blocks.([]any)
	for _, block := range walk.Objects(list) {
		var kind, data string
		switch source, inline := block.Object("source"), block.Object("inlineData"); {
		case protocol == Messages && block.Text("type") == "image":
			h.require(source.Text("type") == "base64" && place != "error", "an image is not base64, or is in a result that is an error")
			kind, data = source.Text("media_type"), source.Text("data")
		case protocol == Gemini && inline.Len() > 0:
			h.require(place != "result" || !strings.HasPrefix(h.request.Model, "gemini-2."), "this model takes no image inside a result")
			kind, data = inline.Text("mimeType"), inline.Text("data")
		case protocol == Chat && block.Text("type") == "image_url":
			h.require(place == "user", "an image is in a message with the role %s", place)
			kind, data, _ = strings.Cut(strings.TrimPrefix(block.Object("image_url").Text("url"), "data:"), ";base64,")
		case protocol == Responses && block.Text("type") == "input_image":
			kind, data, _ = strings.Cut(strings.TrimPrefix(block.Text("image_url"), "data:"), ";base64,")
		default:
			h.expect(block.Has("text") || protocol == Messages || protocol == Gemini, "a block has the type %q", block.Text("type"))
			continue
		}
		content, err := base64.StdEncoding.DecodeString(data)
		h.expect(err == nil && http.DetectContentType(content) == kind, "an image is not the %s that it is said to be", kind)
		h.request.Images = append(h.request.Images, content)
	}
}

var pngAsText = regexp.MustCompile(`iVBORw0KGgo[\w+/]{20}`)

// readImages looks for images in each place where the protocol can have one.
func (h *history) readImages(protocol Protocol) {
	body := h.request.Body
	for _, item := range walk.Objects(slices.Concat(body.List("messages"), body.List("input"), body.List("contents"))) {
		h.images(protocol, item.Get("output"), "result")
		for _, block := range append(walk.Objects(item.List("content")), walk.Objects(item.List("parts"))...) {
			if item.Text("role") != "assistant" && item.Has("role") {
				h.images(protocol, []any{block}, item.Text("role"))
			}
			h.images(protocol, block.Get("content"), choose(block.Bool("is_error"), "error", "result"))
			h.images(protocol, block.Object("functionResponse").Get("parts"), "result")
		}
	}
	for _, result := range h.request.Results {
		h.expect(!pngAsText.MatchString(result.Text), "the result of %s has an image as text", result.Name)
	}
}
