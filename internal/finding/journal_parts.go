package finding

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// commonParts are the planner's own tables and the setups of its scripts. They are
// long, and the same in nearly every sample, so a journal has each once. A sample has
// its digest in place of the table's name, or of the setup.
type commonParts struct {
	Sources map[string]jsonfile.Message[*pb.Source] `json:"sources"`
	Setups  map[string]string                       `json:"setups"`
}

func newCommonParts() commonParts {
	return commonParts{map[string]jsonfile.Message[*pb.Source]{}, map[string]string{}}
}

func (c commonParts) add(other commonParts) {
	maps.Copy(c.Sources, other.Sources)
	maps.Copy(c.Setups, other.Setups)
}

func (e *sampleEntry) workloads() []*jsonfile.Message[*pb.Workload] {
	return []*jsonfile.Message[*pb.Workload]{&e.Case, &e.Base, &e.Related, &e.Apart, &e.Outcome.Blamed}
}

// script is the only one that has a setup. It may be nil.
func (e *sampleEntry) script() *pb.Script { return e.Outcome.Replies["base"].Value.GetScript() }

// takeFrom moves an entry's common parts to c.
func (c commonParts) takeFrom(e *sampleEntry) {
	for _, w := range e.workloads() {
		if w.Value != nil {
			w.Value = workload.Copy(w.Value)
			w.Value.Sources = c.takeSources(w.Value.GetSources())
		}
	}
	if script := e.script(); script.GetSetup() != "" {
		key := digest([]byte(script.GetSetup()))
		c.Setups[key], script.Setup = script.GetSetup(), key
	}
}

func (c commonParts) takeSources(sources []*pb.Source) []*pb.Source {
	sources = slices.Clone(sources)
	for i, source := range sources {
		if source.GetFixed() {
			wire, _ := proto.Marshal(source) // if this fails, so does writing it
			key := digest(wire)
			c.Sources[key], sources[i] = jsonfile.Of(source), &pb.Source{Name: key, Fixed: true}
		}
	}
	return sources
}

func digest(text []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(text)) }

// restore undoes takeFrom.
func (c commonParts) restore(e *sampleEntry) error {
	for _, w := range e.workloads() {
		for i, source := range w.Value.GetSources() {
			if !source.GetFixed() {
				continue
			}
			if w.Value.Sources[i] = c.Sources[source.GetName()].Value; w.Value.Sources[i] == nil {
				return fmt.Errorf("the source %q is missing", source.GetName())
			}
		}
	}
	if script := e.script(); script.GetSetup() != "" {
		if script.Setup = c.Setups[script.GetSetup()]; script.GetSetup() == "" {
			return errors.New("the setup of a script is missing")
		}
	}
	return nil
}
