package finding

import (
	"encoding/json"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// This file is how buckets are kept in a campaign's journal: with all that it takes
// to go on examining the samples, or to write their drafts without a planner.

type bucketsEntry struct {
	Buckets []bucketEntry `json:"buckets"`
	Gists   []string      `json:"gists"`
	commonParts
}

type bucketEntry struct {
	bucket
	Samples []json.RawMessage `json:"samples"`
}

// MarshalJSON must not be called for two copies of the same buckets at once.
func (b *Buckets) MarshalJSON() ([]byte, error) {
	entry := bucketsEntry{Gists: b.gists, commonParts: newCommonParts()}
	for _, bucket := range b.inOrder {
		entered := bucketEntry{bucket: *bucket}
		for _, sample := range bucket.Samples {
			if err := sample.encode(); err != nil {
				return nil, err
			}
			entered.Samples = append(entered.Samples, sample.encoded)
			entry.add(sample.parts)
		}
		entry.Buckets = append(entry.Buckets, entered)
	}
	return json.Marshal(entry)
}

// UnmarshalJSON adds to b.
func (b *Buckets) UnmarshalJSON(text []byte) error {
	var entry bucketsEntry
	if err := json.Unmarshal(text, &entry); err != nil {
		return err
	}
	read := &Buckets{gists: entry.Gists}
	for _, entered := range entry.Buckets {
		if len(entered.Samples) == 0 {
			return errors.New("a bucket has no sample")
		}
		for _, encoded := range entered.Samples {
			sample := &Sample{signature: entered.Signature, encoded: encoded, parts: entry.commonParts}
			if err := sample.decode(); err != nil {
				return err
			}
			entered.bucket.Samples = append(entered.bucket.Samples, sample)
		}
		read.inOrder = append(read.inOrder, &entered.bucket)
	}
	b.Merge(read)
	return nil
}

type sampleEntry struct {
	Seed       uint64                         `json:"seed,string"`
	CaseNumber int                            `json:"case_number"`
	Case       jsonfile.Message[*pb.Workload] `json:"case"`
	Target     int                            `json:"target"`
	Relation   string                         `json:"relation"`
	Choice     uint64                         `json:"choice,string"`

	requests
	Variant   string        `json:"variant,omitzero"`
	Identity  lang.Identity `json:"identity,omitzero"`
	Estimated bool          `json:"estimated,omitzero"`
	Outcome   outcomeEntry  `json:"outcome"`

	Examined       bool                `json:"examined"`
	Diagnosis      Diagnosis           `json:"diagnosis,omitzero"`
	Minimal        bool                `json:"minimal,omitzero"`
	Confirmed      bool                `json:"confirmed,omitzero"`
	ExplainFailure *supervisor.Failure `json:"explain_failure,omitzero"`
	Suspects       []Suspect           `json:"suspects,omitzero"`
	Shape          lang.Statistic      `json:"shape,omitzero"`
	AfterGap       bool                `json:"after_gap,omitzero"`
}

type outcomeEntry struct {
	Wrong         string                         `json:"wrong,omitzero"`
	Excess        jsonfile.Float                 `json:"excess"`
	Evidence      relation.Evidence              `json:"evidence"`
	Replies       repliesEntry                   `json:"replies"`
	Failure       *supervisor.Failure            `json:"failure,omitzero"`
	Blamed        jsonfile.Message[*pb.Workload] `json:"blamed,omitzero"`
	BlamesRelated bool                           `json:"blames_related,omitzero"`

	Change trial.Change   `json:"change,omitzero"`
	In     trial.Aspect   `json:"in,omitzero"`
	Better repliesEntry   `json:"better,omitzero"`
	Moved  trial.Side     `json:"moved,omitzero"`
	Ratio  jsonfile.Float `json:"ratio,omitzero"`
}

// A repliesEntry has no answers: they are somebody's data, and have been compared.
type repliesEntry map[string]jsonfile.Message[*pb.Reply]

func replyFields(r *relation.Replies) map[string]**pb.Reply {
	return map[string]**pb.Reply{"base": &r.Base, "apart": &r.Apart, "related": &r.Related, "alone": &r.Alone, "witness": &r.Witness, "measured": &r.Measured}
}

// enterReplies keeps at most one setup of a script, which is long. A draft needs no more.
func enterReplies(r relation.Replies, withSetup bool) repliesEntry {
	entry := repliesEntry{}
	for name, field := range replyFields(&r) {
		if reply := proto.CloneOf(*field); reply != nil {
			reply.Answers = nil
			for _, side := range reply.GetMeasurements() {
				side.Answers = nil
			}
			if script := reply.GetScript(); script != nil && (name != "base" || !withSetup) {
				script.Setup, script.Teardown = "", ""
			}
			entry[name] = jsonfile.Of(reply)
		}
	}
	return entry
}

func (e repliesEntry) replies() (r relation.Replies) {
	for name, field := range replyFields(&r) {
		*field = e[name].Value
	}
	return r
}

func enterOutcome(o trial.Outcome, check *relation.Check) outcomeEntry {
	e := outcomeEntry{
		Wrong: o.Wrong, Excess: jsonfile.Float(o.Excess), Evidence: o.Evidence, Replies: enterReplies(o.Replies, true),
		Failure: o.Failure, Blamed: storable(o.Blamed), BlamesRelated: o.Blamed != nil && o.Blamed == check.Related,
	}
	if c := o.Contrast; c != nil {
		e.Change, e.In, e.Better, e.Moved, e.Ratio = c.Change, c.In, enterReplies(c.Better, false), c.Moved, jsonfile.Float(c.Ratio)
	}
	return e
}

func (e outcomeEntry) outcome(check *relation.Check) trial.Outcome {
	o := trial.Outcome{
		Judgement: relation.Judgement{Verdict: relation.Violated, Wrong: e.Wrong, Excess: float64(e.Excess), Evidence: e.Evidence},
		Replies:   e.Replies.replies(), Failure: e.Failure, Blamed: e.Blamed.Value,
	}
	if e.Failure != nil {
		o.Verdict = relation.Crashed
	}
	if e.BlamesRelated {
		o.Blamed = check.Related
	}
	if e.Change != "" {
		o.Contrast = &trial.Contrast{Change: e.Change, In: e.In, Better: e.Better.replies(), Moved: e.Moved, Ratio: float64(e.Ratio)}
	}
	return o
}

// encode does the work once.
func (s *Sample) encode() (err error) {
	if s.encoded != nil {
		return nil
	}
	e := sampleEntry{
		s.Seed, s.CaseNumber, storable(s.Case.Workload), s.Case.Target, s.Relation.Name, s.Choice,
		requestsOf(s.Check), s.Check.Variant, s.Check.Identity, s.Check.Estimated, enterOutcome(s.Outcome, s.Check),
		s.Examined, s.Diagnosis, s.Minimal, s.Confirmed, s.ExplainFailure, s.Suspects, s.Check.Shape, s.afterGap,
	}
	s.parts = newCommonParts()
	s.parts.takeFrom(&e)
	s.encoded, err = json.Marshal(e)
	return err
}

// decode parses the sample's queries again.
func (s *Sample) decode() error {
	var e sampleEntry
	if err := json.Unmarshal(s.encoded, &e); err != nil {
		return err
	}
	if err := s.parts.restore(&e); err != nil {
		return err
	}
	r, err := relation.Named(e.Relation)
	if err != nil {
		return err
	}
	check, err := e.check(r, e.Outcome.Blamed.Value != nil)
	if err != nil {
		return err
	}
	check.Variant, check.Identity, check.Estimated, check.Shape = e.Variant, e.Identity, e.Estimated, e.Shape
	parsed, err := workload.Parse(e.Case.Value)
	if err != nil {
		return err
	}
	if e.Target < 0 || e.Target >= len(parsed.Trees) {
		return errors.New("a sample's target is not one of its queries")
	}
	s.Examined = e.Examined
	s.Finding = Finding{
		Violation: Violation{
			Seed: e.Seed, CaseNumber: e.CaseNumber, Case: shrink.Case{Parsed: parsed, Target: e.Target},
			Relation: r, Choice: e.Choice, Check: check, Outcome: e.Outcome.outcome(check),
		},
		Diagnosis: e.Diagnosis, Minimal: e.Minimal, Confirmed: e.Confirmed, ExplainFailure: e.ExplainFailure, Suspects: e.Suspects, afterGap: e.AfterGap,
	}
	return nil
}
