package fuzzer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/workload"
)

type convertCommand struct {
	Paths    []string `arg:"" name:"path" sep:"none" help:"Workloads, rule files, dashboards, query logs, .promql or .sql files, or folders of them."`
	Format   string   `enum:"json,asap" default:"json" help:"json for the native format, or asap."`
	Language language `placeholder:"promql|sql" help:"Keep only the queries in this language."`
	workload.Flags
}

func (c *convertCommand) Run(env cli.Env) error {
	given, err := c.Given()
	if err != nil {
		return err
	}
	input, err := workload.Read(c.Paths, given)
	if err != nil {
		return err
	}
	w, conflicts := input.Merged()
	remarks := input.Remarks()
	for _, conflict := range conflicts {
		remarks = append(remarks, conflict+"; the first counts")
	}
	text, lost, err := c.write(w)
	if err != nil {
		return err
	}
	for _, line := range append(slices.Concat(remarks, lost), input.Account()) {
		env.Warn(line)
	}
	if _, err := env.Stdout.Write(text); err != nil {
		return cli.Failed.Because(err)
	}
	return nil
}

func (c *convertCommand) write(w workload.Parsed) (text []byte, lost []string, err error) {
	if w, lost, err = c.inLanguage(w); err != nil {
		return nil, nil, err
	}
	if c.Format == "json" {
		text, err = workload.Marshal(workload.Sorted(w.Workload))
		return text, lost, err
	}
	asap, err := workload.MarshalASAP(w.Workload)
	if err != nil {
		return nil, nil, err
	}
	text, err = asap.File()
	return text, append(lost, asap.Lost...), err
}

// inLanguage keeps the queries that --language and the format allow.
func (c *convertCommand) inLanguage(w workload.Parsed) (kept workload.Parsed, lost []string, err error) {
	queries := map[language][]int{}
	for i, q := range w.Queries {
		queries[language(q.GetLanguage())] = append(queries[language(q.GetLanguage())], i)
	}
	keep := c.Language
	if c.Format == "asap" && keep == anyLanguage && len(queries) > 1 {
		keep = slices.MaxFunc(slices.Sorted(maps.Keys(queries)), func(a, b language) int { return len(queries[a]) - len(queries[b]) })
		lost = append(lost, fmt.Sprintf("ASAP JSON cannot hold two languages: only the %d queries in %s are written; choose with --language", len(queries[keep]), keep))
	}
	if keep != anyLanguage && queries[keep] == nil {
		return w, nil, fmt.Errorf("--language: no usable query is in %s", keep)
	} else if keep != anyLanguage && len(queries) > 1 {
		w = w.Only(queries[keep]...)
	}
	return w, lost, nil
}
