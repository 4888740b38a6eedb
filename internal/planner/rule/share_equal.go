package rule

// ShareEqual computes once what several queries need.
//
//	before: sum(x) and topk(3, sum(x)) each compute sum(x)
//	after:  both read one node
//
// With it off, a node belongs to the query that asked for it.
var ShareEqual = &Rule{
	Name: "share-equal",
	Kind: sharing,
	Does: "Computes an expression once, however many queries hold it.",
}

// nobody owns a cover of several queries' nodes.
const nobody = -1

// Owner returns the View.Owner of nodes that the numbered query asks for.
func Owner(off Set, query int) int {
	if off.Has(ShareEqual) {
		return query + 1
	}
	return 0
}
