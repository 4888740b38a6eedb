package layout

import "math"

// A band is the top and bottom of a row.
type band struct{ top, bottom int }

func (s *slot) left() int { return int(s.x) - s.width/2 }

func (g *graph) draw() Drawing {
	d := Drawing{Dropped: g.dropped}
	left := math.MaxInt
	for _, row := range g.rows {
		left = min(left, row[0].left())
	}
	bands, top := make([]band, len(g.rows)), 0
	for i, row := range g.rows {
		for _, s := range row {
			s.x -= float64(left)
			d.Width, d.Height = max(d.Width, s.left()+s.width), max(d.Height, top+s.height)
		}
		bands[i], top = band{top, d.Height}, d.Height+rowGap
	}
	for i, box := range g.boxes {
		d.Corners = append(d.Corners, Point{box.left(), bands[box.row].top})
		for _, input := range g.inputs[i] {
			d.Edges = append(d.Edges, Edge{i, input, g.route(box, input, bands)})
		}
	}
	return d
}

// route goes straight down inside each row, and sideways only between rows.
func (g *graph) route(from *slot, to int, bands []band) []Point {
	points := []Point{{int(from.x), bands[from.row].top + from.height}, {int(from.x), bands[from.row].bottom}}
	for row := from.row + 1; row <= g.boxes[to].row; row++ {
		x := int(g.lane(to, row).x)
		points = append(points, Point{x, bands[row].top}, Point{x, bands[row].bottom})
	}
	return points[:len(points)-1]
}
