package viewer

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/viewer/api"
)

// maxBody is the largest request body in bytes. It also limits the length of a chat message.
const maxBody = 256 << 10

// A handler returns a type of package api, or nil for no body.
type handler func(*http.Request) (any, error)

// A refusal is an error that the request caused, as opposed to a failure of the server.
type refusal api.Failure

func (r *refusal) Error() string { return r.Message }

func refuse(code api.FailureCode, format string, args ...any) error {
	return &refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

var statuses = map[api.FailureCode]int{
	api.BadRequest: http.StatusBadRequest, api.Unauthorized: http.StatusUnauthorized, api.Forbidden: http.StatusForbidden,
	api.NotFound: http.StatusNotFound, api.Conflict: http.StatusConflict, api.TooMany: http.StatusTooManyRequests,
	api.Broken: http.StatusInternalServerError,
}

// encode writes JSON with no <, > or &, so that it is safe within HTML too.
func encode(v any) ([]byte, error) {
	return json.Marshal(v, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true))
}

func (s *Server) answer(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		var body []byte
		v, err := h(r)
		if err == nil {
			body, err = encode(v)
		}
		switch {
		case err != nil:
			s.fail(w, err)
		case v == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			send(w, http.StatusOK, body)
		}
	}
}

func (s *Server) fail(w http.ResponseWriter, err error) {
	failure := api.Failure{Code: api.Broken, Message: s.redactor.Text(err.Error())}
	if r, ok := errors.AsType[*refusal](err); ok {
		failure.Code = r.Code
	} else if errors.Is(err, store.ErrNotFound) {
		failure.Code = api.NotFound
	}
	body, _ := encode(failure) // two strings always encode
	send(w, statuses[failure.Code], body)
}

func send(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a page that has left needs no answer
}

// decode reads a request's JSON body. An empty body gives the zero value of T.
func decode[T any](r *http.Request) (v T, err error) {
	body, err := io.ReadAll(r.Body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return v, refuse(api.BadRequest, "That is too long: a request has at most %d KiB.", maxBody>>10)
	} else if err != nil || len(body) == 0 {
		return v, err
	}
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return v, refuse(api.BadRequest, "The body must be of the type application/json.")
	}
	if err := json.Unmarshal(body, &v, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return v, refuse(api.BadRequest, "The request cannot be read: %v", err)
	}
	return v, nil
}

// maxPage keeps a page's offset from overflowing.
const maxPage = 1 << 20

func pageOf(r *http.Request) (int, error) {
	given := r.URL.Query().Get("page")
	page, err := strconv.Atoi(given)
	if given != "" && (err != nil || page < 0 || page > maxPage) {
		return 0, refuse(api.BadRequest, "A page is a whole number from 0, and %q is not one.", given)
	}
	return page, nil
}
