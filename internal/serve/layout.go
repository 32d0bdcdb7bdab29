package serve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
	"github.com/classcheck/classcheck/internal/report/html"
)

// A layout turns the fields of one tree into those that the page shows.
type layout struct {
	secrets redact.Redactor
	// inForce are the tree's values with the defaults that Cluster API adds to them.
	inForce map[string]any
}

// newLayout returns the layout for the variables, or for one role's overrides.
func newLayout(root *field, secrets redact.Redactor) layout {
	values, _ := root.value(faults{}).(map[string]any)
	if values == nil {
		values = map[string]any{}
	}
	return layout{secrets: secrets, inForce: variables.Defaulted(root.schema, values)}
}

// onPage returns the fields for the variables, and those for the version and the machines.
func (f *form) onPage(secrets redact.Redactor) (ofVariables, ofTopology []html.Field) {
	own := newLayout(f.variables, secrets)
	for _, variable := range f.variables.children {
		shown := own.field(variable)
		shown.Description = strings.TrimSpace(shown.Description + " " + f.overrideHint(variable.name))
		ofVariables = append(ofVariables, shown)
	}

	plain := layout{secrets: secrets}
	ofTopology = []html.Field{plain.field(f.version)}
	for _, owner := range f.owners {
		overrides := newLayout(owner.overrides, secrets)
		ofTopology = append(ofTopology, html.Field{
			Key:     owner.overrides.key(),
			Label:   string(owner.role),
			Tags:    owner.tags(),
			IsGroup: true,
			Fields:  append([]html.Field{plain.field(owner.replicas)}, overrides.children(owner.overrides)...),
			Addable: f.notOverriddenBy(owner),
		})
	}
	return ofVariables, ofTopology
}

// tags count a role's overrides, for its group's heading.
func (o ownerFields) tags() []string {
	if len(o.overrides.children) == 0 {
		return nil
	}
	return []string{model.Count(len(o.overrides.children), "override")}
}

// notOverriddenBy lists the variables that a role takes from the Cluster.
func (f *form) notOverriddenBy(owner ownerFields) []string {
	var names []string
	for _, variable := range f.variables.children {
		if owner.overrides.property(variable.name) == nil {
			names = append(names, variable.name)
		}
	}
	return names
}

// overrideHint says for which roles the Cluster's own value of a variable does not count. It is empty if there is none.
func (f *form) overrideHint(variable string) string {
	var roles []string
	for _, owner := range f.owners {
		if override := owner.overrides.property(variable); override != nil && override.isSet() {
			roles = append(roles, string(owner.role))
		}
	}

	if len(roles) == 0 {
		return ""
	}
	return "The Cluster overrides it for " + strings.Join(roles, ", ") + "."
}

// field returns a field, and all below it, as the page shows it.
func (l layout) field(f *field) html.Field {
	shown := html.Field{Key: f.key(), Label: f.name, Description: f.schema.Description, Buttons: buttonsOf(f)}
	if f.isItem() {
		shown.Label = fmt.Sprintf("%s[%d]", f.parent.name, slices.Index(f.parent.children, f))
	}
	if tag := l.requiredTag(f); tag != "" {
		shown.Tags = []string{tag}
	}

	if f.shape == asText {
		l.fillControl(&shown, f)
		return shown
	}

	shown.IsGroup = true
	shown.IsOpen = f.isItem() || f.isOverride()
	shown.Fields = l.children(f)
	if tag := l.stateTag(f); tag != "" {
		shown.Tags = append(shown.Tags, tag)
	}
	if value, isInForce := l.defaultOf(f); isInForce && f.shape == asList && !f.isSet() {
		shown.Note = "While it has no items, the default is " + model.Brief(value) + "."
	}
	return shown
}

// children returns the fields of a group. It leaves out a property whose very name is a Secret's value.
func (l layout) children(group *field) []html.Field {
	var shown []html.Field
	for _, child := range group.children {
		_, isDeclared := group.schema.Properties[child.name]
		if isDeclared || !l.secrets.Hides(child.name) {
			shown = append(shown, l.field(child))
		}
	}
	return shown
}

// fillControl adds a text field's value, its choices, and what holds while it is empty.
//
// The page never gets a Secret's value. Such a field is empty, and keeps its value until the user types another.
func (l layout) fillControl(shown *html.Field, f *field) {
	shown.Typed = f.typed
	shown.IsYAML = f.schema.Type == "array" || f.schema.Type == "object"

	isHidden := f.typed == nil && l.secrets.Hides(f.stored)
	if f.stored != nil && !l.secrets.Hides(f.stored) {
		shown.Value = formatText(f.schema, f.stored)
	}

	for _, member := range variables.Members(f.schema) {
		shown.Choices = append(shown.Choices, formatText(f.schema, redact.Copy(l.secrets, member)))
	}
	// The list also offers a value that is not allowed, if the field has it, so that the page shows what is rendered.
	if text := shown.Text(); shown.Choices != nil && text != "" && !slices.Contains(shown.Choices, text) {
		shown.Choices = append(shown.Choices, text)
	}

	if isHidden {
		shown.Placeholder = redact.Mark
		shown.Note = "The value is from a Secret. It stays until you type another."
		return
	}
	l.describeEmpty(shown, f)
}

