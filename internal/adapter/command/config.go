package command

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const formatVersion = 1

// A Config says how to run a program, and how to read what it prints.
type Config struct {
	FormatVersion  int      `json:"format_version"`
	Command        []string `json:"command"`
	WorkloadFormat Format   `json:"workload_format"`
	// Cost, Optimal and Plan are jq expressions over the program's output.
	Cost      string                            `json:"cost"`
	Optimal   string                            `json:"optimal"`
	Plan      string                            `json:"plan"`
	Describe  jsonfile.Message[*pb.Description] `json:"describe"`
	Arguments Arguments                         `json:"arguments"`
	Exit      ExitStatuses                      `json:"exit_statuses"`

	// sharesNothing is set if the file says "shares_work": false, which in a
	// Description looks the same as saying nothing.
	sharesNothing bool
}

// Arguments are the words that tell the program what its workload file cannot.
type Arguments struct {
	// Table, Search and DisableRule hold {table}, {search} and {rule}.
	Table       []string `json:"table"`
	Search      []string `json:"search"`
	DisableRule []string `json:"disable_rule"`

	DiscardRawData  []string `json:"discard_raw_data"`
	RetainResults   []string `json:"retain_results"`
	EnforceAccuracy []string `json:"enforce_accuracy"`
	IgnoreAccuracy  []string `json:"ignore_accuracy"`
}

// ExitStatuses are those that are answers. Any other but zero is a crash.
type ExitStatuses struct {
	NoPlan      []int `json:"no_plan"`
	Unsupported []int `json:"unsupported"`
	GaveUp      []int `json:"gave_up"`
}

// ReadConfig reads a file. Paths in its command are relative to its folder.
func ReadConfig(path string) (c Config, err error) {
	text, err := jsonfile.Read(path)
	if err != nil {
		return c, err
	}
	err = jsonfile.DecodeStrictly(text, &c)
	if c.FormatVersion != 0 && c.FormatVersion != formatVersion {
		return c, fmt.Errorf("format_version is %d, and this build reads %d", c.FormatVersion, formatVersion)
	} else if err != nil {
		return c, err
	}
	var said struct{ Describe map[string]json.RawMessage }
	err = json.Unmarshal(text, &said)
	c.sharesNothing = string(said.Describe["shares_work"]) == "false" || string(said.Describe["sharesWork"]) == "false"
	c.Command = anchored(c.Command, filepath.Dir(path))
	return c, err
}

// anchored spells in full each word that is a path from dir, so that a draft's
// command runs from any folder.
func anchored(command []string, dir string) []string {
	words := slices.Clone(command)
	for i, word := range command {
		path, _ := filepath.Abs(filepath.Join(dir, word))
		info, err := os.Stat(path)
		// With no slash, a program is found on the PATH, and another word may match a name by chance.
		if err == nil && !filepath.IsAbs(word) && (strings.Contains(word, "/") || i > 0 && strings.Contains(word, ".") && !info.IsDir()) {
			words[i] = path
		}
	}
	return words
}
