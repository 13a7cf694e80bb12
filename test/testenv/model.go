package testenv

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/sys/loopback"
)

// LocalModel serves a small real model until the test ends, and returns its base
// URL, with the /v1. It speaks `chat`, `messages` and `responses` under any model
// name. So that a test is short and repeatable, it always takes the likeliest
// token, and a reply that sets no limit of its own ends after 64.
func LocalModel(t testing.TB) (baseURL string) {
	t.Helper()
	SkipIfShort(t, "it needs a real model")
	script := filepath.Join(root, "scripts", "local-model")
	var env []string
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME", "PROCTOR_MODEL_DIR"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	ready := exec.Command(script, "--small", "ready")
	ready.Env = env
	if ready.Run() != nil {
		Missing(t, "the local model", "run scripts/local-model --small setup")
	}

	log, err := os.Create(filepath.Join(t.TempDir(), "llama-server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	// The server is killed when our end of its input pipe closes, so it cannot outlive a test
	// that is killed. It gets one thread, because more would busy-wait on a loaded machine.
	const withLifeline = `exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -9 $server) & wait $server`
	port := freePort(t)
	server := exec.Command("bash", "-c", withLifeline, "local-model", script, "--small", "serve", port, "--threads", "1", "--temp", "0", "--predict", "64")
	server.Env, server.Stdout, server.Stderr = env, log, log
	lifeline, err := server.StdinPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // it is always killed
		close(ended)
	}()
	t.Cleanup(func() {
		lifeline.Close()
		Receive(t, ended)
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("llama-server's last words:\n%s", text[max(len(text)-3000, 0):])
		}
	})

	origin := "http://127.0.0.1:" + port
	Until(t, "llama-server to be ready", func() bool {
		select {
		case <-ended:
			t.Fatal("llama-server ended before it was ready")
		default:
		}
		return healthy(origin)
	})
	return origin + "/v1"
}

func freePort(t testing.TB) string {
	t.Helper()
	port, err := loopback.TakePort()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(port.Release)
	return port.Number
}

func healthy(origin string) bool {
	client := http.Client{Timeout: 5 * time.Second}
	response, err := client.Get(origin + "/health")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
