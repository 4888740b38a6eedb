package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/render"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// sides names the workloads of a check, in the order of replies.
var sides = []string{"base", "apart", "related"}

func replies(f *finding.Finding) []*pb.Reply {
	return []*pb.Reply{f.Outcome.Replies.Base, f.Outcome.Replies.Apart, f.Outcome.Replies.Related}
}

func ownWorkloadFile(f *finding.Finding, side string) string { return workloadFile(f, side+".own") }

// A script is the planner's own way to show every side of a finding.
type script struct {
	file, extension, text string
	command               []string
}

// plainExtension keeps a planner from naming another folder, or one of the other files.
var plainExtension = regexp.MustCompile(`^[a-z0-9]{1,8}$`)

// scriptOf has no text if the planner writes no scripts.
func scriptOf(f *finding.Finding) script {
	first := f.Outcome.Replies.Base.GetScript()
	if first == nil {
		return script{}
	}
	parts := []string{first.GetSetup()}
	for _, reply := range replies(f) {
		parts = append(parts, reply.GetScript().GetBody())
	}
	parts = slices.DeleteFunc(append(parts, first.GetTeardown()), func(part string) bool { return part == "" })
	s := script{extension: "txt", text: strings.Join(parts, "\n"), command: first.GetCommand()}
	if plainExtension.MatchString(first.GetExtension()) {
		s.extension = first.GetExtension()
	}
	s.file = FindingsDir + "/" + f.ID + ".script." + strings.Replace(s.extension, "json", "txt", 1)
	return s
}

// writeReproducers writes the files that the planner's own commands read.
func (r *Report) writeReproducers(f *finding.Finding) error {
	for i, reply := range replies(f) {
		if own := reply.GetOwnWorkload(); own != "" {
			if err := r.write(ownWorkloadFile(f, sides[i]), []byte(own), nil); err != nil {
				return err
			}
		}
	}
	if s := scriptOf(f); s.text != "" {
		return r.write(s.file, []byte(s.text), nil)
	}
	return nil
}

// commands lists the ways to reproduce f: replay, and then the planner's own.
func (r *Report) commands(f *finding.Finding) []string {
	commands := []string{render.Command(r.replayCommand(f)...)}
	add := func(words []string, placeholder, file string) {
		words = slices.Clone(words)
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], placeholder, r.path(file))
		}
		if len(words) > 0 {
			commands = append(commands, render.Command(words...))
		}
	}
	for i, reply := range replies(f) {
		if reply.GetOwnWorkload() != "" {
			add(reply.GetCommand(), "{workload}", ownWorkloadFile(f, sides[i]))
		} else {
			add(reply.GetCommand(), "{workload}", workloadFile(f, sides[i]))
		}
	}
	s := scriptOf(f)
	add(s.command, "{script}", s.file)
	return commands
}

func (r *Report) writeCommands(p *page, f *finding.Finding) {
	p.paragraph("## Reproduce")
	p.block("sh", strings.Join(r.commands(f), "\n"))
	for i, reply := range replies(f) {
		if own := reply.GetOwnWorkload(); own != "" {
			p.folded("The "+sides[i]+" workload, as the planner reads it", "json", own)
		}
	}
	if s := scriptOf(f); s.text != "" {
		p.folded("The script, which needs nothing from planfuzz", s.extension, s.text)
	}
}
