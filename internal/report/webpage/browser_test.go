package webpage

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/testenv"
)

type chromium struct{ ctx context.Context }

// startBrowser starts a Chromium that can reach no host. As root, and only then,
// chromedp turns its sandbox off.
func startBrowser(t testing.TB) chromium {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Chromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return chromium{ctx}
}

// A tab shows one report.
type tab struct {
	testing.TB
	ctx context.Context
	url string

	mutex      sync.Mutex
	complaints []string
}

// newTab fails the test if the page asks for anything, throws, or breaks its own policy.
func (c chromium) newTab(t testing.TB, r *view.Report) *tab {
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, mustRender(t, r), 0o666); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := chromedp.NewContext(c.ctx)
	t.Cleanup(cancel)
	b := &tab{TB: t, ctx: ctx, url: "file://" + file}
	b.must(chromedp.Listen(ctx, b.hear))
	t.Cleanup(func() {
		if complaints := b.takeComplaints(); len(complaints) > 0 {
			t.Errorf("the browser says: %q", complaints)
		}
	})
	b.do(chromedp.EmulateViewport(1300, 900))
	return b
}

func (b *tab) hear(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != b.url {
			b.complaints = append(b.complaints, "request for "+e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, e.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, e.Entry.Text)
	}
}

func (b *tab) takeComplaints() (taken []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	taken, b.complaints = b.complaints, nil
	return taken
}

func (b *tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b *tab) load(fragment string) *tab {
	b.Helper()
	b.do(chromedp.Navigate(b.url + fragment))
	return b
}

// press sends each key with its text, as a keyboard does. chromedp.KeyEvent sends
// the text apart, and so types it even if the page has taken the key.
func (b *tab) press(keys string) {
	for _, r := range keys {
		key := kb.Keys[r]
		b.send(input.DispatchKeyEventParams{Type: "keyDown", Key: key.Key, Text: key.Text, WindowsVirtualKeyCode: key.Windows})
		b.send(input.DispatchKeyEventParams{Type: "keyUp", Key: key.Key, WindowsVirtualKeyCode: key.Windows})
	}
}

func (b *tab) paste() {
	b.send(input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
}

func (b *tab) send(event input.DispatchKeyEventParams) {
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
	b.must(err)
}

func (b *tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.must(err)
}

func (b *tab) forbidScripts() {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.must(err)
}

// eval returns the value of a JavaScript expression, as a string.
func (b *tab) eval(expression string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	b.must(err)
	return text
}

// visible lists a property of each element that matches selector and is displayed.
func (b *tab) visible(selector, property string) []string {
	b.Helper()
	list, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](
		"[...document.querySelectorAll(`"+selector+"`)].filter(e => e.checkVisibility()).map(e => String(e."+property+"))"))
	b.must(err)
	return list
}

func (b *tab) expect(selector, property string, want ...string) {
	b.Helper()
	if got := b.visible(selector, property); !slices.Equal(got, want) {
		b.Errorf("%s of %s: got %q, want %q", property, selector, got, want)
	}
}

// expectFindings takes the ids of those listed, with a + after each that is open.
func (b *tab) expectFindings(ids string) {
	b.Helper()
	b.expect(".finding", `id + (e.open ? "+" : "")`, strings.Fields(ids)...)
}
