package parse

import (
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Ago reads `now()` or `now() - INTERVAL …` as a distance back from the time of
// evaluation. Months and years have no fixed length, and are not read.
func Ago(node *pg.Node) (time.Duration, bool) {
	if isNow(node) {
		return 0, true
	}
	minus := node.GetAExpr()
	if minus.GetKind() != pg.A_Expr_Kind_AEXPR_OP || LastName(minus.GetName()) != "-" || !isNow(minus.GetLexpr()) {
		return 0, false
	}
	return interval(minus.GetRexpr().GetTypeCast())
}

func isNow(node *pg.Node) bool {
	return LastName(node.GetFuncCall().GetFuncname()) == "now" ||
		node.GetSqlvalueFunction().GetOp() == pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP
}

func interval(cast *pg.TypeCast) (time.Duration, bool) {
	if LastName(cast.GetTypeName().GetNames()) != "interval" {
		return 0, false
	}
	text := strings.ToLower(strings.TrimSpace(cast.GetArg().GetAConst().GetSval().GetSval()))
	if fields := cast.GetTypeName().GetTypmods(); len(fields) > 0 {
		// INTERVAL '5' MINUTE. With anything but a whole number, the field truncates.
		if _, err := strconv.ParseUint(text, 10, 32); err != nil {
			return 0, false
		}
		text += intervalFields[fields[0].GetAConst().GetIval().GetIval()] + " "
	}
	return intervalText(text)
}

// intervalFields is keyed by INTERVAL_MASK of PostgreSQL's datetime.h.
var intervalFields = map[int32]string{1 << 3: "day", 1 << 10: "hour", 1 << 11: "minute", 1 << 12: "second"}

// intervalText reads amounts with units: "5 minutes", "1h 30min".
func intervalText(text string) (time.Duration, bool) {
	var nanos float64
	for text != "" {
		afterAmount := strings.TrimLeft(text, "0123456789.")
		amount, err := strconv.ParseFloat(text[:len(text)-len(afterAmount)], 64)
		text = strings.TrimLeft(afterAmount, " ")
		afterUnit := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz")
		unit := intervalUnit(text[:len(text)-len(afterUnit)])
		if err != nil || unit == 0 {
			return 0, false
		}
		nanos += amount * float64(unit)
		text = strings.TrimLeft(afterUnit, " ")
	}
	return time.Duration(nanos).Truncate(time.Millisecond), nanos >= 1e6 && nanos < 1<<62
}

func intervalUnit(word string) time.Duration {
	switch word {
	case "ms", "msec", "msecs", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	case "w", "week", "weeks":
		return 7 * 24 * time.Hour
	}
	return 0
}

// Literal returns the value of a string or number constant. Equal numbers give
// equal text.
func Literal(node *pg.Node) (string, bool) {
	switch c := node.GetAConst().GetVal().(type) {
	case *pg.A_Const_Sval:
		return c.Sval.GetSval(), true
	case *pg.A_Const_Ival:
		return strconv.Itoa(int(c.Ival.GetIval())), true
	case *pg.A_Const_Fval:
		text := c.Fval.GetFval()
		if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
			text = strconv.FormatFloat(f, 'f', -1, 64)
		}
		return text, true
	}
	return "", false
}
