package rule

// IngestPanes summarizes data as it arrives.
//
//	before: each evaluation scans its whole window
//	after:  each row is added to a pane once, and an evaluation merges panes
var IngestPanes = &Rule{
	Name: "ingest-panes",
	Kind: implementation,
	Does: "Maintains a chain of time panes at ingestion.",
}
