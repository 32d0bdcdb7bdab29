package expect

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// An Operator is a way to judge the value at a path. Its text is its key in a suite.
type Operator string

const (
	// Equals wants exactly this value.
	Equals Operator = "equals"
	// Partial wants this value, but allows further fields in its maps.
	Partial Operator = "partial"
	// Contains wants a list with an item that Partial would accept.
	Contains Operator = "contains"
	// Matches wants a string that matches a regular expression.
	Matches Operator = "matches"
	// NotEquals wants another value of the same type.
	NotEquals Operator = "notEquals"
	// NotMatches wants a string that does not match a regular expression.
	NotMatches Operator = "notMatches"
	// CEL wants an [Expression] to be true. The expression judges that itself, since it reads the Cluster too.
	CEL Operator = "cel"
	// Absent wants nothing at the path.
	Absent Operator = "absent"
	// Count wants a list or a map of this length. For a path with a wildcard,
	// a slice or a filter, it wants this number of matches.
	Count Operator = "count"
)

// A Check is one expectation about one object.
type Check struct {
	Path     Path
	Operator Operator
	// Want is a *regexp.Regexp for Matches and NotMatches, an *Expression for CEL, an int for Count, and otherwise a decoded JSON value. Absent ignores it.
	Want any
}

// A Verdict is the result of a check. It has no failures if the check holds.
type Verdict struct {
	Failures []Failure
	// Seen are the fields whose values the check depends on. Coverage counts them as tested.
	Seen []fieldpath.Path
}

// CheckWant returns an error if the wanted value is one that any map or any string satisfies.
func (c Check) CheckWant() error {
	pattern, _ := c.Want.(*regexp.Regexp)
	switch {
	case pattern == nil:
	case c.Operator == NotMatches:
		_, err := compileFilterPattern("search", pattern.String())
		return err
	case MatchesEverything(pattern):
		return errors.New("every string matches this, so it could not fail")
	}

	allowsMore := c.Operator == Partial || c.Operator == Contains
	if fields, isMap := c.Want.(map[string]any); allowsMore && isMap && len(fields) == 0 {
		return errors.New("every map has no fields or more, so this could not fail")
	}
	return nil
}

// Run judges an object as commands print it. schema is that of the object's CRD, and may be nil.
func (c Check) Run(root any, schema *crd.Schema) Verdict {
	return c.RunOn(Root(root, ObjectSchema(schema)))
}

// RunOn is Run for any value, which need not be a Kubernetes object.
func (c Check) RunOn(root Match) Verdict {
	matches, err := c.findMatches(root)
	if err != nil {
		return c.Path.failedToFind(root, err)
	}

	if c.countsMatches() {
		if len(matches) != c.Want {
			return failedAt(nil, fmt.Sprintf("%s: want %d matches, got %d", c.Path, c.Want, len(matches)))
		}
		return Verdict{}
	}

	var all Verdict
	for _, match := range matches {
		verdict := c.judge(match)
		all.Failures = append(all.Failures, verdict.Failures...)
		all.Seen = append(all.Seen, verdict.Seen...)
	}
	return all
}

// countsMatches reports whether the check counts the values that the path leads to, and not the items of one value.
func (c Check) countsMatches() bool {
	return c.Operator == Count && !c.Path.singular
}

// findMatches returns the values to judge. Finding none is an error, unless the check could want that.
func (c Check) findMatches(object Match) ([]Match, error) {
	if c.Operator != Absent && !c.countsMatches() {
		return c.Path.FindIn(object)
	}
	if c.Operator == Count && c.Want != 0 {
		return c.Path.findSome(object)
	}

	if err := c.Path.checkPrinted(); err != nil {
		return nil, err
	}
	return c.Path.PresentIn(object)
}

// judge applies the operator to one value.
func (c Check) judge(match Match) Verdict {
	switch c.Operator {
	case Equals:
		differences := Compare(match.Path, c.Want, match.Value)
		return Verdict{Failures: Report(match, differences), Seen: []fieldpath.Path{match.Field}}
	case Partial:
		return c.judgePartial(match)
	case Contains:
		return c.judgeContains(match)
	case Matches:
		return c.judgeMatches(match)
	case NotEquals:
		return c.judgeNotEquals(match)
	case NotMatches:
		return c.judgeNotMatches(match)
	case Count:
		return c.judgeLength(match)
	default:
		// The operator is Absent, which every value fails.
		return failedOn(match, "want nothing, got %s", model.Brief(match.Value))
	}
}

// judgePartial compares the value with what is wanted, and allows further fields in its maps.
func (c Check) judgePartial(match Match) Verdict {
	differences := ComparePartly(match.Path, c.Want, match.Value)
	if len(differences) == 0 && ComparesNothing(c.Want, match.Value) {
		return failedOn(match, "%v", ErrOnlyEmptyMaps)
	}
	return Verdict{Failures: Report(match, differences), Seen: c.wantedFields(match, match.Path)}
}

