package fuzzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// A build is the planner of a campaign, or one of the two of a comparison.
type build struct {
	// flag is the one that names it.
	flag   string
	flags  plannerFlags
	config supervisor.Config
	oracle *supervisor.Oracle
}

func (b *build) configure() (err error) {
	if b.config, err = b.flags.config(); err != nil {
		return errors.New(strings.Replace(err.Error(), "--planner", b.flag, 1))
	}
	return nil
}

func (b *build) start(ctx context.Context) (err error) {
	b.oracle, err = supervisor.Start(ctx, b.config)
	return err
}

// eachBuild does something to all at once. If there are two, an error says which failed.
func eachBuild(builds []*build, do func(*build) error) error {
	errs := make([]error, len(builds))
	var group sync.WaitGroup
	for i, b := range builds {
		group.Go(func() {
			if errs[i] = do(b); errs[i] != nil && len(builds) > 1 {
				errs[i] = fmt.Errorf("%s: %w", b.flag, errs[i])
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}
