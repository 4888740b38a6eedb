// Fuzzer finds the places where a query planner pays more than it needs to.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/fuzzer"
	"github.com/planfuzz/planfuzz/internal/oracle"
)

func main() { os.Exit(int(run(cli.ProcessEnv("fuzzer")))) }

func run(env cli.Env) cli.Exit {
	// `fuzzer planner-oracle` is that whole program. The built-in planner is this
	// executable run that way, so a campaign needs nothing else installed.
	if len(env.Args) > 0 && env.Args[0] == oracle.Name {
		env.Args, env.Self = env.Args[1:], append(env.Self, oracle.Name)
		return oracle.Main(context.Background(), env)
	}
	executable, err := os.Executable()
	if err != nil {
		executable = os.Args[0]
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return fuzzer.Main(ctx, env, []string{executable, oracle.Name})
}
