package site

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

// nodeService answers each request by trying the server in OTHER with each of Node's clients.
const nodeService = `
const http = require("node:http"), https = require("node:https"), other = process.env.OTHER;
process.env.OTHER = "replaced";
const get = (client, url) => new Promise((resolve, reject) => client.get(url, resolve).on("error", reject));
const outcome = (request) => request.then(
  (response) => (response.status ?? response.statusCode) === 403 ? "refused" : "reached",
  (error) => /refused the connection|403/.test(error.message + error.cause) ? "refused" : "reached");
http.createServer(async (_, response) => {
  const tries = [fetch("http://" + other), fetch("https://" + other), get(http, "http://" + other), get(https, "https://" + other)];
  response.end([structuredClone(process.env).OTHER === other, ...(await Promise.all(tries.map(outcome)))].join(" "));
}).listen(process.env.PORT, "127.0.0.1");`

func TestANodeServiceReachesOnlyTheHostsThatAreAllowed(t *testing.T) {
	testenv.SkipIfShort(t, "it starts Node several times")
	if _, err := exec.LookPath("node"); err != nil {
		testenv.Missing(t, "node", "install it")
	}
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	host := strings.TrimPrefix(other.URL, "http://")
	for more, want := range map[string]string{
		``: "true refused refused refused refused", `, "allow_hosts": ["` + host + `"]`: "true reached reached reached reached",
	} {
		settings, problems := plainFormat.Read(t.Context(), object(fmt.Sprintf(
			`{"services": {"api": {"command": ["node", "-e", %s], "env": {"PORT": "${port}", "OTHER": %q}}}%s}`, value.JSON(nodeService), host, more)))
		if problems != nil {
			t.Fatal(problems)
		}
		at := must(settings.SetUp(testenv.Context(t), Extras{}))
		t.Cleanup(func() { must(0, at.Close()) })
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(testenv.Context(t), http.MethodGet, at.fronts[0].url, nil)))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(must(io.ReadAll(response.Body))); got != want {
			t.Errorf("with %q: got %q, want %q", more, got, want)
		}
		response.Body.Close()
	}
}
