package rule

// KeptPanes remembers panes between evaluations. It needs both raw data and
// retained results.
//
//	before: each evaluation scans its whole window
//	after:  it scans the newest pane, and merges that with those it kept
var KeptPanes = &Rule{
	Name: "kept-panes",
	Kind: implementation,
	Does: "Keeps the panes that earlier evaluations computed from raw data.",
}
