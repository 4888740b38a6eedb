package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/trial"
)

func ownWorkloadFile(f *finding.Finding, side trial.Side) string { return workloadFile(f, side+".own") }

// inputsOf returns the workloads in the planner's own format, if it has one.
func inputsOf(f *finding.Finding) (inputs []view.Script) {
	for _, side := range trial.Sides {
		if own := side.Reply(f.Outcome.Replies).GetOwnWorkload(); own != "" {
			inputs = append(inputs, view.Script{Name: "The " + string(side) + " workload, as the planner reads it", File: ownWorkloadFile(f, side), Text: own})
		}
	}
	return inputs
}

// plainExtension keeps a planner from naming another folder, or one of the other files.
var plainExtension = regexp.MustCompile(`^[a-z0-9]{1,8}$`)

// scriptOf returns the planner's own way to show every side of a finding, or nil.
func scriptOf(f *finding.Finding) *view.Script {
	first := f.Outcome.Replies.Base.GetScript()
	parts := []string{first.GetSetup()}
	for _, side := range trial.Sides {
		parts = append(parts, side.Reply(f.Outcome.Replies).GetScript().GetBody())
	}
	if parts = slices.DeleteFunc(append(parts, first.GetTeardown()), func(part string) bool { return part == "" }); len(parts) == 0 {
		return nil
	}
	extension := "txt"
	if plainExtension.MatchString(first.GetExtension()) {
		extension = strings.Replace(first.GetExtension(), "json", "txt", 1)
	}
	return &view.Script{Name: "The script, which needs nothing from planfuzz", File: FindingsDir + "/" + f.ID + ".script." + extension, Text: strings.Join(parts, "\n")}
}

func scripts(f *view.Finding) []view.Script {
	if f.Script == nil {
		return nil
	}
	return []view.Script{*f.Script}
}

// commands lists the ways to reproduce f: replay, and then the planner's own. In a
// comparison, those for build B come first.
func (r *Report) commands(f *finding.Finding) []view.Command {
	if f.Change() == "" {
		return r.commandsOn(0, "", f, f.Outcome.Replies)
	}
	a, b := trial.ByBuild(f.Change(), f.Outcome.Replies, f.Outcome.Contrast.Better)
	return append(r.commandsOn(1, " on B", f, b), r.commandsOn(0, " on A", f, a)...)
}

func (r *Report) commandsOn(build int, on string, f *finding.Finding, replies relation.Replies) []view.Command {
	replay := slices.Concat(r.Fuzzer, []string{"replay", r.Folder.path(checkFile(f))}, r.Planners[build].ReplayFlags)
	commands := []view.Command{{Purpose: "Judge it again" + on, Words: replay}}
	add := func(purpose string, words []string, placeholder, file string) {
		words = slices.Clone(words)
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], placeholder, r.Folder.path(file))
		}
		if len(words) > 0 {
			commands = append(commands, view.Command{Purpose: purpose + on, Words: words})
		}
	}
	for _, side := range trial.Sides {
		file := workloadFile(f, side)
		if side.Reply(replies).GetOwnWorkload() != "" {
			file = ownWorkloadFile(f, side)
		}
		add("Plan the "+string(side)+" workload", side.Reply(replies).GetCommand(), "{workload}", file)
	}
	if script := scriptOf(f); script != nil {
		add("Run the script", replies.Base.GetScript().GetCommand(), "{script}", script.File)
	}
	return commands
}
