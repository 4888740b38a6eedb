package workload

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/prometheus/common/model"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// addQuery adds an exact query, and returns it for any more that the file says of it.
func (d *draft) addQuery(language pb.Language, text, place string, interval time.Duration, problem error) *pb.Query {
	q := &pb.Query{Text: text, Language: language, IntervalMs: millis(interval)}
	if !utf8.ValidString(text) {
		problem = errors.New("the query is not UTF-8 text")
	}
	d.queries = append(d.queries, entry{q, place, problem})
	return q
}

// intervalOr returns the interval that a file states, or else notes the default.
func (d *draft) intervalOr(stated time.Duration, lacking string) time.Duration {
	if stated >= time.Millisecond {
		return stated
	}
	assumed := time.Duration(d.assumed.IntervalMs) * time.Millisecond
	d.notes.add(fmt.Sprintf("%s is taken to run every %s", lacking, model.Duration(assumed)), d.path)
	return assumed
}

func rangeOf(step, span time.Duration) *pb.RangeEvaluation {
	if step == 0 {
		return nil
	}
	return &pb.RangeEvaluation{StepMs: max(1, millis(step)), SpanMs: uint64(span.Milliseconds())}
}

// millis stops at the 49 days that the protocol can hold.
func millis(d time.Duration) uint32 { return uint32(min(d.Milliseconds(), math.MaxUint32)) }

func lineOf[N int | int32](n N) string { return fmt.Sprint("line ", n) }
