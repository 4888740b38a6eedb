package fuzzer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/report"
)

type mergeCommand struct {
	Dirs []string `arg:"" name:"dir" predictor:"path" help:"The folder of a shard, a campaign or an earlier merge."`
	Out  string   `required:"" placeholder:"DIR" predictor:"path" help:"Where to write. It must be new or empty."`
	triageFlags
}

func (c *mergeCommand) Run(env cli.Env) error {
	w, err := c.writer(env)
	if err := cmp.Or(err, checkEmpty(c.Out, false)); err != nil {
		return err
	}
	j, err := journal.Merge(c.Dirs)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; name the --out folder of each shard or campaign", err)
	} else if err != nil {
		return err
	}
	if w.Folder, _, err = openOut(c.Out); err != nil {
		return err
	}
	defer w.Folder.Close()
	w.Merge = true
	r := w.Report(j, true)
	if err := cmp.Or(writeJournal(w.Folder, j), publish(env, r)); err != nil {
		return cli.CannotTest.Because(err)
	}
	return cmp.Or(verdict(r), isWhole(r))
}

// isWhole keeps a part of a campaign from passing for all of it.
func isWhole(r *report.Report) error {
	if missing := r.Missing(); missing != nil {
		return cli.CannotTest.Because(fmt.Errorf("missing shards: %s; the report covers the rest", strings.Join(missing, "; ")))
	} else if !r.Complete {
		return cli.CannotTest.Because(errors.New("a shard or campaign has not run to its end; the report covers what it had done"))
	}
	return nil
}
