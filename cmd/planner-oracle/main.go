// Planner-oracle runs the reference planner, as a plugin of the fuzzer or by itself.
package main

import (
	"context"
	"os"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/oracle"
)

func main() { os.Exit(int(oracle.Main(context.Background(), cli.ProcessEnv(oracle.Name)))) }
