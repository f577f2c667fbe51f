package kerneltext

import (
	"regexp"
	"strings"
)

// This file leaves out of a source what a compiler would not see. It is only for learning about the source:
// the compiler is always given all of it.

var (
	commentOrLiteral = regexp.MustCompile(`(?s)//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`)
	directive        = regexp.MustCompile(`^\s*#\s*(\w+)\s*(.*?)\s*$`)
	wholeNumber      = regexp.MustCompile(`^\(?\s*(\d+)\s*\)?$`)
	macroTest        = regexp.MustCompile(`^(!?)\s*(defined\b)?[\s(]*([A-Za-z_]\w*)[\s)]*$`)
)

// truth is what is known of a condition.
type truth int

const (
	unknown truth = iota
	holds
	fails
)

func truthOf(b bool) truth {
	if b {
		return holds
	}
	return fails
}

// literal decides a condition that is a plain number.
func literal(condition string) truth {
	m := wholeNumber.FindStringSubmatch(condition)
	if m == nil {
		return unknown
	}
	return truthOf(strings.Trim(m[1], "0") != "")
}

// Code gives the source without its comments, and without the branches that no compiler takes, such as that of #if 0.
func Code(source string) string {
	return branches(source, func(condition string, _ map[string]string) truth { return literal(condition) })
}

// likelyCode is [Code] that also decides conditions that test a single macro, such as #ifdef X. It assumes that no macros
// are defined but the source's own.
func likelyCode(source string) string {
	return branches(source, func(condition string, macros map[string]string) truth {
		m := macroTest.FindStringSubmatch(condition)
		if m == nil {
			return literal(condition)
		}
		value, isSet := macros[m[3]]
		if isSet && m[2] == "" {
			if literal(value) == unknown {
				return unknown
			}
			isSet = literal(value) == holds
		}
		return truthOf(isSet != (m[1] == "!"))
	})
}

// branches drops the comments, and every branch that cannot be taken, going by what decide says of each condition. The #if,
// #else and #endif lines themselves stay.
func branches(source string, decide func(condition string, macros map[string]string) truth) string {
	source = commentOrLiteral.ReplaceAllStringFunc(source, func(s string) string {
		if s[0] == '/' {
			return " "
		}
		return s
	})
	// A conditional is settled once a branch is known to be taken, or if all of it lies in a branch that is not.
	type conditional struct{ skipping, settled bool }
	open, macros := []conditional{{}}, map[string]string{}
	var kept strings.Builder
	for line := range strings.Lines(source) {
		var word, rest string
		if m := directive.FindStringSubmatch(line); m != nil {
			word, rest = m[1], m[2]
		}
		condition := map[string]string{"ifdef": "defined ", "ifndef": "!defined ", "else": "1"}[word] + rest
		if word == "if" || word == "ifdef" || word == "ifndef" {
			open = append(open, conditional{settled: open[len(open)-1].skipping})
		}
		switch inner := &open[len(open)-1]; {
		case len(open) > 1 && (strings.HasPrefix(word, "if") || strings.HasPrefix(word, "el")):
			t := decide(condition, macros)
			*inner = conditional{skipping: inner.settled || t == fails, settled: inner.settled || t == holds}
		case len(open) > 1 && word == "endif":
			open = open[:len(open)-1]
		case inner.skipping:
			continue
		case word == "define" && strings.TrimSpace(rest) != "":
			name := strings.Fields(rest)[0]
			macros[name] = strings.TrimSpace(strings.TrimPrefix(rest, name))
		case word == "undef":
			delete(macros, rest)
		}
		kept.WriteString(line)
	}
	return kept.String()
}
