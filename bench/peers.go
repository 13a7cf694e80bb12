//go:build linux

package main

import (
	"database/sql"
	_ "embed"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	_ "modernc.org/sqlite" // reads promptfoo's database
)

// The peers' names, as scripts/bench-peers takes them.
const inspectName, promptfooName = "inspect", "promptfoo"

func peers(s setup) map[string]contender {
	installed := map[string]contender{}
	if folder := s.Peers[inspectName]; folder != "" {
		installed[inspectName] = inspect(folder)
	}
	if folder := s.Peers[promptfooName]; folder != "" {
		installed[promptfooName] = promptfoo(folder)
	}
	return installed
}

var (
	//go:embed inspect/task.py
	inspectTask string
	//go:embed inspect/passed.py
	inspectPassed string
)

// inspect is the contender that runs Inspect AI. Its value is the folder of its Python environment.
type inspect string

func (inspect) name() string { return "Inspect" }

// environment has nothing to turn off: Inspect's telemetry needs a variable to turn it on.
func (inspect) environment() []string { return nil }

// command uses Inspect's generic Chat Completions provider, which needs no tokenizer. That provider
// reads its key from BENCH_API_KEY, because the middle part of the model's name is "bench".
func (i inspect) command(h home, j job, url string) ([]string, error) {
	words := []string{
		filepath.Join(string(i), "bin", "inspect"), "eval", "task.py", "--model", "openai-api/bench/bench", "--model-base-url", url,
		"--epochs", strconv.Itoa(j.trials), "--max-connections", strconv.Itoa(j.atOnce),
	}
	return words, errors.Join(h.write("task.py", inspectTask), h.write("transcript.json", encode(j.transcript)))
}

func (i inspect) passed(h home) (int, error) {
	text, err := h.output(filepath.Join(string(i), "bin", "python"), "-c", inspectPassed)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(text))
}

// promptfoo is the contender that runs promptfoo. Its value is the folder with its packages and its Node.js.
type promptfoo string

func (promptfoo) name() string { return "promptfoo" }

func (promptfoo) environment() []string {
	return []string{"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=1"}
}

// command turns the cache off, or a second run would ask the model nothing.
func (p promptfoo) command(h home, j job, url string) ([]string, error) {
	type object = map[string]any
	t := j.transcript
	config := object{
		"prompts":   []string{encode([]object{{"role": "system", "content": t.System}, {"role": "user", "content": t.User}})},
		"providers": []object{{"id": "openai:chat:bench", "config": object{"apiBaseUrl": url, "apiKeyEnvar": keyVariable}}},
		"tests":     []object{{"assert": []object{{"type": "contains", "value": t.Target}}}},
	}
	words := []string{
		filepath.Join(string(p), "node", "bin", "node"), filepath.Join(string(p), "node_modules", ".bin", "promptfoo"), "eval", "--config", "config.json",
		"--repeat", strconv.Itoa(j.trials), "--max-concurrency", strconv.Itoa(j.atOnce), "--no-cache",
	}
	return words, h.write("config.json", encode(config))
}

func (promptfoo) passed(h home) (n int, err error) {
	db, err := sql.Open("sqlite", filepath.Join(h.dir, ".promptfoo", "promptfoo.db"))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRowContext(h.ctx, `SELECT count(*) FROM eval_results WHERE success`).Scan(&n)
	return n, err
}
