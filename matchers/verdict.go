package matchers

import (
	"errors"
	"strings"

	"github.com/onsi/gomega/types"
)

// A verdict is a matcher's answer about a value that it could judge.
type verdict struct {
	matches bool
	// text is the failure message. If the value does not match, it says why, for To.
	// If the value matches, it says what matched, for NotTo.
	text string
}

// matched returns the verdict for a value that matches. text is what NotTo reports.
func matched(text string) verdict { return verdict{matches: true, text: text} }

// mismatched returns the verdict for a value that does not match. text is what To reports.
func mismatched(text string) verdict { return verdict{matches: false, text: text} }

// A matcherFunc is a Gomega matcher made of one function. An error means that the value could
// not be judged, which fails both To and NotTo.
//
// It keeps no state between Match and the failure message, so that parallel specs can share one matcher.
type matcherFunc func(actual any) (verdict, error)

// Match implements [types.GomegaMatcher].
func (f matcherFunc) Match(actual any) (bool, error) {
	result, err := f(actual)
	return result.matches, err
}

// FailureMessage implements [types.GomegaMatcher] by judging the value again.
func (f matcherFunc) FailureMessage(actual any) string {
	result, _ := f(actual) // Gomega asks for a message only if Match returned no error.
	return result.text
}

// NegatedFailureMessage implements [types.GomegaMatcher]. A verdict's text already fits the way in which it fails.
func (f matcherFunc) NegatedFailureMessage(actual any) string { return f.FailureMessage(actual) }

// String stands for the matcher where one of Gomega's, such as And, prints its parts.
func (matcherFunc) String() string { return "(a matcher of classcheck)" }

// runMatcher applies any Gomega matcher to a value, and returns its answer as a verdict.
func runMatcher(matcher types.GomegaMatcher, actual any) (verdict, error) {
	if matcher == nil {
		return verdict{}, errors.New("the matcher is nil")
	}
	matches, err := matcher.Match(actual)
	if err != nil {
		return verdict{}, err
	}
	if matches {
		return matched(matcher.NegatedFailureMessage(actual)), nil
	}
	return mismatched(matcher.FailureMessage(actual)), nil
}

// allOf combines verdicts into one that matches if they all do. If any does not, only the mismatches are in its text.
func allOf(verdicts []verdict) verdict {
	var matches, mismatches []string
	for _, each := range verdicts {
		if each.matches {
			matches = append(matches, each.text)
		} else {
			mismatches = append(mismatches, each.text)
		}
	}

	if len(mismatches) > 0 {
		return mismatched(strings.Join(mismatches, "\n"))
	}
	return matched(strings.Join(matches, "\n"))
}

// anyOf combines verdicts into one that matches if any of them does. Then only the matches are in its text.
func anyOf(verdicts []verdict) verdict {
	return allOf(convertEach(verdicts, verdict.negated)).negated()
}

// negated returns the opposite verdict. Its text stays, since that says what was found.
func (v verdict) negated() verdict { return verdict{matches: !v.matches, text: v.text} }

// indent moves every line of a text four spaces to the right.
func indent(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }
