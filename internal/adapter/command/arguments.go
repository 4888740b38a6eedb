package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// The placeholders of a command. The first two may be part of a word.
const (
	workloadFile = "{workload}"
	outFile      = "{out}"
	tableWords   = "{tables}"
	optionWords  = "{options}"
)

func mentions(words []string, placeholder string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, placeholder) })
}

func (c *Config) checkCommand() error {
	switch {
	case len(c.Command) == 0:
		return errors.New("there is no command: give one after --, or in the config file")
	case !mentions(c.Command, workloadFile):
		return fmt.Errorf("the command must hold %s, which stands for the workload's file", workloadFile)
	}
	for _, word := range c.Command {
		if word != tableWords && word != optionWords && (strings.Contains(word, tableWords) || strings.Contains(word, optionWords)) {
			return fmt.Errorf("in %q: %s and %s must be words of their own", word, tableWords, optionWords)
		}
	}
	for _, a := range []struct {
		name, placeholder string
		words             []string
	}{{"table", "{table}", c.Arguments.Table}, {"search", "{search}", c.Arguments.Search}, {"disable_rule", "{rule}", c.Arguments.DisableRule}} {
		if len(a.words) > 0 && !mentions(a.words, a.placeholder) {
			return fmt.Errorf("arguments.%s must hold %s", a.name, a.placeholder)
		}
	}
	return nil
}

// words returns the command for one task, with the given paths for its two files.
// What is put in is never searched for placeholders in its turn.
func (c *Config) words(task *pb.PlanTask, tables []string, workload, out string) (words []string) {
	command, files := c.Command, strings.NewReplacer(workloadFile, workload, outFile, out)
	if !slices.Contains(command, optionWords) {
		command = append(slices.Clip(command), optionWords)
	}
	for _, word := range command {
		switch word {
		case tableWords:
			words = append(words, repeated(c.Arguments.Table, "{table}", tables...)...)
		case optionWords:
			words = append(words, c.Arguments.options(task)...)
		default:
			words = append(words, files.Replace(word))
		}
	}
	return words
}

func (a *Arguments) options(task *pb.PlanTask) (words []string) {
	add := func(wanted bool, more []string) {
		if wanted {
			words = append(words, more...)
		}
	}
	o := task.GetOptions()
	add(o.GetSearch() != "", repeated(a.Search, "{search}", o.GetSearch()))
	add(true, repeated(a.DisableRule, "{rule}", o.GetDisabledRules()...))
	add(o.GetIgnoreAccuracyGuarantees(), a.IgnoreAccuracy)
	add(!o.GetIgnoreAccuracyGuarantees(), a.EnforceAccuracy)
	add(task.GetWorkload().GetDiscardsRawData(), a.DiscardRawData)
	add(task.GetWorkload().GetRetainsResults(), a.RetainResults)
	return words
}

// repeated returns the template once for each value.
func repeated(template []string, placeholder string, values ...string) (words []string) {
	for _, value := range values {
		for _, word := range template {
			words = append(words, strings.ReplaceAll(word, placeholder, value))
		}
	}
	return words
}
