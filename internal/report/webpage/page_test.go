package webpage

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/planfuzz/planfuzz/internal/report/viewtest"
)

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(*testing.T, chromium){
		"reading by keyboard": reading, "filtering": filtering, "links": links, "copying": copying, "plans": drawnPlans,
		"themes": themes, "a narrow window": narrow, "without scripts": withoutScripts,
		"outside text": outsideText, "the policy": thePolicy,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func reading(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(3, 4)).load("")
	b.expect(".body", "id")
	b.press("jj" + kb.Enter)
	b.expectFindings("f0 f1+ f2")
	b.expect("mark", "textContent", ", job")
	b.expect(".links a", `getAttribute("href")`, "#f1", "./findings/f1.md", "./findings/f1.json")
	b.press("jj")
	b.expectFindings("f0 f1 f2+")
	b.press(kb.Enter + "kk")
	b.expectFindings("f0 f1 f2")
	b.expect(":focus", "parentElement.id", "f0")
	b.press("?")
	b.expect("#keys", "id", "keys")
	b.press(kb.Escape)
	b.expect("#keys", "id")
}

func filtering(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(6, 4)).load("")
	b.press("/ROLL metric_4" + kb.Enter) // an operator of a plan, and a query
	b.expectFindings("f4+")
	b.press(kb.Enter + "/jk")
	b.expectFindings("")
	b.expect("#none", "id", "none")
	b.press(kb.Escape)
	b.click(`.chip:has([value=known])`)
	b.expectFindings("f2 f5")
	b.click(`[data-filter=odd]`)
	b.expectFindings("f1 f3 f5")
	b.expect("#shown", "textContent", "3 of 6 match")
}

func links(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(80, 2)).load("#f40")
	b.expect(".finding[open]", "id", "f40")
	b.expect("#f79", "id")
	b.click("#more")
	b.expect("#f79", "id", "f79")
	b.press("/metric_7")
	b.click(".first a")
	b.expect(".finding[open]", "id", "f0", "f40")
}

// copying reads the clipboard as a user would: by pasting.
func copying(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(2, 2)).load("")
	for key, want := range map[string]string{"c": "fuzzer replay 'my findings/f0.json'", "2": "planner-oracle plan f0"} {
		b.press(key + "/")
		b.paste()
		b.expect("#search", "value", want)
		b.press(kb.Escape)
	}
}

func drawnPlans(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(1, 100)).load("#f0")
	if nodes := b.visible(".node", "id"); len(nodes) != 200 {
		t.Errorf("%d nodes are drawn", len(nodes))
	}
	b.expect(".bad .unique .operator", "textContent", "scan again")
	b.expect(".good .unique .operator", "textContent", "roll up")
	if b.eval(`[...document.querySelectorAll(".node")].some(n => n.getBBox().width > n.querySelector("rect").getBBox().width + 1)`) != "false" {
		t.Error("text spills out of a node")
	}
	b.press("n")
	b.expect(".plans :checked", "value", "full")
	b.expect(".lit", `contains(document.elementFromPoint(e.getBoundingClientRect().x + 50, e.getBoundingClientRect().y + 30))`, "true")
	b.press("v")
	b.expect(".graph, .tree", "className", "tree", "tree")
}

func themes(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(0, 1)).load("")
	background := func() string { return b.eval("getComputedStyle(document.body).backgroundColor") }
	b.prefer("light")
	light := background()
	b.prefer("dark")
	dark := background()
	if b.press("t"); light == dark || background() != light {
		t.Errorf("light is %s, dark is %s, and dark switched is %s", light, dark, background())
	}
}

func narrow(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Saying(strings.Repeat("long", 50))).load("")
	b.do(chromedp.EmulateViewport(360, 700))
	b.press("j" + kb.Enter)
	b.expect("html, .list", "scrollWidth <= e.clientWidth", "true", "true")
}

func withoutScripts(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(2, 3))
	b.forbidScripts()
	b.load("").click("#f1 > summary")
	b.expect(".unique .operator", "textContent", "scan again", "roll up")
	b.expect("search, .copy", "id")
}

// outsideText expects the same elements and attributes as harmless text gives.
func outsideText(t *testing.T, browser chromium) {
	const skeleton = `[...document.querySelectorAll("*:not(text)")].map(e => e.tagName + " " + e.getAttributeNames()).join("\n")`
	open := func(text string) *tab {
		b := browser.newTab(t, viewtest.Saying(text)).load("")
		b.press("j" + kb.Enter)
		return b
	}
	want, b := open("harmless").eval(skeleton), open(viewtest.Hostile)
	if got := b.eval(skeleton); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	for _, selector := range []string{".title", ".workload pre", ".output", ".reason", ".caveat code"} {
		if texts := b.visible(selector, "textContent"); !slices.ContainsFunc(texts, spelled) {
			t.Errorf("%s: got %q", selector, texts)
		}
	}
	if text := b.eval(`document.querySelector(".node title").textContent`); !spelled(text) {
		t.Errorf("a node's tooltip: got %q", text)
	}
	b.expect(".links a", `href.startsWith(new URL(".", location).href)`, "true", "true", "true", "true")
}

func spelled(text string) bool {
	return strings.Contains(text, "<script>") && strings.Contains(text, viewtest.Spelled)
}

// thePolicy shows that markup which did get in could neither run nor load a file.
func thePolicy(t *testing.T, browser chromium) {
	b := browser.newTab(t, viewtest.Campaign(0, 1)).load("")
	got := b.eval(`new Promise(done => {
		const broken = new Set();
		addEventListener("securitypolicyviolation", e => broken.add(e.effectiveDirective).size === 2 && done([...broken].sort()));
		setTimeout(done, 30000, "not refused");
		document.body.insertAdjacentHTML("beforeend", "<img src=beside.png onerror='document.title=1'>");
	})`)
	if complaints := b.takeComplaints(); got != "img-src,script-src-attr" || len(complaints) == 0 {
		t.Errorf("got %s and %q", got, complaints)
	}
}

// BenchmarkBrowser times each step up to the frame that shows its result.
func BenchmarkBrowser(b *testing.B) {
	const painted = `new Promise(done => requestAnimationFrame(() => setTimeout(done)))`
	browser := startBrowser(b)
	for _, size := range sizes {
		b.Run(size.String(), func(b *testing.B) {
			page, spent := browser.newTab(b, viewtest.Campaign(size.findings, size.nodes)), map[string]time.Duration{}
			step := func(name string, do func()) {
				start := time.Now()
				do()
				page.eval(painted)
				spent[name] += time.Since(start)
			}
			for b.Loop() {
				step("load", func() { page.load("") })
				step("show-all", func() { page.eval(`document.querySelector("#more").click()`) })
				step("open", func() { page.press(kb.Enter) })
				step("search", func() { page.press("/7") })
			}
			for name, total := range spent {
				b.ReportMetric(total.Seconds()*1000/float64(b.N), name+"-ms")
			}
		})
	}
}
