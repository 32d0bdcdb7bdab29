package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// mistakes collects what is wrong with a builder, so that Build reports all of it at once.
type mistakes []error

// addf records a mistake. Its text starts with the call that made it.
func (m *mistakes) addf(format string, args ...any) {
	m.add(fmt.Errorf(format, args...))
}

// add records errors, except nil and repeats. A part that is used twice would report its mistake twice.
func (m *mistakes) add(errs ...error) {
	for _, err := range errs {
		if err == nil {
			continue
		}
		isRepeat := slices.ContainsFunc(*m, func(known error) bool { return known.Error() == err.Error() })
		if !isRepeat {
			*m = append(*m, err)
		}
	}
}

// addIn records the mistakes of a part, each behind the words that say which part it is.
func (m *mistakes) addIn(part string, found mistakes) {
	for _, err := range found {
		m.addf("%s: %w", part, err)
	}
}

// checkKeys records an empty key of a label or an annotation. The names of the calls start with callPrefix.
func (m *mistakes) checkKeys(callPrefix string, labels, annotations map[string]string) {
	if text, found := labels[""]; found {
		m.addf(`%sLabel("", %q): the key is empty`, callPrefix, text)
	}
	if text, found := annotations[""]; found {
		m.addf(`%sAnnotation("", %q): the key is empty`, callPrefix, text)
	}
}

// toError returns an error with a line for each mistake in the named object, or nil if there is none.
func (m *mistakes) toError(kind, name string) error {
	var lines mistakes
	lines.addIn(strings.TrimSpace("building "+kind+" "+name), *m)
	return errors.Join(lines...)
}

// applyEdits runs the functions that Edit was given, and records any that is nil. It runs none after
// a mistake, because a function may count on a part that could not be built.
func applyEdits[T any](object *T, edits []func(*T), found *mistakes) {
	for _, edit := range edits {
		if edit == nil {
			found.addf("Edit(nil): the function is nil")
		}
	}
	if len(*found) > 0 {
		return
	}

	for _, edit := range edits {
		edit(object)
	}
}
