package finding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
)

// errHurry ends one step of an examination. The next still runs.
var errHurry = errors.New("no time is left for shrinking")

// failsLike reports whether o is a failure for the same reason as v's.
func (v *Violation) failsLike(o trial.Outcome) bool {
	other := Violation{Check: v.Check, Outcome: o}
	if !o.Fails() || other.Kind() != v.Kind() || other.losesPlan() != v.losesPlan() {
		return false
	}
	if !other.gap().covers(v.gap()) || !v.differsLike(&other) {
		return false
	}
	return o.Failure == nil || (o.Blamed == nil) == (v.Outcome.Blamed == nil)
}

// panicWords is how much of a panic says what went wrong. The rest may quote a plan.
const panicWords = 5

// panicsOtherwise keeps a rare panic from being shrunk into a common one, and lost.
// A panic may quote the queries, so their words do not count.
func (v *Violation) panicsOtherwise(check *relation.Check, o trial.Outcome) bool {
	if o.Failure == nil {
		return false
	}
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	quotable := words(fmt.Sprint(v.Check.Base, v.Check.Related, check.Base, check.Related))
	opening := func(failure *supervisor.Failure) []string {
		_, message, _ := strings.Cut(failure.Gist(), "panic")
		own := slices.DeleteFunc(words(message), func(word string) bool { return slices.Contains(quotable, word) })
		return own[:min(len(own), panicWords)]
	}
	was, is := opening(v.Outcome.Failure), opening(o.Failure)
	return len(was) > 0 && len(is) > 0 && !slices.Equal(was, is)
}

// adopt tries a relation on c, and makes that f's check if it fails in f's way.
func (e Examiner) adopt(ctx context.Context, f *Finding, r *relation.Relation, c shrink.Case) (bool, error) {
	return e.adoptRecipe(ctx, f, relation.Recipe{Relation: r, Choice: f.Choice, Variant: f.Check.Variant}, c)
}

func (e Examiner) adoptRecipe(ctx context.Context, f *Finding, recipe relation.Recipe, c shrink.Case) (bool, error) {
	if e.Hurry() {
		return false, errHurry
	}
	recipe.Target = c.Target
	check := recipe.Derive(c.Parsed, e.Description())
	if !e.CanJudge(check) || recipe.Relation == f.Check.Relation && recipe.Variant != "" && check.Variant != recipe.Variant {
		return false, nil
	}
	check.Execute = f.Check.Execute && f.Kind() != KindViolation
	outcome, err := e.TryOne(ctx, check)
	if err != nil || !f.failsLike(outcome) || f.panicsOtherwise(check, outcome) {
		return false, err
	}
	f.Case, f.Choice, f.Check, f.Outcome = c, recipe.Choice, check, outcome
	return true, nil
}

func (e Examiner) shrink(ctx context.Context, f *Finding) error {
	r := f.Check.Relation
	return e.shrinkWhile(f, func(c shrink.Case) (bool, error) { return e.adopt(ctx, f, r, c) })
}

func (e Examiner) shrinkWhile(f *Finding, adopts shrink.Predicate) error {
	_, err := shrink.Minimize(f.Case, adopts, e.MaxAttempts)
	if f.Minimal = err == nil; errors.Is(err, shrink.ErrAttempts) || errors.Is(err, errHurry) {
		return nil
	}
	return err
}

// Every smaller case that still hangs costs a timeout or two. So a hang is shrunk
// under a short timeout, for a bounded time, and then confirmed under the real one.
const (
	hangTimeout    = 2 * time.Second
	hangShrinkTime = time.Minute
)

func (e Examiner) shrinkHang(ctx context.Context, f *Finding) error {
	quick, started, shrunk := e, time.Now(), *f
	quick.Timeout = min(e.Timeout, hangTimeout)
	quick.Hurry = func() bool { return e.Hurry() || time.Since(started) > hangShrinkTime }
	if quick.Timeout == e.Timeout {
		return quick.shrink(ctx, f)
	}
	if err := quick.shrink(ctx, &shrunk); err != nil || shrunk.Check == f.Check {
		f.Minimal = shrunk.Minimal
		return err
	}
	confirmed, err := e.adopt(ctx, f, f.Check.Relation, shrunk.Case)
	f.Minimal = confirmed && shrunk.Minimal
	return err
}
