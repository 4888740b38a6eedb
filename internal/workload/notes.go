package workload

import (
	"fmt"
	"strings"
)

// notes says each thing once, with a few of the files or names that it is true of.
type notes struct {
	texts    []string
	subjects map[string][]string
	seen     map[[2]string]bool
}

// add takes an empty subject if the text needs none.
func (n *notes) add(text, subject string) {
	if n.seen == nil {
		n.subjects, n.seen = map[string][]string{}, map[[2]string]bool{}
	}
	if n.subjects[text] == nil {
		n.texts = append(n.texts, text)
	}
	if key := [2]string{text, subject}; !n.seen[key] {
		n.seen[key], n.subjects[text] = true, append(n.subjects[text], subject)
	}
}

func (n *notes) addIf(applies bool, text, subject string) {
	if applies {
		n.add(text, subject)
	}
}

func (n *notes) addAll(other notes) {
	for _, text := range other.texts {
		for _, subject := range other.subjects[text] {
			n.add(text, subject)
		}
	}
}

func (n *notes) lines() (lines []string) {
	const shown = 3
	for _, text := range n.texts {
		switch subjects := n.subjects[text]; {
		case len(subjects) > shown:
			text += fmt.Sprintf(": %s and %d more", strings.Join(subjects[:shown], ", "), len(subjects)-shown)
		case subjects[0] != "":
			text += ": " + strings.Join(subjects, ", ")
		}
		lines = append(lines, text)
	}
	return lines
}
