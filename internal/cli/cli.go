// Package cli is what the two programs have in common as commands: parsing flags,
// exit codes, and how to spell a command that runs them again.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/planfuzz/planfuzz/internal/redact"
	"github.com/planfuzz/planfuzz/internal/render"
)

// An Exit is an exit code.
type Exit int

// The exit codes.
const (
	OK          Exit = 0
	Failed      Exit = 1
	BadInput    Exit = 2
	CannotTest  Exit = 3
	Interrupted Exit = 130
)

type exitError struct {
	error
	code Exit
}

// Because returns an error that ends the program with e. If err is nil, it ends
// without a message. An error with no code of its own is BadInput.
func (e Exit) Because(err error) error { return &exitError{err, e} }

func (e *exitError) Error() string {
	if e.error == nil {
		return ""
	}
	return e.error.Error()
}

// An Env is what a command runs in.
type Env struct {
	Args           []string
	Stdout, Stderr io.Writer
	// Self is the words that run this program from any folder.
	Self []string
}

// Printf writes to standard output. If that is closed there is nobody to tell.
func (e Env) Printf(format string, args ...any) { _, _ = fmt.Fprintf(e.Stdout, format, args...) }

// Warn writes one line to standard error.
func (e Env) Warn(text string) { _, _ = fmt.Fprintln(e.Stderr, render.Line(text)) }

// HeapFloor returns memory to keep alive, which is never touched and so takes no room.
// The programs keep a few megabytes and allocate quickly, so they would spend a fifth
// of their time collecting. A higher GOGC would also multiply all that they do keep.
func HeapFloor() []byte { return make([]byte, 32<<20) }

// Run parses env.Args into grammar, and calls the Run method of the command that
// they choose. It prints any error as one line.
func Run[Grammar any](ctx context.Context, env Env, name, description string, grammar *Grammar, completion ...kongplete.Option) Exit {
	defer runtime.KeepAlive(HeapFloor())
	helped := false
	parser := kong.Must(grammar,
		kong.Name(name), kong.Description(description), kong.Writers(env.Stdout, env.Stderr),
		kong.Exit(func(int) { helped = true }), kong.Bind(env), kong.BindFor(ctx),
		kong.Vars{"version": name + " " + Version()},
	)
	if len(completion) > 0 && os.Getenv("COMP_LINE") != "" { // a shell is asking
		if root := parser.Model.Node; root.DefaultCmd != nil { // its flags may come first
			root.Flags = append(root.Flags, root.DefaultCmd.Flags...)
		}
		kongplete.Complete(parser, completion...)
		return OK
	}
	command, err := parser.Parse(env.Args)
	if helped {
		return OK
	}
	if err == nil {
		err = command.Run()
	} else {
		err = usageError(err)
	}
	if err != nil && err.Error() != "" {
		env.Warn(name + ": " + err.Error())
	}
	return ExitOf(err)
}

func usageError(err error) error {
	text := strings.Join(redact.Command(strings.Fields(err.Error())), " ") // it may quote a stray word
	if strings.HasPrefix(text, "unexpected argument") && !strings.HasSuffix(text, "?") {
		text += "; --help lists the commands, and a value of several words needs quotes"
	}
	return errors.New(text)
}

// ExitOf returns the code that an error ends the program with.
func ExitOf(err error) Exit {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	} else if err == nil {
		return OK
	}
	return BadInput
}
