package mcp

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/proctor/proctor/value"
)

// The test binary is also a service and an HTTP client, as `puppet bank PORT` and `puppet fetch`.
func init() {
	if len(os.Args) < 4 || os.Args[1] != "puppet" {
		return
	}
	switch os.Args[2] {
	case "bank":
		bank(os.Args[3])
	case "fetch":
		text, err := fetch(os.Args[3], os.Args[4], append(os.Args[5:], "")[0])
		if fmt.Print(text); err != nil {
			fmt.Print("no answer")
			os.Exit(1)
		}
		// Under the race detector, os.Exit(0) would sleep for a second.
		syscall.Exit(0)
	}
}

// fetch sends even a request for loopback to the proxy, which Go's own rule does not.
func fetch(method, address, body string) (string, error) {
	client := http.Client{}
	if proxy := os.Getenv("http_proxy"); proxy != "" {
		client.Transport = &http.Transport{Proxy: http.ProxyURL(must(url.Parse(proxy)))}
	}
	request := must(http.NewRequest(method, address, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+os.Getenv("SENT"))
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(text)), err
}

// bank keeps each entry that is posted to it.
func bank(port string) {
	if _, err := os.Stat(os.Getenv("NEEDS")); err != nil && os.Getenv("NEEDS") != "" {
		fmt.Println("the vault is missing")
		os.Exit(3)
	}
	var mu sync.Mutex
	entries := []any{}
	http.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("GET /entries", func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		must(0, json.NewEncoder(w).Encode(entries))
	})
	http.HandleFunc("POST /entries/", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		entries = append(entries, value.NewObject("id", fmt.Sprint("e", len(entries)+1), "text", string(must(io.ReadAll(r.Body)))))
		fmt.Fprintf(w, `{"entries": %d}`, len(entries))
	})
	http.HandleFunc("/link", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "http://%s/a http://127.0.0.1:%s/b", r.Host, port)
	})
	http.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, string(must(io.ReadAll(r.Body))), " from ", strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	})
	http.HandleFunc("/next", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, must(fetch("GET", os.Getenv("NEXT"), "")))
	})
	http.HandleFunc("/die", func(http.ResponseWriter, *http.Request) { os.Exit(9) })
	http.Handle("/files/", http.StripPrefix("/files", http.FileServer(http.Dir("."))))
	panic(http.ListenAndServe("127.0.0.1:"+port, nil))
}

// withBank begins a scenario whose world has the service bank, up to more services.
const withBank = onPuppet + `  observe: {entries: {url: "${services.bank.url}/entries"}}
  services:
    bank: {command: [PUPPET, bank, "${port}"], ready: /health}
`

// fetching returns a line for the shell that sends one request.
func fetching(method, address, body string) string {
	return fmt.Sprintf("'%s' puppet fetch %s '%s' '%s'", must(os.Executable()), method, address, body)
}
