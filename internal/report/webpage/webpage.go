// Package webpage writes a report as one HTML file that needs nothing else.
//
// All of the page is rendered here, the drawings too. The script only filters,
// opens and copies. The body of each finding is in a <noscript>: a browser that
// runs scripts skips over it as text until the finding is opened, which keeps a
// long report quick, and one that does not still shows it.
package webpage

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

var (
	//go:embed *.html
	sources embed.FS
	//go:embed page.css
	style template.CSS
	//go:embed page.js
	script template.JS
)

// templates are parsed late, because the built-in planner is this program too.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"line": render.Line, "lines": render.Lines, "cost": render.Cost,
		"join": strings.Join, "href": href, "next": func(i int) int { return i + 1 },
		"count": count, "whole": whole, "short": short, "times": times, "duration": duration,
		"command": func(words []string) string { return render.Command(words...) },
		"code":    func() view.Style { return view.Code },
		"strong":  func() view.Style { return view.Strong },
	}).ParseFS(sources, "*.html"))
})

type page struct {
	*view.Report
	Policy   string
	Style    template.CSS
	Script   template.JS
	Headline headline
	Entries  []entry
	Filters  filters
	Verdicts []verdictRow
	Untested []view.Relation
	Plots    *plots
}

// Render returns report.html.
func Render(r *view.Report) ([]byte, error) {
	p := page{Report: r, Policy: policy(), Style: style, Script: script, Entries: entries(r), Plots: newPlots(r)}
	p.Headline, p.Filters = newHeadline(r, p.Entries), newFilters(p.Entries)
	p.Verdicts, p.Untested = verdictRows(r)
	var b bytes.Buffer
	err := templates().Execute(&b, p)
	return b.Bytes(), err
}

// policy lets the page load nothing, and run nothing but its own script. The
// empty icon keeps a browser from asking the server for one.
func policy() string {
	return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'",
		hash(string(style)), hash(string(script)))
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// href links to a file beside the page, whatever its name holds.
func href(path string) string { return "./" + (&url.URL{Path: path}).EscapedPath() }
