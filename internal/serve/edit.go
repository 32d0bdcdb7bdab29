package serve

import (
	"fmt"
	"slices"
	"strings"
)

// maxEdits bounds the work that one request can ask for. Typing in a field is one edit, however long the text.
const maxEdits = 1000

// An edit is one thing that the user has done to the form. The page sends all of them, in order, with each request.
type edit struct {
	// Key is that of the field, as the edits before this one have left the form.
	Key    string `json:"key"`
	Action string `json:"action"`
	// Text is what was typed, or the name of the variable to override.
	Text string `json:"text"`
}

// The actions of an edit.
const (
	// actionType replaces the text of a field.
	actionType = "type"
	// actionAdd appends an item to a list, or overrides a variable.
	actionAdd = "add"
	// actionRemove takes away an item or an override, and unsets any other group.
	actionRemove = "remove"
	// actionSetEmpty gives an unset group the value {} or [].
	actionSetEmpty = "empty"
	// actionShowYAML shows a group as one box of YAML, and actionShowFields takes that back.
	actionShowYAML   = "yaml"
	actionShowFields = "fields"
)

// apply makes the edits. It notes and passes over one whose field is not there, since the page keeps its edits when the Cluster or the class changes.
func (f *form) apply(edits []edit) error {
	if len(edits) > maxEdits {
		return fmt.Errorf("the form has more than %d edits; press Reset", maxEdits)
	}

	for _, e := range edits {
		target := f.find(e.Key)
		switch {
		case target == nil:
			f.missing = append(f.missing, e.Key)
		case target.shape == asOverrides:
			f.addOverride(target, e)
		case target.parent == nil:
			// The version and the replicas can only be typed.
			target.typed = &e.Text
		default:
			if err := target.apply(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// missingNote returns a sentence that names the edited fields which the form lacks, or "".
func (f *form) missingNote() string {
	if len(f.missing) == 0 {
		return ""
	}
	keys := slices.Compact(slices.Sorted(slices.Values(f.missing)))
	return " · Not applied, since the field is gone: " + strings.Join(keys, ", ")
}

// addOverride adds the variable that an edit names to a role's overrides. It starts with the Cluster's own value.
func (f *form) addOverride(overrides *field, e edit) {
	if own := f.variables.property(e.Text); own != nil && e.Action == actionAdd {
		overrides.addProperty(e.Text, own.value(faults{}))
	}
}

// apply makes one edit of a variable, or of a part of one.
func (f *field) apply(e edit) error {
	switch e.Action {
	case actionType:
		f.showAsText()
		f.typed = &e.Text
	case actionAdd:
		if f.shape == asList {
			f.addItem(nil)
		}
	case actionRemove:
		f.remove()
	case actionSetEmpty:
		f.isSetIfEmpty = true
	case actionShowYAML:
		f.showAsText()
	case actionShowFields:
		// YAML that cannot be read stays as it is, so that it is not lost.
		found := faults{}
		if value := f.value(found); len(found) == 0 {
			f.set(value)
		}
	default:
		return fmt.Errorf("there is no action %q", e.Action)
	}
	return nil
}

// showAsText turns a group into one box that has its value as YAML.
func (f *field) showAsText() {
	if f.shape != asText {
		*f = field{parent: f.parent, name: f.name, schema: f.schema, stored: f.value(faults{})}
	}
}

// remove takes an item out of its list, or an override from its role. Any other field stays in the form, and is unset.
func (f *field) remove() {
	if !f.isItem() && !f.isOverride() {
		f.set(nil)
		return
	}
	f.parent.children = slices.DeleteFunc(f.parent.children, func(child *field) bool { return child == f })
}
