package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/proctor/proctor/test/testenv"
)

// patience is how long a state may take to come. Only a failing test waits that long.
const patience = 90 * time.Second

// All tests share one browser, which the first to need it starts.
var shared struct {
	once sync.Once
	ctx  context.Context
	err  error
	stop func()
}

// scratch is the browser's home, and holds the shared site.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "proctor-web"); err != nil {
		panic(err)
	}
	status := m.Run()
	if shared.stop != nil {
		shared.stop()
	}
	if stocked.stop != nil {
		if err := stocked.stop(); err != nil {
			fmt.Println(err)
			status = 1
		}
	}
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

func sharedBrowser(t testing.TB) context.Context {
	t.Helper()
	path := testenv.Chromium(t)
	shared.once.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
			chromedp.NoInheritEnv, chromedp.Env("HOME="+scratch, "PATH="+os.Getenv("PATH")),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, cancel := chromedp.NewContext(allocator)
		shared.ctx, shared.err = ctx, chromedp.Do(ctx)
		shared.stop = func() {
			cancel()
			release()
		}
	})
	if shared.err != nil {
		t.Fatalf("starting Chromium: %v", shared.err)
	}
	return shared.ctx
}

// A tab has cookies and storage of its own. Its test fails if the page throws,
// breaks its content security policy, or sends a request outside its origin.
type tab struct {
	t   testing.TB
	ctx context.Context

	mu         sync.Mutex
	requests   []string
	complaints []string
}

func newTab(t testing.TB, origin string) *tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(sharedBrowser(t), chromedp.WithNewBrowserContext())
	b := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		cancel()
		for _, complaint := range b.takeComplaints() {
			t.Errorf("the page complained: %s", complaint)
		}
		for _, url := range b.sent() {
			if !strings.HasPrefix(url, origin) && !strings.HasPrefix(url, "data:") {
				t.Errorf("a request left %s: %s", origin, url)
			}
		}
	})
	if err := chromedp.Listen(ctx, b.hear); err != nil {
		t.Fatal(err)
	}
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.resize(1440, 900)
	return b
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		details, _ := json.Marshal(e.ExceptionDetails)
		b.complaints = append(b.complaints, string(details))
	case *log.EventEntryAdded:
		if e.Entry.Source == "security" {
			b.complaints = append(b.complaints, e.Entry.Text)
		}
	}
}

func (b *tab) sent() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests)
}

func (b *tab) takeComplaints() (taken []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken, b.complaints = b.complaints, nil
	return taken
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	return act(b, func(ctx context.Context, _ *chromedp.Target) (R, error) { return chromedp.Call(ctx, command, params) })
}

func act[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// script makes an expression of a format, whose arguments become JavaScript values.
// In it, $ finds one element and $$ all.
func script(format string, args ...any) string {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i], _ = json.Marshal(arg)
	}
	return `(async ($, $$) => (` + fmt.Sprintf(format, values...) + `))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`
}

func eval[T any](b *tab, expression string, args ...any) T {
	b.t.Helper()
	return act(b, chromedp.Evaluate[T](script(expression, args...), chromedp.EvalAwaitPromise))
}

// until waits for a condition, which is tried at each frame and across page loads.
func (b *tab) until(condition string, args ...any) {
	b.t.Helper()
	holds := script(condition, args...)
	watch := `(async () => {
		for (let i = 0; i < 60; i++) {
			if (await ` + holds + `.catch(() => false)) return true;
			await new Promise(requestAnimationFrame);
		}
		return false;
	})()`
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for ctx.Err() == nil {
		if held, _ := chromedp.Run(ctx, chromedp.Evaluate[bool](watch, chromedp.EvalAwaitPromise)); held {
			return
		}
	}
	b.t.Fatalf("never came true: %s\n%s", holds, eval[string](b, `location.hash + "\n" + ($("dialog") ?? $("main") ?? document.body).innerText.slice(0, 3000)`))
}

