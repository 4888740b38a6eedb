package parse

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
)

var promqlParser = parser.NewParser(parser.Options{
	EnableExperimentalFunctions: true,
	EnableBinopFillModifiers:    true,
})

// PromQL parses one expression. Arithmetic in durations, as in x[2*5m], is
// already worked out in the tree.
func PromQL(text string) (parser.Expr, error) {
	if err := checkSize(text, func() int { return promqlOperators(text) }); err != nil {
		return nil, err
	}
	expr, err := promqlParser.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	return expr, foldDurations(expr)
}

func promqlOperators(text string) (n int) {
	var item parser.Item
	for lexer := parser.Lex(text); ; {
		switch lexer.NextItem(&item); {
		case item.Typ == parser.EOF || item.Typ == parser.ERROR:
			return n
		case item.Typ.IsOperator() || item.Typ == parser.LEFT_PAREN || item.Typ == parser.LEFT_BRACKET || item.Typ == parser.COMMA:
			n++
		}
	}
}

func foldDurations(node parser.Node) error {
	var err error
	switch n := node.(type) {
	case *parser.VectorSelector:
		return fold(&n.OriginalOffsetExpr, &n.OriginalOffset)
	case *parser.MatrixSelector:
		err = foldRange(&n.RangeExpr, &n.Range)
	case *parser.SubqueryExpr:
		err = errors.Join(foldRange(&n.RangeExpr, &n.Range), fold(&n.StepExpr, &n.Step), fold(&n.OriginalOffsetExpr, &n.OriginalOffset))
	}
	for child := range parser.ChildrenIter(node) {
		if err != nil {
			break
		}
		err = foldDurations(child)
	}
	return err
}

func foldRange(expr **parser.DurationExpr, into *time.Duration) error {
	if err := fold(expr, into); err != nil {
		return err
	}
	if *into < time.Millisecond {
		return errors.New("a range must be at least 1ms")
	}
	return nil
}

func fold(expr **parser.DurationExpr, into *time.Duration) error {
	if *into%time.Millisecond != 0 { // no unit could spell it again
		return fmt.Errorf("the duration %s has a fraction of a millisecond", *into)
	} else if *expr == nil {
		return nil
	}
	nanos := seconds(*expr) * float64(time.Second)
	if !(math.Abs(nanos) < math.MaxInt64) {
		return fmt.Errorf("the duration %s is not a finite constant", *expr)
	}
	*expr, *into = nil, time.Duration(nanos).Truncate(time.Millisecond)
	return nil
}

// seconds is NaN for step() and range(), which depend on the evaluation.
func seconds(expr parser.Expr) float64 {
	switch e := expr.(type) {
	case nil:
		return 0 // the missing side of a sign
	case *parser.NumberLiteral:
		return e.Val
	case *parser.DurationExpr:
		return compute(e.Op, seconds(e.LHS), seconds(e.RHS))
	}
	return math.NaN()
}

// compute is NaN for what is not arithmetic.
func compute(op parser.ItemType, l, r float64) float64 {
	switch op {
	case parser.ADD:
		return l + r
	case parser.SUB:
		return l - r
	case parser.MUL:
		return l * r
	case parser.DIV:
		return l / r
	case parser.MOD:
		return math.Mod(l, r)
	case parser.POW:
		return math.Pow(l, r)
	case parser.MIN_OF:
		return min(l, r)
	case parser.MAX_OF:
		return max(l, r)
	}
	return math.NaN()
}

// Number returns the value of a number, or of arithmetic on numbers such as 4*60*60.
func Number(expr parser.Expr) (float64, bool) {
	switch e := Unparen(expr).(type) {
	case *parser.NumberLiteral:
		return e.Val, true
	case *parser.BinaryExpr:
		if r, constant := Number(e.RHS); constant {
			l, constant := Number(e.LHS)
			n := compute(e.Op, l, r)
			return n, constant && !math.IsNaN(n)
		}
	}
	return 0, false
}

// Unparen returns what is inside any parentheses around expr.
func Unparen(expr parser.Expr) parser.Expr {
	for {
		paren, ok := expr.(*parser.ParenExpr)
		if !ok {
			return expr
		}
		expr = paren.Expr
	}
}