// judgeContains looks for the first item of a list that has all that is wanted.
func (c Check) judgeContains(match Match) Verdict {
	list, _ := match.Value.([]any)
	comparedNothing := false
	for i, item := range list {
		if len(ComparePartly(nil, c.Want, item)) > 0 {
			continue
		}
		if !ComparesNothing(c.Want, item) {
			return Verdict{Seen: c.wantedFields(match, match.Path.Item(i))}
		}
		comparedNothing = true
	}

	if comparedNothing {
		return failedOn(match, "%v", ErrOnlyEmptyMaps)
	}
	return failedOn(match, "want a list with the item %s, got %s", model.Brief(c.Want), model.Brief(match.Value))
}

// judgeMatches tries the regular expression. A value that is not a string fails.
func (c Check) judgeMatches(match Match) Verdict {
	pattern, _ := c.Want.(*regexp.Regexp)
	if text, isString := match.Value.(string); isString && pattern.MatchString(text) {
		return Verdict{Seen: []fieldpath.Path{match.Field}}
	}
	return failedOn(match, "want a string that matches %s, got %s", model.Brief(pattern.String()), model.Brief(match.Value))
}

// judgeNotEquals fails for the unwanted value, and for one that the field could never have.
// It sees no field, since nearly any value passes.
func (c Check) judgeNotEquals(match Match) Verdict {
	isAlwaysOther := TypeOf(c.Want) != TypeOf(match.Value) && typeOfSchema(match.schema) != typeIntOrString
	switch {
	case isAlwaysOther:
		return cannotFail(match, "%s is %s and the value is %s", model.Brief(c.Want), TypeOf(c.Want), TypeOf(match.Value))
	case model.Equal(c.Want, match.Value):
		return failedOn(match, "want anything but %s", model.Brief(c.Want))
	case len(match.Path) == 0:
		return cannotFail(match, "no whole object is %s", model.Brief(c.Want))
	case len(crd.Check(match.schema, c.Want)) > 0:
		return cannotFail(match, "the CRD does not allow %s as the whole value", model.Brief(c.Want))
	default:
		return Verdict{}
	}
}

// judgeNotMatches fails for a string that matches, and for any other value. It does not quote the match, which may be a part of a Secret.
func (c Check) judgeNotMatches(match Match) Verdict {
	pattern, _ := c.Want.(*regexp.Regexp)
	want := "want a string that does not match " + model.Brief(pattern.String())
	text, isString := match.Value.(string)
	switch {
	case !isString:
		return failedOn(match, "%s, got %s", want, TypeOf(match.Value))
	case pattern.MatchString(text):
		line := 1 + strings.Count(text[:pattern.FindStringIndex(text)[0]], "\n")
		return failedOn(match, "%s, got %s, which does in line %d", want, model.Brief(text), line)
	default:
		return Verdict{}
	}
}

// judgeLength counts the items of a list or a map. It sees no field, because it does not depend on their values.
func (c Check) judgeLength(match Match) Verdict {
	var length int
	switch typed := match.Value.(type) {
	case []any:
		length = len(typed)
	case map[string]any:
		length = len(typed)
	default:
		return failedOn(match, "want a list or a map of %d, got %s", c.Want, TypeOf(match.Value))
	}

	if length != c.Want {
		return failedOn(match, "want %d items, got %d", c.Want, length)
	}
	if err := match.Unread(); err != nil && length == 0 {
		return failedOn(match, "cannot tell that there are no items: %v", err)
	}
	return Verdict{}
}

// wantedFields returns the fields of the object that the wanted value names, if that value stands at path.
func (c Check) wantedFields(match Match, path fieldpath.Path) []fieldpath.Path {
	var fields []fieldpath.Path
	for _, leaf := range path.Leaves(c.Want) {
		fields = append(fields, match.fieldOf(leaf.Path))
	}
	return fields
}

// failedToFind returns the verdict for the error of following a path.
func (p Path) failedToFind(root Match, err error) Verdict {
	failure := Failure{Text: err.Error(), IsMistake: true}
	if missing, ok := errors.AsType[*MissingError](err); ok {
		failure.Field = missing.Field()
		failure.IsMistake = p.checkSchema(root.schema) != nil
	}
	return Verdict{Failures: []Failure{failure}}
}

// cannotFail returns the verdict on an expectation that every value would meet.
func cannotFail(match Match, format string, args ...any) Verdict {
	verdict := failedOn(match, format+", so this could not fail", args...)
	verdict.Failures[0].IsMistake = true
	return verdict
}

// failedOn returns a verdict with one failure, whose message starts with the path of the match.
func failedOn(match Match, format string, args ...any) Verdict {
	return failedAt(match.Field, At(match.Path, fmt.Sprintf(format, args...)))
}

// failedAt returns a verdict with one failure. field may be nil.
func failedAt(field fieldpath.Path, text string) Verdict {
	return Verdict{Failures: []Failure{{Field: field, Text: text}}}
}