// see waits for a visible element that holds all the texts.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	b.until(`$$(%s).some(e => e.checkVisibility({visibilityProperty: true}) && (%s ?? []).every(t => e.textContent.includes(t)))`, selector, texts)
}

func (b *tab) count(selector string, want int) {
	b.t.Helper()
	b.until(`$$(%s).length === %s`, selector, want)
}

func (b *tab) focused(selector string) {
	b.t.Helper()
	b.until(`document.activeElement.matches(%s)`, selector)
}

// drawn waits until the page has drawn a whole frame, with its scroll and resize handlers.
func (b *tab) drawn() {
	b.t.Helper()
	eval[chromedp.Void](b, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))`)
}

// click uses the mouse on the first element that holds the texts, once that is
// enabled, at rest and uncovered. The page may still move between the aim and the
// press, so a press that lands elsewhere is kept from the page and made again.
func (b *tab) click(selector string, texts ...string) {
	b.t.Helper()
	for range 10 {
		b.until(`(async e => {
			e.scrollIntoView({block: "nearest"});
			const middle = () => (r => [r.x + r.width / 2, r.y + r.height / 2])(e.getBoundingClientRect());
			const at = middle();
			window.aim = {e, at, hit: false, guard: new AbortController()};
			await new Promise(requestAnimationFrame);
			return String(at) === String(middle()) && e.contains(document.elementFromPoint(...at)) && !e.matches(":disabled, [aria-disabled=true]");
		})($$(%s).find(e => (%s ?? []).every(t => e.textContent.includes(t))))`, selector, texts)
		at := eval[[2]float64](b, `["mousedown", "mouseup", "click"].forEach(type => addEventListener(type, event => {
			if (!aim.e.contains(event.target)) {
				event.preventDefault();
				event.stopImmediatePropagation();
			} else if (type === "click") {
				aim.hit = true;
				aim.guard.abort();
			}
		}, {capture: true, signal: aim.guard.signal})), aim.at`)
		act(b, chromedp.MouseClickXY(at[0], at[1]))
		if eval[bool](b, `aim.guard.abort(), aim.hit`) {
			return
		}
	}
	b.t.Fatalf("%s %q moves away from every click", selector, texts)
}

func (b *tab) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	act(b, chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func (b *tab) write(text string) {
	b.t.Helper()
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

func (b *tab) resize(width, height int64) {
	b.t.Helper()
	act(b, chromedp.EmulateViewport(width, height))
}

func (b *tab) theme(name string) {
	b.t.Helper()
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: name}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
}

// visit goes to a route, and returns when the page has drawn something for it, so
// that no later wait is met by the route before.
func (b *tab) visit(route string) {
	b.t.Helper()
	eval[chromedp.Void](b, `new Promise(done => {
		const drawn = () => requestAnimationFrame(() => done());
		if (location.hash === %[1]s) return drawn();
		addEventListener("hashchange", drawn, {once: true});
		location.hash = %[1]s;
	})`, route)
}

func (b *tab) reload() {
	b.t.Helper()
	act(b, chromedp.Reload())
}

func (b *tab) chatIs(state string) {
	b.t.Helper()
	b.see(".shell[data-chat-state=" + state + "]")
}

func (b *tab) settled() {
	b.t.Helper()
	b.see(".shell[data-run-state=settled]")
}

// say sends a message, and does not wait for the answer.
func (b *tab) say(text string) {
	b.t.Helper()
	b.see("[data-composer=idle]")
	b.click("#message")
	b.write(text)
	// press would send the key's character apart, which the page could not prevent.
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r"})
	b.until(`$("#message").value === ""`)
}

// turn waits for a turn of a chat to settle with all the texts in it.
func (b *tab) turn(number int, texts ...string) {
	b.t.Helper()
	b.see(fmt.Sprintf("[data-chat-state=settled] main [data-turn='%d']:has(.turn-end)", number), texts...)
}
