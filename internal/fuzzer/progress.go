package fuzzer

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/planfuzz/planfuzz/internal/campaign"
)

const redrawEvery = 100 * time.Millisecond

// showProgress draws a bar if out is a terminal. It returns the function that
// takes the bar away.
func showProgress(out io.Writer, c *campaign.Campaign) (end func()) {
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(out), progressbar.OptionSetWidth(24), progressbar.OptionSetPredictTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(),
	)
	var drawn time.Time
	c.Progress = func(cases, checks, failed int) {
		if time.Since(drawn) < redrawEvery {
			return
		}
		drawn = time.Now()
		done := 0.0 // whichever limit is nearer
		if c.Cases > 0 {
			done = float64(cases) / float64(c.Shard.Share(c.Cases))
		}
		if c.Budget > 0 {
			done = max(done, float64(time.Since(c.Started))/float64(c.Budget))
		}
		bar.Describe(fmt.Sprintf("%d cases, %d checks, %d failed", cases, checks, failed))
		_ = bar.Set(min(steps-1, int(done*steps))) // a bar that cannot be drawn harms nothing
	}
	return func() { _ = bar.Finish() }
}
