package suite

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/check/refusal"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// A decoder turns one suite into cases. It goes on after a mistake,
// so that the user sees all of them at once, each with its line.
type decoder struct {
	// source is the suite as it was read. Every path in the decoder's methods starts at its root.
	source   *manifest.Object
	problems []model.Problem
}

// fail records a mistake at a place in the suite.
func (d *decoder) fail(path fieldpath.Path, message string) {
	d.problems = append(d.problems, model.Problem{
		Position: d.source.Locate(path),
		Stage:    model.StageRead,
		Field:    path.String(),
		Message:  message,
	})
}

// decode fills the pointer target from value, which stands at path.
// If value has unknown keys or wrong types, it reports them and returns false.
func (d *decoder) decode(path fieldpath.Path, value, target any) bool {
	problemsBefore := len(d.problems)
	d.validateType(path, value, reflect.TypeOf(target).Elem())
	if len(d.problems) > problemsBefore {
		return false
	}

	if err := json.Unmarshal([]byte(model.JSON(value)), target); err != nil {
		d.fail(path, err.Error())
		return false
	}
	return true
}

// jsonTypeNames name the JSON type that each kind of Go type is decoded from, in the words of [expect.TypeOf].
var jsonTypeNames = map[reflect.Kind]string{
	reflect.Struct: "a map",
	reflect.Map:    "a map",
	reflect.Slice:  "a list",
	reflect.String: "a string",
	reflect.Bool:   "a boolean",
	reflect.Int:    "a number",
}

// validateType reports each place at or below path where value does not fit a Go type.
// A strict JSON decoder finds the same mistakes, but it stops at the first and cannot tell its line.
func (d *decoder) validateType(path fieldpath.Path, value any, goType reflect.Type) {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if goType == reflect.TypeFor[Value]() {
		d.validateNumbers(value)
		return
	}
	if r, isRespelled := value.(respelled); isRespelled {
		d.validateRespelled(path, r, goType)
		return
	}
	if _, isInteger := value.(int64); isInteger && goType == reflect.TypeFor[Text]() {
		return
	}

	want := jsonTypeNames[goType.Kind()]
	got := expect.TypeOf(value)
	switch {
	case want == "a string" && (got == "a number" || got == "a boolean"):
		d.fail(path, "must be a string; quote it")
	case want != got:
		d.fail(path, "must be "+want+", not "+got)
	default:
		d.validateChildren(path, value, goType)
	}
}

// validateRespelled is validateType for a scalar that is not printed as it was typed.
func (d *decoder) validateRespelled(path fieldpath.Path, r respelled, goType reflect.Type) {
	if _, isInteger := r.value.(int64); isInteger && goType == reflect.TypeFor[Text]() {
		d.refuseAsText(r)
		return
	}
	if goType.Kind() == reflect.Int {
		d.validateNumbers(r)
	}
	d.validateType(path, r.value, goType)
}

// validateChildren applies validateType to what a list or a map holds. value itself is known to fit goType.
func (d *decoder) validateChildren(path fieldpath.Path, value any, goType reflect.Type) {
	switch typed := value.(type) {
	case []any:
		for i, item := range typed {
			d.validateType(path.Item(i), item, goType.Elem())
		}
	case map[string]any:
		if goType.Kind() == reflect.Struct {
			d.validateFields(path, typed, goType)
			return
		}
		allowsNull := goType.Elem().Kind() == reflect.Pointer
		for key, entry := range typed {
			if entry != nil || !allowsNull {
				d.validateType(path.Child(key), entry, goType.Elem())
			}
		}
	}
}

// validateFields checks that each key of a map is a field of a struct, and that its value fits that field.
func (d *decoder) validateFields(path fieldpath.Path, entries map[string]any, structType reflect.Type) {
	fieldTypes := variables.Fields(structType)
	for key, entry := range entries {
		fieldType, known := fieldTypes[key]
		if !known {
			hint := suggest.Hint(key, slices.Collect(maps.Keys(fieldTypes)))
			d.fail(path.Child(key), "unknown key"+hint)
			continue
		}
		d.validateType(path.Child(key), entry, fieldType)
	}
}

// compilePattern compiles the regular expression at path. If it is malformed, it reports that and returns nil.
func (d *decoder) compilePattern(path fieldpath.Path, text string) *regexp.Regexp {
	pattern, err := regexp.Compile(text)
	if err != nil {
		d.fail(path, err.Error())
	}
	return pattern
}

// compileRejected compiles the pattern of a refusal. It may be .* for any refusal, but
// words that play no part are a mistake, as in "too small|", which matches everything.
func (d *decoder) compileRejected(path fieldpath.Path, text string) *regexp.Regexp {
	pattern := d.compilePattern(path, text)
	if pattern != nil && expect.MatchesEverything(pattern) && len(refusal.WordsOf(pattern)) > 0 {
		d.fail(path, "the pattern matches every message, with its words or without")
	}
	return pattern
}

// parseRole parses the role at path, and reports a mistake in it. parse decides which roles are allowed there.
func (d *decoder) parseRole(path fieldpath.Path, text string, parse func(string) (model.Role, error)) model.Role {
	role, err := parse(text)
	if err != nil {
		d.fail(path, err.Error())
	}
	return role
}
