package layout

import (
	"image"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyGraphIsDrawnWithoutOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		boxes := make([]Box, rapid.IntRange(0, 25).Draw(t, "boxes"))
		for i := range boxes {
			boxes[i] = Box{
				Width: rapid.IntRange(2, 200).Draw(t, "width"), Height: rapid.IntRange(1, 90).Draw(t, "height"),
				Inputs: rapid.SliceOfNDistinct(rapid.IntRange(-1, len(boxes)+1), 0, 3, rapid.ID).Draw(t, "inputs"),
			}
		}
		d, inputs := Of(boxes), 0
		var frames []image.Rectangle
		for i, at := range d.Corners {
			frame := image.Rect(at.X, at.Y, at.X+boxes[i].Width, at.Y+boxes[i].Height)
			if !frame.In(image.Rect(0, 0, d.Width, d.Height)) || slices.ContainsFunc(frames, frame.Overlaps) {
				t.Fatalf("box %d at %v is outside the drawing, or on another", i, frame)
			}
			frames, inputs = append(frames, frame), inputs+len(boxes[i].Inputs)
		}
		if len(d.Edges)+d.Dropped != inputs {
			t.Fatalf("%d edges and %d dropped, for %d inputs", len(d.Edges), d.Dropped, inputs)
		}
		for _, edge := range d.Edges {
			checkRoute(t, edge, frames)
		}
	})
}

func checkRoute(t *rapid.T, edge Edge, frames []image.Rectangle) {
	from, to := frames[edge.From], frames[edge.To]
	if edge.Route[0] != (Point{from.Min.X + from.Dx()/2, from.Max.Y}) || edge.Route[len(edge.Route)-1] != (Point{to.Min.X + to.Dx()/2, to.Min.Y}) {
		t.Fatalf("%v does not join %v to %v", edge, from, to)
	}
	for i, end := range edge.Route[1:] {
		start := edge.Route[i]
		swept := image.Rect(min(start.X, end.X), start.Y, max(start.X, end.X)+1, end.Y)
		if end.Y < start.Y || slices.ContainsFunc(frames, swept.Overlaps) {
			t.Fatalf("%v goes up, or through a box", edge)
		}
	}
}

func TestAJoinIsCentredOverItsInputsInTheirOrder(t *testing.T) {
	at := Of([]Box{{100, 20, nil}, {100, 20, nil}, {100, 20, []int{1, 0}}}).Corners
	if outer, inner, join := at[1].X, at[0].X, at[2].X; outer >= inner || join != (outer+inner)/2 {
		t.Errorf("got %v", at)
	}
}

func TestOnlyWhatClosesACycleIsDropped(t *testing.T) {
	d := Of([]Box{{Inputs: []int{1, 2}}, {Inputs: []int{2}}, {Inputs: []int{0}}})
	if d.Dropped != 1 || len(d.Edges) != 3 {
		t.Errorf("got %+v", d)
	}
}
