// Package webpage writes a report as one HTML file that needs nothing else.
package webpage

import (
	"bytes"
	"html/template"

	"github.com/planfuzz/planfuzz/internal/report/view"
)

const source = `<!doctype html><meta charset="utf-8"><title>planfuzz</title>
<ol>{{range .Findings}}<li><a href="{{.Draft}}">{{.Title}}</a>{{range .Story}}<p>{{.}}</p>{{end}}</li>{{end}}</ol>
`

// Render returns report.html.
func Render(r *view.Report) ([]byte, error) {
	var b bytes.Buffer
	err := template.Must(template.New("page").Parse(source)).Execute(&b, r)
	return b.Bytes(), err
}
