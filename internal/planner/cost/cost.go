// Package cost is the reference planner's cost model: its constants, its size
// estimates and the work of each operator. docs/cost-model.md explains it.
//
// Every estimate depends only on what a node means, never on the route to it,
// and never falls when a node selects more, keeps more keys or runs more often.
// The memo relies on that to leave out all covers but the least.
package cost

import (
	"math"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// Unit is what a cost is measured in.
const Unit = "CPU ms/s"

// Prices, in CPU milliseconds.
const (
	perOperation      = 1e-6
	perByteScanned    = 1e-7
	perByteHeldSecond = 1.25e-7
)

// Sizes, in bytes.
const (
	sampleBytes      = 32
	labelBytes       = 16
	numberBytes      = 8
	accumulatorBytes = 56
	kllHeaderBytes   = 744
)

// sketchUpdate is the operations that it takes to add a value to a sketch.
const sketchUpdate = 2

// What is assumed where a workload gives no fact.
const (
	defaultSeries                        = 1000
	defaultSampleInterval algebra.Millis = 15_000
	defaultLabelValues                   = 10
	defaultRowsPerSecond                 = 1000
	defaultSecondsHeld                   = 24 * 60 * 60
	defaultColumnValues                  = 100
)

// Work is what one run of a node does.
type Work struct{ Operations, Bytes float64 }

// Millis is the CPU time of the work.
func (w Work) Millis() float64 { return perOperation*w.Operations + perByteScanned*w.Bytes }

// Plus returns the work of doing both.
func (w Work) Plus(other Work) Work {
	return Work{w.Operations + other.Operations, w.Bytes + other.Bytes}
}

// Holding is the cost of keeping bytes in memory.
func Holding(bytes float64) float64 { return perByteHeldSecond * bytes }

// PointBytes is the memory of keeping a result's rows, each a time and a value.
func PointBytes(rows float64) float64 { return rows * 2 * numberBytes }

// Scan reads rows of the given width and, if windowed, tests the time of each.
func Scan(rows, width float64, windowed bool) Work {
	if windowed {
		return Work{2 * rows, rows * width}
	}
	return Work{rows, rows * width}
}

// Summarize is a hash aggregate of rows into summaries.
func Summarize(rows, keys, measures float64, into Summary) Work {
	if into.IsSketch() {
		measures *= sketchUpdate
	}
	return Work{Operations: rows * (keys + measures)}
}

// ReadLabels fetches some labels of each of a metric's rows.
func ReadLabels(rows, labels float64) Work { return Work{Bytes: rows * labels * labelBytes} }

// Merge hashes groups by keys, and folds their entries together.
func Merge(groups, keys, entries float64) Work { return Work{Operations: groups*keys + entries} }

// Copy passes rows on. Rows that a filter or a cut leaves out cost nothing,
// because groups are indexed by their keys.
func Copy(rows float64) Work { return Work{Operations: rows} }

// TopK hashes rows by keys, and offers each to a heap of k.
func TopK(rows, keys float64, k int) Work {
	return Work{Operations: rows * (keys + math.Log2(float64(k)+1))}
}
