package cua

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/internal/worlds/mcpclient"
	"github.com/proctor/proctor/world"
)

func TestAnotherServerIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, version, tool string
		arguments           []string
		want                string
	}{
		{program, version, "", nil, ""},
		{program, "0.34.0", "", nil, `"0.34.0"`},
		{"other", version, "", nil, `"other"`},
		{program, version, "type_text", []string{"text"}, "offers type_text"},
		{program, version, "set_value", nil, "does not offer set_value"},
		{program, version, "click", []string{"pid", "window_id", "element_index", "delivery_mode"}, "does not take element_token"},
	} {
		server, offered := mcp.NewServer(&mcp.Implementation{Name: c.name, Version: c.version}, nil), maps.Clone(tools)
		offered[c.tool] = c.arguments
		for name, arguments := range offered {
			properties := map[string]any{}
			for _, argument := range arguments {
				properties[argument] = map[string]any{}
			}
			if arguments != nil {
				server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object", "properties": properties}}, nil)
			}
		}
		web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
		defer web.Close()
		session, err := mcpclient.HTTP(t.Context(), web.URL, nil)
		must(t, err)
		if err := identify(t.Context(), session); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
		session.Close()
	}
}

func TestAnotherExecutableIsNeverRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), program)
	refused := func(want string) {
		t.Helper()
		// With no desktop to start it on, an attempt would panic.
		_, err := Kind.Open(t.Context(), nil, func(name string) string { return map[string]string{pathVariable: path}[name] })
		if missing, ok := errors.AsType[*world.Unavailable](err); !ok || !strings.Contains(missing.Advice, "scripts/cua-driver") || !strings.Contains(missing.Advice, want) {
			t.Errorf("got %v, want advice with %q", err, want)
		}
	}
	refused("there is no " + path)
	must(t, os.WriteFile(path, nil, 0o700))
	refused("SHA-256 e3b0c44298fc1c14")
	must(t, os.WriteFile(path, []byte("abc"), 0o700))
	refused("SHA-256 ba7816bf8f01cfea")
}

func TestAMacWithoutTheGrantSkips(t *testing.T) {
	for reply, skips := range map[string]bool{`{"accessibility":false,"screen_recording":true}`: true, `{"accessibility":true,"screen_recording":false}`: false} {
		var granted permissions
		must(t, json.Unmarshal([]byte(reply), &granted))
		err := granted.check()
		if _, missing := errors.AsType[*world.Unavailable](err); missing != skips || !skips && err != nil {
			t.Errorf("%s: got %v", reply, err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
