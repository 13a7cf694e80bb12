package viewer

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/internal/viewer/view"
	"github.com/proctor/proctor/record"
)

// ExportSize is the size at which an exported file stops including passing trials. There is a limit
// because a browser reads the whole file before it shows anything.
const ExportSize = 64 << 20

// Export writes the page and one run as a single HTML file. It includes the record of every trial
// that did not pass, and those of passing trials until the file reaches size bytes. Trials whose
// records are left out still appear in the grid and the statistics.
func Export(ctx context.Context, w io.Writer, page fs.FS, db *store.Store, id string, size int) error {
	head, tail, err := inline(page)
	if err != nil {
		return err
	}
	going, err := db.Busy(ctx, id)
	if err != nil {
		return err
	}
	stored, err := db.Run(ctx, id)
	if err != nil {
		return err
	}
	run, at := view.NewRun(stored, going), "/api/runs/"+escape(stored.ID)
	f := &exportFile{out: bufio.NewWriter(w), run: run}
	f.write(head)
	for _, show := range view.Shows {
		for i, grid := range run.Grids(show) {
			f.add(fmt.Sprintf("%s/grid?page=%d&show=%s", at, i, show), grid)
		}
	}
	summary := run.Summary(terminal.Commands{})
	if leftOut := f.addTrials(ctx, db, slices.Concat(stored.Trials, stored.Sweep), size); leftOut > 0 {
		summary.Facts = append(summary.Facts, api.Fact{Label: "Not in this file", Value: view.Text("the records of " + phrase.Count(leftOut, "passing trial"))})
	}
	f.add(at, summary)
	f.add("/api/runs?page=0", api.Runs{Paging: api.Paging{Pages: 1, Total: 1}, Runs: []api.RunHead{summary.RunHead}})
	f.add("/api/session", api.Session{Exported: stored.ID})
	f.write(tail)
	if f.err != nil {
		return f.err
	}
	return f.out.Flush()
}

func (f *exportFile) addTrials(ctx context.Context, db *store.Store, trials []record.Summary, size int) (leftOut int) {
	for _, passing := range []bool{false, true} {
		for _, t := range trials {
			switch {
			case f.err != nil || passing != (terminal.CountsAs(t) == record.Pass):
			case passing && f.size >= size:
				leftOut++
			default:
				f.addTrial(db.Trial(ctx, t.ID))
			}
		}
	}
	return leftOut
}

// An exportFile keeps its first error, and then writes no more.
type exportFile struct {
	out  *bufio.Writer
	run  *view.Run
	size int
	err  error
}

func (f *exportFile) write(text string) {
	f.size += len(text)
	if f.err == nil {
		_, f.err = f.out.WriteString(text)
	}
}

// add writes one API response as a script element. The content cannot close the element, since
// encode escapes every <.
func (f *exportFile) add(path string, answer any) {
	var body strings.Builder
	text, err := encode(answer)
	_, _ = inert.JSON(&body).Write(text) // a Builder takes all
	f.err = errors.Join(f.err, err)
	f.write(`<script type="application/json" data-path="` + html.EscapeString(path) + `">` + body.String() + "</script>\n")
}

func (f *exportFile) addTrial(rec *record.Trial, err error) {
	f.err = err
	if err != nil {
		return
	}
	t, items := view.Trial(rec)
	f.run.Locate(&t)
	at := "/api/trials/" + escape(rec.ID)
	f.add(at, t)
	for page, pages := 0, 1; page < pages; page++ {
		part := itemsPage(items, page)
		f.add(fmt.Sprintf("%s/items?page=%d", at, page), part)
		pages = part.Pages
	}
}

// escape is JavaScript's encodeURIComponent.
func escape(id string) string {
	return strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(url.QueryEscape(id))
}

var (
	// index splits index.html at its style sheet and at its script.
	index = regexp.MustCompile(`(?s)^(.*)<link rel="stylesheet" href="app\.css">(.*)<script src="app\.js"></script>(.*)$`)
	// breakout matches text that would close an inline element or change how it is parsed.
	breakout = regexp.MustCompile(`(?i)</script|</style|<!--`)
)

// inline returns the page with its style sheet and script inlined. The data goes between head and
// tail. The page's content security policy allows only that style sheet and that script.
func inline(page fs.FS) (head, tail string, err error) {
	files := map[string]string{}
	for name := range assetTypes {
		content, err := fs.ReadFile(page, "dist/"+name)
		if err != nil {
			return "", "", err
		}
		// A browser hashes the text as it has parsed it.
		files[name] = strings.ReplaceAll(string(content), "\r\n", "\n")
	}
	parts, style, script := index.FindStringSubmatch(files["index.html"]), files["app.css"], files["app.js"]
	if parts == nil || breakout.MatchString(style+script) {
		return "", "", errors.New("this build's page cannot be put into one file")
	}
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy := basePolicy + "; img-src data:; style-src " + hash(style) + "; script-src " + hash(script)
	head = parts[1] + `<meta http-equiv="Content-Security-Policy" content="` + policy + "\">\n<style>" + style + "</style>" + parts[2]
	return head, "<script>" + script + "</script>" + parts[3], nil
}
