package fuzzer

import (
	"cmp"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/journal"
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
	if err != nil {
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
	for _, missing := range r.Missing() {
		env.Warn("missing shards: " + missing)
	}
	return verdict(r)
}
