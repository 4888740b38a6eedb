package fuzzer

import (
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Run prints lines that have the shell ask the fuzzer on its PATH, so they never go stale.
func (c *completionCommand) Run(env cli.Env) error {
	const bash = "complete -o default -C fuzzer fuzzer"
	env.Printf("%s\n", map[string]string{
		"bash": bash,
		"zsh":  "autoload -U +X bashcompinit && bashcompinit\n" + bash,
		"fish": "complete -c fuzzer -f -a '(COMP_LINE=(commandline -cp) fuzzer)'",
	}[c.Shell])
	return nil
}

func predictors() []kongplete.Option {
	return []kongplete.Option{
		kongplete.WithPredictor("path", complete.PredictFiles("*")),
		kongplete.WithPredictor("relation", complete.PredictSet(names(relation.All())...)),
		kongplete.WithPredictor("feature", complete.PredictSet(lang.FeatureNames()...)),
	}
}
