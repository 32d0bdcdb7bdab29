package matchers

import (
	"errors"
	"fmt"
	"slices"

	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// HavePath succeeds if the value at a path equals expected, or satisfies it if it is a
// matcher. Values are compared as JSON, so 8 equals int64(8) and a struct equals a map.
// The maps and slices of expected may hold matchers too. A matcher gets the decoded value,
// in which whole numbers are int64. A struct in Equal, ContainElement, ConsistOf and their like is compared as JSON too.
//
// A path is a JSONPath without the "$.", and may go on into YAML or JSON held in a string.
// If it leads to several values, each has to match, so NotTo passes if any one does not; see [HaveNoObjectWith].
// The actual value is an object from [HaveObject], or anything else that marshals to JSON.
//
//	HavePath("spec.replicas", 3)
//	HavePath(`metadata.labels["example.com/team"]`, HavePrefix("plat"))
//	HavePath(`spec.files[?@.path=="/etc/app.yaml"].content.port`, 8080)
func HavePath(path string, expected any) types.GomegaMatcher {
	return valueMatcher(func(object subject, root expect.Match) (verdict, error) {
		parsedPath, err := expect.ParsePath(path)
		if err != nil {
			return verdict{}, err
		}
		find, combine := parsedPath.FindIn, allOf
		if object.isSearched {
			find, combine = parsedPath.PresentIn, anyOf
		}

		matches, err := find(root)
		if missing, ok := errors.AsType[*expect.MissingError](err); ok {
			return verdict{}, fmt.Errorf("%w%s", err, object.originLine(missing.Field()))
		}
		if err != nil {
			return verdict{}, err
		}
		want, err := newExpectedValue(expected)
		if err != nil {
			return verdict{}, err
		}

		if object.isSearched && len(want.matchers) == 0 {
			if err := parsedPath.CheckScalar(root, want.plain); err != nil {
				return verdict{}, err
			}
		}
		if len(matches) == 0 {
			return mismatched("there is no " + path), nil
		}

		var verdicts []verdict
		for _, match := range matches {
			result, err := object.compare(match, want, expect.Compare, "want anything but ")
			if err != nil {
				return verdict{}, err
			}
			verdicts = append(verdicts, result)
		}
		return combine(verdicts), nil
	})
}

// Include succeeds if a map has the fields of partial, and perhaps more, at every depth. Lists in it
// have to be as long as in partial. A matcher in partial is run on the value at its place, which has to exist.
//
// A partial with nothing but empty maps is an error, because it would accept any values.
//
//	HavePath("spec.files", ContainElement(Include(map[string]any{"path": "/etc/motd", "content": Not(BeEmpty())})))
func Include(partial any) types.GomegaMatcher {
	return valueMatcher(func(object subject, root expect.Match) (verdict, error) {
		want, err := newExpectedValue(partial)
		if err != nil {
			return verdict{}, err
		}
		result, err := object.compare(root, want, expect.ComparePartly, "want something without ")
		if err != nil {
			return verdict{}, err
		}

		if result.matches && expect.ComparesNothing(want.plain, root.Value) {
			return verdict{}, expect.ErrOnlyEmptyMaps
		}

		// Not(Include(…)) must not pass for a list or a text that has what is meant.
		_, isMatcher := partial.(types.GomegaMatcher)
		wantType := expect.TypeOf(want.plain)
		gotType := expect.TypeOf(root.Value)
		if !result.matches && !isMatcher && (wantType != gotType || gotType == expect.TypeOf("")) {
			return verdict{}, fmt.Errorf("a map can include a map, but %s cannot include %s; "+
				"use ContainElement for a list, and ContainSubstring or a longer path for a string", gotType, wantType)
		}
		return result, nil
	})
}

// HaveNoPath succeeds if there is nothing at a path, although there could be. So that a mistake cannot pass,
// a path that the object's CRD or the value's Go type rules out is an error. So is a path that does not fit
// the values on its way, or that goes into a string which is not one YAML or JSON document.
// Where there is no schema, only the last step may be missing.
//
//	HaveNoPath("spec.template.spec.users")
//	HaveNoPath(`spec.files[?@.path=="/etc/motd"]`)
func HaveNoPath(path string) types.GomegaMatcher {
	return valueMatcher(func(object subject, root expect.Match) (verdict, error) {
		parsedPath, err := expect.ParsePath(path)
		if err != nil {
			return verdict{}, err
		}
		matches, err := parsedPath.PresentIn(root)
		if err != nil {
			return verdict{}, err
		}
		if len(matches) == 0 {
			return matched("there is no " + path), nil
		}

		found := matches[0]
		text := expect.At(found.Path, "want nothing, got "+model.Brief(found.Value))
		return mismatched(text + object.originLine(found.Field)), nil
	})
}

// A comparison lists the differences between two values. It is [expect.Compare] or [expect.ComparePartly].
type comparison func(path fieldpath.Path, want, got any) []expect.Difference

// compare judges one value. negation starts the text that NotTo reports, before the expected value.
// A mismatch that proves nothing is an error, so that it does not pass under NotTo.
func (s subject) compare(match expect.Match, want expectedValue, differencesOf comparison, negation string) (verdict, error) {
	differences := slices.DeleteFunc(differencesOf(match.Path, want.plain, match.Value), func(difference expect.Difference) bool {
		return !difference.Missing && want.hasMatcherAt(difference.Path[len(match.Path):])
	})

	// The matchers run only if the rest is equal. Among the items of a list, they are then meant for this one.
	var verdicts []verdict
	switch {
	case len(differences) > 0:
		if err := match.CheckFields(want.plain, want.hasMatcherAt); err != nil {
			return verdict{}, err
		}
		for _, failure := range expect.Report(match, differences) {
			verdicts = append(verdicts, mismatched(failure.Text+s.originLine(failure.Field)))
		}
	case len(want.matchers) == 0:
		return matched(expect.At(match.Path, negation+model.Brief(want.plain)) + s.originLine(match.Field)), nil
	default:
		for _, placed := range want.matchers {
			result, err := s.runAt(match.Below(placed.path), placed.matcher)
			if err != nil {
				return verdict{}, err
			}
			verdicts = append(verdicts, result)
		}
	}

	result := allOf(verdicts)
	if err := match.Unread(); err != nil && !result.matches {
		return verdict{}, fmt.Errorf("%s\n%w", result.text, err)
	}
	return result, nil
}

// runAt applies a user's matcher to a value, and puts the value's path before the matcher's text.
func (s subject) runAt(match expect.Match, matcher types.GomegaMatcher) (verdict, error) {
	result, err := s.runNested(matcher, match)
	if len(match.Path) == 0 {
		return result, err
	}
	if err != nil {
		return verdict{}, fmt.Errorf("%s: %w", match.Path, err)
	}
	result.text = match.Path.String() + ":\n" + indent(result.text) + s.originAfter(matcher, match)
	return result, nil
}

// originAfter returns the lines that say what wrote the value on which a nested matcher ran.
// If the matcher is about one key of a map, they are about that key, and not about its siblings.
func (s subject) originAfter(matcher types.GomegaMatcher, match expect.Match) string {
	_, isMap := match.Value.(map[string]any)
	_, isList := match.Value.([]any)

	var key any
	switch typed := matcher.(type) {
	case *gomega.NotMatcher:
		return s.originAfter(typed.Matcher, match)
	case *gomega.HaveKeyMatcher:
		key = typed.Key
	case *gomega.HaveKeyWithValueMatcher:
		key = typed.Key
	case matcherFunc:
		if isMap || isList {
			return "" // The matcher is one of ours, and has said this for each field that differs.
		}
	}

	if name, isName := key.(string); isName && isMap {
		return s.originLine(match.Below(fieldpath.Keys(name)).Field)
	}
	return s.originLine(match.Field)
}
