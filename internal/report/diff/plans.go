package diff

import (
	"encoding/binary"
	"math"
	"regexp"
	"slices"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Mark is how a node differs from the other plan.
type Mark uint8

// The marks.
const (
	// Unique nodes have no twin: no node with the same operator and detail, figures
	// aside, is left for them in the other plan.
	Unique Mark = iota
	// Rewired nodes read other nodes than their twins do, though both plans have them.
	Rewired
	// Resized nodes have other figures in their detail, such as an estimate of rows.
	Resized
	// Repriced nodes differ from their twins in cost alone.
	Repriced
	Same
)

func (m Mark) String() string {
	return [...]string{"unique", "rewired", "resized", "repriced", "same"}[m]
}

// A Node is what the other plan has in place of one node.
type Node struct {
	Mark Mark
	// Twin indexes the other plan's nodes, unless the mark is Unique.
	Twin int
}

// Plans returns a Node for each node of a, and for each of b. The plans may be any
// planner's, so their indexes are not trusted, and they may have cycles.
func Plans(a, b *pb.Plan) (inA, inB []Node) {
	inA, inB = make([]Node, len(a.GetNodes())), make([]Node, len(b.GetNodes()))
	shapes := numbering{}
	shapesA, shapesB := shapes.of(a), shapes.of(b)
	// Of several nodes that look alike, those that also read alike pair up first.
	for depth := len(shapesA) - 1; depth >= 0; depth-- {
		pair(shapesA[depth], shapesB[depth], inA, inB)
	}
	for i, node := range inA {
		if j := node.Twin; node.Mark != Unique {
			inA[i].Mark = compareTwins(a.Nodes[i], b.Nodes[j], inA, inB)
			inB[j].Mark = inA[i].Mark
		}
	}
	return inA, inB
}

// depths is how many shapes a node has. The last looks far enough down to tell
// nodes apart, and stopping there makes cycles harmless.
const depths = 6

// figure matches a number, but not the end of a name such as t2.
var figure = regexp.MustCompile(`\b\d+(\.\d+)?`)

// A numbering gives equal shapes equal numbers.
type numbering map[string]int

func (n numbering) number(shape string) int {
	if _, seen := n[shape]; !seen {
		n[shape] = len(n)
	}
	return n[shape]
}

// of returns ever closer descriptions of each node: without its figures, with them,
// and then with one more level of its inputs each time.
func (n numbering) of(plan *pb.Plan) (shapes [depths][]int) {
	for _, node := range plan.GetNodes() {
		for depth, detail := range []string{figure.ReplaceAllLiteralString(node.GetDetail(), "0"), node.GetDetail()} {
			shapes[depth] = append(shapes[depth], n.number(node.GetOperator()+"\x00"+detail))
		}
	}
	for depth := 2; depth < depths; depth++ {
		for i, node := range plan.GetNodes() {
			shape := binary.AppendUvarint(nil, uint64(shapes[1][i]))
			for _, input := range inputs(node, len(plan.Nodes)) {
				shape = binary.AppendUvarint(shape, uint64(shapes[depth-1][input]))
			}
			shapes[depth] = append(shapes[depth], n.number(string(shape)))
		}
	}
	return shapes
}

func inputs(node *pb.PlanNode, nodes int) (valid []int) {
	for _, input := range node.GetInputs() {
		if int(input) < nodes {
			valid = append(valid, int(input))
		}
	}
	return valid
}

// pair makes twins of the nodes that have equal shapes and no twin yet.
func pair(shapesA, shapesB []int, inA, inB []Node) {
	free := map[int][]int{}
	for j, shape := range shapesB {
		if inB[j].Mark == Unique {
			free[shape] = append(free[shape], j)
		}
	}
	for i, shape := range shapesA {
		if js := free[shape]; inA[i].Mark == Unique && len(js) > 0 {
			inA[i], inB[js[0]], free[shape] = Node{Same, js[0]}, Node{Same, i}, js[1:]
		}
	}
}

// rounding is the share by which two costs may differ and still be spelled alike.
const rounding = 1e-6

func compareTwins(a, b *pb.PlanNode, inA, inB []Node) Mark {
	inputsA, inputsB := inputs(a, len(inA)), inputs(b, len(inB))
	// A unique input is marked itself, which says enough.
	explained := slices.ContainsFunc(inputsA, func(i int) bool { return inA[i].Mark == Unique }) ||
		slices.ContainsFunc(inputsB, func(j int) bool { return inB[j].Mark == Unique })
	switch {
	case !explained && !slices.EqualFunc(inputsA, inputsB, func(i, j int) bool { return inA[i].Twin == j }):
		return Rewired
	case a.GetDetail() != b.GetDetail():
		return Resized
	case math.Abs(a.GetCost()-b.GetCost()) > rounding*min(math.Abs(a.GetCost()), math.Abs(b.GetCost())):
		return Repriced
	default:
		return Same
	}
}
