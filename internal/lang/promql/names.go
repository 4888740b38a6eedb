package promql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/parse"
)

func (q *query) Reads() []lang.Read { return reads(q.tree, nil, false) }

// reads takes it that a selector has the labels that the operators around it
// name, unless one of them made the label.
func reads(node parser.Node, around []string, counter bool) (found []lang.Read) {
	switch n := node.(type) {
	case *parser.VectorSelector:
		if source := sourceOf(n); source != "" {
			return []lang.Read{readOf(source, n, around, counter)}
		}
	case *parser.AggregateExpr:
		if around = slices.Clip(around); !n.Without {
			around = nil
		}
		around = append(around, n.Grouping...)
	case *parser.BinaryExpr:
		if n.VectorMatching != nil {
			around = slices.Concat(around, n.VectorMatching.MatchingLabels)
		}
	case *parser.Call:
		counter = slices.Contains([]string{"rate", "irate", "increase", "resets"}, n.Func.Name)
		if named := labelArgs(n); n.Func.Name == "label_replace" || n.Func.Name == "label_join" {
			around = slices.DeleteFunc(slices.Clone(around), func(label string) bool { return label == named[0].Val })
			for _, from := range named[1:] {
				around = append(around, from.Val)
			}
		}
	}
	for child := range parser.ChildrenIter(node) {
		found = append(found, reads(child, around, counter)...)
	}
	return found
}

func readOf(source string, selector *parser.VectorSelector, around []string, counter bool) lang.Read {
	suffix := source[strings.LastIndex(source, "_")+1:]
	read := lang.Read{Source: source, Counter: counter || slices.Contains([]string{"total", "count", "sum", "bucket"}, suffix)}
	for _, m := range selector.LabelMatchers {
		if m.Name != nameLabel {
			read.Labels = append(read.Labels, lang.Mention{Label: m.Name, Values: listed(m)})
		}
	}
	if suffix == "bucket" {
		read.Labels = append(read.Labels, lang.Mention{Label: "le"})
	}
	for _, label := range around {
		if label != nameLabel && label != "" {
			read.Labels = append(read.Labels, lang.Mention{Label: label})
		}
	}
	return read
}

// labelArgs returns the arguments of a call that are names of labels.
func labelArgs(call *parser.Call) (names []*parser.StringLiteral) {
	for i, arg := range call.Args {
		name, isString := parse.Unparen(arg).(*parser.StringLiteral)
		isText := call.Func.Name == "label_replace" && i%2 == 0 || call.Func.Name == "label_join" && i == 2
		if isString && !isText {
			names = append(names, name)
		}
	}
	return names
}

func (q *query) Rename(to lang.Renaming) (string, bool) {
	tree, _ := parse.PromQL(q.text) // a copy to change
	ok := true
	rename := func(label *string) {
		*label = cmp.Or(to.Labels[*label], *label)
	}
	renameAll := func(labels []string) {
		for i := range labels {
			rename(&labels[i])
		}
	}
	visit(tree, func(node parser.Node) {
		switch n := node.(type) {
		case *parser.VectorSelector:
			ok = renameSelector(n, to) && ok
		case *parser.AggregateExpr:
			renameAll(n.Grouping)
			if label, isString := parse.Unparen(n.Param).(*parser.StringLiteral); isString {
				rename(&label.Val)
			}
		case *parser.BinaryExpr:
			if n.VectorMatching != nil {
				renameAll(n.VectorMatching.MatchingLabels)
				renameAll(n.VectorMatching.Include)
			}
		case *parser.Call:
			ok = ok && n.Func.Name != "info" // it reads target_info, job and instance
			for _, label := range labelArgs(n) {
				ok = ok && label.Val != nameLabel // a metric's name would become data
				rename(&label.Val)
			}
		}
	})
	return printed(tree), ok
}

func renameSelector(selector *parser.VectorSelector, to lang.Renaming) bool {
	source := sourceOf(selector)
	renamed := cmp.Or(to.Sources[source], source)
	if selector.Name != "" {
		selector.Name = renamed
	}
	for _, m := range selector.LabelMatchers {
		if m.Name == nameLabel {
			m.Value = renamed
		} else {
			m.Name = cmp.Or(to.Labels[m.Name], m.Name)
		}
	}
	return source != ""
}