// describeEmpty gives a field the placeholder and the note that say what holds while it is empty.
func (l layout) describeEmpty(shown *html.Field, f *field) {
	defaultValue, isInForce := l.defaultOf(f)
	example := variables.Decode(f.schema.Example)

	switch {
	case isInForce:
		shown.Placeholder = formatText(f.schema, redact.Copy(l.secrets, defaultValue))
		shown.Note = "Empty means the default."
		if !model.Equal(defaultValue, variables.Decode(f.schema.Default)) {
			shown.Note = "This default holds only while all of " + outermostUnset(f).path().String() + " is unset."
		}
	case defaultValue != nil:
		shown.Note = fmt.Sprintf("The default, %s, is not in force while %s is unset.", model.Brief(defaultValue), l.outermostAbsent(f).path())
	case example != nil && shown.Choices == nil:
		shown.Placeholder = formatText(f.schema, redact.Copy(l.secrets, example))
		shown.Note = "Unset; the grey text is an example."
	case shown.IsYAML:
		shown.Note = "An " + f.schema.Type + ", in YAML."
	}

	if shown.Text() != "" {
		shown.Note = ""
	}
}

// defaultOf returns the value that a field gets if it is left unset. isInForce is false if Cluster API
// does not add that value, because an object around the field is unset too.
func (l layout) defaultOf(f *field) (value any, isInForce bool) {
	// Without a value of its own, an override leaves the variable to the Cluster.
	if f.parent == nil || f.isOverride() {
		return nil, false
	}

	own := variables.Decode(f.schema.Default)
	if f.isSet() {
		return own, own != nil
	}
	if l.outermostAbsent(f.parent) != nil {
		return own, false
	}
	return f.path().Lookup(l.inForce)
}

// outermostAbsent returns the outermost of a field and its groups that has no value, not even from a default. It is nil if there is none.
func (l layout) outermostAbsent(f *field) *field {
	if f.parent == nil {
		return nil
	}
	if outer := l.outermostAbsent(f.parent); outer != nil {
		return outer
	}

	_, hasValue := f.path().Lookup(l.inForce)
	if !hasValue || (f.isOverride() && !f.isSet()) {
		return f
	}
	return nil
}

// outermostUnset returns the outermost group around an unset field in which nothing is set, or else the field.
func outermostUnset(f *field) *field {
	for f.parent.parent != nil && !f.parent.isSet() {
		f = f.parent
	}
	return f
}

// requiredTag says whether the user has to give a field a value. It is empty if they need not.
func (l layout) requiredTag(f *field) string {
	if f.parent == nil || f.isOverride() || !slices.Contains(f.parent.schema.Required, f.name) || f.schema.Default != nil {
		return ""
	}
	if f.parent.parent != nil && !f.parent.isSet() && l.requiredTag(f.parent) != "required" {
		return "required if " + f.parent.name + " is set"
	}
	return "required"
}

// stateTag says in a word what a group holds. It is empty for an object that has some values.
func (l layout) stateTag(f *field) string {
	value := f.value(faults{})
	switch {
	case value == nil && l.outermostAbsent(f) == nil:
		return "default"
	case value == nil:
		return "unset"
	case f.shape == asList:
		return model.Count(len(f.children), "item")
	case model.IsEmpty(value):
		return "{}"
	default:
		return ""
	}
}

// buttonsOf returns what the user can do to a field, beside typing in it.
func buttonsOf(f *field) []html.Button {
	var buttons []html.Button
	add := func(label, action string) { buttons = append(buttons, html.Button{Label: label, Action: action}) }

	if f.shape == asList {
		add("Add an item", actionAdd)
	}

	switch {
	case f.isItem():
		add("Remove the item", actionRemove)
	case f.shape == asObject && !f.isSet():
		add("Set to {}", actionSetEmpty)
	case f.shape == asList && !f.isSet():
		add("Set to []", actionSetEmpty)
	case f.shape != asText && !f.isOverride():
		add("Unset", actionRemove)
	}
	if f.isOverride() {
		add("Remove the override", actionRemove)
	}

	switch {
	case f.shape != asText:
		add("Edit as YAML", actionShowYAML)
	case hasProperties(f.schema) || hasProperties(f.schema.Items):
		add("Edit as fields", actionShowFields)
	}
	return buttons
}
