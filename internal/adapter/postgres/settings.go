package postgres

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// settings are values by the names of PostgreSQL's settings, in lower case.
type settings map[string]string

// defaultSettings hold unless the user sets others.
var defaultSettings = settings{
	"application_name":  "planfuzz",
	"statement_timeout": "3s",
	"lock_timeout":      "1s",
	// A parallel plan's cost is its time, and no longer its work.
	"max_parallel_workers_per_gather": "0",
	"jit":                             "off",
	"synchronize_seqscans":            "off",
}

// fixedSettings are those that safety depends on, or that say how text is read and written.
var fixedSettings = settings{
	"default_transaction_read_only": "on",
	"standard_conforming_strings":   "on",
	"client_encoding":               "UTF8",
	"datestyle":                     "ISO",
	"extra_float_digits":            "1",
}

func (s settings) with(overrides settings) settings {
	merged := maps.Clone(s)
	maps.Copy(merged, overrides)
	return merged
}

var assignment = regexp.MustCompile(`^\s*([A-Za-z_][\w.]*)\s*=\s*(.*?)\s*$`)

func parseSettings(assignments []string) (settings, error) {
	parsed := settings{}
	for _, text := range assignments {
		parts := assignment.FindStringSubmatch(text)
		if parts == nil {
			return nil, fmt.Errorf("--set %s: write it as NAME=VALUE", text)
		}
		name := strings.ToLower(parts[1])
		if fixedSettings[name] != "" || name == "transaction_read_only" {
			return nil, fmt.Errorf("--set %s: the adapter depends on this setting, so leave it out", text)
		}
		parsed[name] = parts[2]
	}
	return parsed, nil
}
