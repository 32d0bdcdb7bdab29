package matchers

import (
	"reflect"
	"slices"

	gomega "github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck/internal/model"
)

// withStructsAsJSON returns one of Gomega's matchers with each struct that it expects turned into decoded JSON.
// A path leads to maps, and Gomega never takes a map for a struct. The user's own matcher is left as it is.
func withStructsAsJSON(matcher types.GomegaMatcher) types.GomegaMatcher {
	switch typed := matcher.(type) {
	case *gomega.NotMatcher:
		return &gomega.NotMatcher{Matcher: withStructsAsJSON(typed.Matcher)}
	case *gomega.AndMatcher:
		return &gomega.AndMatcher{Matchers: convertEach(typed.Matchers, withStructsAsJSON)}
	case *gomega.OrMatcher:
		return &gomega.OrMatcher{Matchers: convertEach(typed.Matchers, withStructsAsJSON)}
	case *gomega.EqualMatcher:
		return &gomega.EqualMatcher{Expected: structAsJSON(typed.Expected)}
	case *gomega.HaveKeyWithValueMatcher:
		return &gomega.HaveKeyWithValueMatcher{Key: typed.Key, Value: structAsJSON(typed.Value)}
	case *gomega.ContainElementMatcher:
		return &gomega.ContainElementMatcher{Element: structAsJSON(typed.Element), Result: typed.Result}
	case *gomega.HaveEachMatcher:
		return &gomega.HaveEachMatcher{Element: structAsJSON(typed.Element)}
	case *gomega.BeElementOfMatcher:
		return &gomega.BeElementOfMatcher{Elements: elementsAsJSON(typed.Elements)}
	case *gomega.ContainElementsMatcher:
		return &gomega.ContainElementsMatcher{Elements: elementsAsJSON(typed.Elements)}
	case *gomega.ConsistOfMatcher:
		return &gomega.ConsistOfMatcher{Elements: elementsAsJSON(typed.Elements)}
	case *gomega.HaveExactElementsMatcher:
		return &gomega.HaveExactElementsMatcher{Elements: elementsAsJSON(typed.Elements)}
	default:
		return matcher
	}
}

// elementsAsJSON applies structAsJSON to a matcher's elements. They are returned as one list, which Gomega takes for its items.
func elementsAsJSON(elements []any) []any {
	if len(elements) == 1 && reflect.ValueOf(elements[0]).Kind() == reflect.Func {
		return elements // Gomega also takes an iterator over the elements.
	}
	return []any{convertEach(flatten(elements), structAsJSON)}
}

// structAsJSON returns a value that is or holds a struct as decoded JSON, and any other value as it is. It goes on into a matcher.
func structAsJSON(value any) any {
	if matcher, isMatcher := value.(types.GomegaMatcher); isMatcher {
		return withStructsAsJSON(matcher)
	}

	plain, err := model.Plain(value)
	if err != nil || holdsMatcher(reflect.ValueOf(value)) || !holdsStruct(reflect.ValueOf(value)) {
		return value
	}
	return plain
}

// holdsStruct reports whether a value that marshals to JSON is a struct, or has one in it.
func holdsStruct(value reflect.Value) bool {
	return value.Kind() == reflect.Struct || slices.ContainsFunc(partsOf(value), holdsStruct)
}

// convertEach returns what convert makes of each item.
func convertEach[T any](items []T, convert func(T) T) []T {
	converted := make([]T, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
