package matchers

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/onsi/gomega/format"
	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A subject is the object that HaveObject hands to its matchers, with its topology.
// The matchers of this package read that topology to say which patch wrote a field.
//
// The zero subject stands for a value that does not come from HaveObject.
type subject struct {
	model.Object
	topology handle.Contents
	// within leads to the part of the object that a nested matcher looks at. That matcher's paths start there.
	within fieldpath.Path
	// isInString is set if that part is YAML or JSON in a string. All its values then have the string's author.
	isInString bool
	// isSearched is set within HaveNoObjectWith.
	isSearched bool
}

// subjects has the subject for each Go value that is being judged, by that value's pointer.
// The user's matchers get a plain object, so that all of Gomega's can read it. Ours look up the rest here.
var subjects sync.Map

// findSubject returns the subject that an actual value stands for, if it comes from HaveObject or AsType.
func findSubject(actual any) (subject, bool) {
	if reflect.ValueOf(actual).Kind() != reflect.Pointer {
		return subject{}, false
	}
	stored, _ := subjects.Load(actual)
	found, isFound := stored.(subject)
	return found, isFound
}

// Gomega would print all of an object in a failure message. This has it print the title of one that is being judged.
var _ = format.RegisterCustomFormatter(func(value any) (string, bool) {
	s, isSubject := findSubject(value)
	if !isSubject {
		return "", false
	}
	return s.title(), true
})

// title names the object by its role and kind.
func (s subject) title() string { return fmt.Sprintf("%s (%s)", s.Role, s.GetKind()) }

// satisfies applies all the matchers to the object.
func (s subject) satisfies(matchers []types.GomegaMatcher) (verdict, error) {
	if len(matchers) == 0 {
		return matched(s.title() + " exists"), nil
	}

	result, err := s.runOn(s.Unstructured, matchers)
	if err != nil {
		return verdict{}, errors.New(s.message(err.Error()))
	}
	result.text = s.message(result.text)
	return result, nil
}

// runOn applies all the matchers to a pointer to the object in some Go type.
func (s subject) runOn(pointer any, matchers []types.GomegaMatcher) (verdict, error) {
	if _, isKnown := subjects.LoadOrStore(pointer, s); !isKnown {
		defer subjects.Delete(pointer)
	}

	var verdicts []verdict
	for _, matcher := range matchers {
		if s.isSearched && losesSubject(matcher, false) {
			return verdict{}, errors.New("within HaveNoObjectWith, HavePath has to get the object itself; write the whole path, without WithTransform or HaveField")
		}
		if err := checkGoValue(matcher, pointer); err != nil {
			return verdict{}, err
		}

		result, err := runMatcher(matcher, pointer)
		if err != nil {
			return verdict{}, errors.New(err.Error() + adviceOn(matcher, pointer))
		}
		verdicts = append(verdicts, result)
	}
	return allOf(verdicts), nil
}

// losesSubject reports whether a matcher hands one of ours a value that it has derived from the object.
// Ours could then not tell that it is part of a search. isDerived says that the matcher itself gets such a value.
func losesSubject(matcher any, isDerived bool) bool {
	inPart := func(part types.GomegaMatcher) bool { return losesSubject(part, isDerived) }
	switch typed := matcher.(type) {
	case matcherFunc:
		return isDerived
	case *gomega.NotMatcher:
		return inPart(typed.Matcher)
	case *gomega.AndMatcher:
		return slices.ContainsFunc(typed.Matchers, inPart)
	case *gomega.OrMatcher:
		return slices.ContainsFunc(typed.Matchers, inPart)
	case *gomega.WithTransformMatcher:
		return losesSubject(typed.Matcher, true)
	case *gomega.HaveFieldMatcher:
		return losesSubject(typed.Expected, true)
	default:
		return false
	}
}

// adviceOn returns a further line for the error of a matcher that probably expected the provider's Go type, or else "".
func adviceOn(matcher types.GomegaMatcher, pointer any) string {
	if _, isUnstructured := pointer.(*unstructured.Unstructured); !isUnstructured {
		return ""
	}

	switch matcher.(type) {
	case *gomega.HaveFieldMatcher, *gomega.WithTransformMatcher:
		return "\nthe matcher gets an *unstructured.Unstructured; put it in AsType to give it the provider's Go type"
	default:
		return ""
	}
}

// message puts the name of the object above a matcher's text, and hides the values of Secrets in that text.
func (s subject) message(text string) string {
	return s.title() + ":\n" + indent(redact.Copy(s.topology.Secrets, text))
}

// fieldOf returns the field of the object that a path in the subject's part of it leads to.
func (s subject) fieldOf(path fieldpath.Path) fieldpath.Path {
	if s.isInString {
		return s.within
	}
	return s.within.Join(path)
}

// at returns the subject for a nested matcher that gets the value of a match.
func (s subject) at(match expect.Match) subject {
	s.within = s.fieldOf(match.Field)
	s.isInString = s.isInString || len(match.Field) < len(match.Path)
	return s
}

// originLine returns further lines for a message, which say what wrote a field.
// It is empty for the zero subject, which has no trace.
func (s subject) originLine(field fieldpath.Path) string {
	if s.topology.Topology == nil {
		return ""
	}
	trace := s.topology.Trace().Of(s.Role)
	return "\n" + indent(expect.Origin(trace, s.fieldOf(field)))
}
