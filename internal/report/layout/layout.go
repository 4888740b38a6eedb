// Package layout places the boxes of a directed graph in rows, each box above
// those that it reads, after Sugiyama: break the cycles, rank the boxes, order
// each row, and then space it.
package layout

import (
	"cmp"
	"math"
	"slices"
)

// A Box is a node of the graph.
type Box struct {
	Width, Height int
	// Inputs index the boxes. They are not trusted.
	Inputs []int
}

// A Point is a place in a drawing. Y grows downwards.
type Point struct{ X, Y int }

// An Edge runs from the bottom of a box to the top of one that it reads.
type Edge struct {
	From, To int
	// Route is the points that it passes. No stretch between two crosses a box.
	Route []Point
}

// A Drawing is a graph laid out.
type Drawing struct {
	Width, Height int
	// Corners holds the top left corner of each box.
	Corners []Point
	Edges   []Edge
	// Dropped counts the inputs that name no box or that close a cycle.
	Dropped int
}

const (
	rowGap    = 30
	columnGap = 16
	// leastRoom is the width that any drawing may use. Past it, a drawing is no
	// wider than its widest row, so that it need not be shown any smaller.
	leastRoom = 620
	// sweeps is how often the rows are visited. More changes little.
	sweeps = 4
)

// A slot is a box, or the place where edges to one box pass through a row.
type slot struct {
	width, height int
	row           int
	// x is the slot's rank in its row, and later its centre.
	x            float64
	above, below []*slot
}

type graph struct {
	boxes []*slot
	// inputs are each box's, without repeats and without those that were dropped.
	inputs  [][]int
	dropped int
	rows    [][]*slot
	// lanes holds, for each box, the slots straight above it. All its long edges
	// share them, so that a much-read box costs no more room than any other.
	lanes [][]*slot
}

// Of lays out boxes. Those that nothing reads are in the top row, in their order.
func Of(boxes []Box) Drawing {
	g := &graph{inputs: make([][]int, len(boxes)), lanes: make([][]*slot, len(boxes))}
	for _, box := range boxes {
		g.boxes = append(g.boxes, &slot{width: box.Width, height: box.Height})
	}
	g.rank(g.breakCycles(boxes))
	g.link()
	g.order()
	g.space()
	return g.draw()
}

// breakCycles fills in g.inputs, and lists the boxes with each after its inputs.
func (g *graph) breakCycles(boxes []Box) (sorted []int) {
	entered, left := make([]bool, len(boxes)), make([]bool, len(boxes))
	var visit func(int)
	visit = func(i int) {
		if entered[i] {
			return
		}
		entered[i] = true
		for _, input := range boxes[i].Inputs {
			switch {
			case input < 0 || input >= len(boxes) || entered[input] && !left[input]:
				g.dropped++
			case !slices.Contains(g.inputs[i], input):
				g.inputs[i] = append(g.inputs[i], input)
				visit(input)
			}
		}
		left[i], sorted = true, append(sorted, i)
	}
	for i := range boxes {
		visit(i)
	}
	return sorted
}

// rank puts each box just below the lowest of its readers.
func (g *graph) rank(sorted []int) {
	for _, i := range slices.Backward(sorted) {
		for _, input := range g.inputs[i] {
			g.boxes[input].row = max(g.boxes[input].row, g.boxes[i].row+1)
		}
	}
}

// link joins the slots, so that every link is between neighbouring rows.
func (g *graph) link() {
	for i, box := range g.boxes {
		for _, input := range g.inputs[i] {
			join(box, g.lane(input, box.row+1))
		}
	}
}

func join(upper, lower *slot) {
	upper.below, lower.above = append(upper.below, lower), append(lower.above, upper)
}

// lane returns the slot in a row that leads down to a box.
func (g *graph) lane(box, row int) *slot {
	if g.lanes[box] == nil {
		g.lanes[box] = []*slot{g.boxes[box]}
	}
	for top := g.lanes[box][len(g.lanes[box])-1]; top.row > row; top = top.above[len(top.above)-1] {
		pass := &slot{row: top.row - 1}
		join(pass, top)
		g.lanes[box] = append(g.lanes[box], pass)
	}
	return g.lanes[box][g.boxes[box].row-row]
}

// order fills the rows depth first, which keeps a join's inputs in their order
// and draws a tree without crossings. It then moves shared slots between their readers.
func (g *graph) order() {
	placed := map[*slot]bool{}
	var place func(*slot)
	place = func(s *slot) {
		if placed[s] {
			return
		}
		if placed[s] = true; s.row == len(g.rows) {
			g.rows = append(g.rows, nil)
		}
		s.x, g.rows[s.row] = float64(len(g.rows[s.row])), append(g.rows[s.row], s)
		for _, lower := range s.below {
			place(lower)
		}
	}
	for _, box := range g.boxes {
		if box.row == 0 {
			place(box)
		}
	}
	for _, row := range g.rows {
		for _, s := range row {
			s.x = s.mean(s.above)
		}
		slices.SortStableFunc(row, func(a, b *slot) int { return cmp.Compare(a.x, b.x) })
		for i, s := range row {
			s.x = float64(i)
		}
	}
}

// mean is where neighbours would have s be.
func (s *slot) mean(neighbours []*slot) float64 {
	if len(neighbours) == 0 {
		return s.x
	}
	sum := 0.0
	for _, n := range neighbours {
		sum += n.x
	}
	return sum / float64(len(neighbours))
}

// space ends on the way up, so that a box is centred over its inputs.
func (g *graph) space() {
	room := leastRoom
	for _, row := range g.rows {
		_, width := pack(row)
		room = max(room, width)
	}
	for range sweeps {
		for _, row := range g.rows {
			spread(row, room, func(s *slot) float64 { return s.mean(s.above) })
		}
		for _, row := range slices.Backward(g.rows) {
			spread(row, room, func(s *slot) float64 { return s.mean(s.below) })
		}
	}
}

// pack returns the centres of a row's slots, and its width, if they stand close.
func pack(row []*slot) (centres []float64, width int) {
	for _, s := range row {
		centres, width = append(centres, float64(width+s.width/2)), width+s.width+columnGap
	}
	return centres, width - columnGap
}

// spread puts the slots of a row as near to where they want to be as their order
// and widths allow. Neighbours that would overlap pool, and move as one.
func spread(row []*slot, room int, want func(*slot) float64) {
	type pool struct{ sum, size float64 }
	var pools []pool
	packed, width := pack(row)
	for i, s := range row {
		p := pool{want(s) - packed[i], 1}
		for n := len(pools) - 1; n >= 0 && pools[n].sum/pools[n].size > p.sum/p.size; n-- {
			p, pools = pool{p.sum + pools[n].sum, p.size + pools[n].size}, pools[:n]
		}
		pools = append(pools, p)
	}
	i := 0
	for _, p := range pools {
		for range int(p.size) {
			row[i].x = packed[i] + min(max(math.Round(p.sum/p.size), 0), float64(room-width))
			i++
		}
	}
}
