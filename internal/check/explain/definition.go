package explain

import (
	"fmt"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Definition has the two things that decide whether one definition of a patch applies to an object.
type Definition struct {
	// Selector is in YAML. It is empty for an external patch, which has none.
	Selector   string
	SelectorAt model.Position
	// Mismatch says which part of the selector leaves the object out. It is empty if the object is selected.
	Mismatch string
	// Condition is the patch's enabledIf. It may be empty.
	Condition   string
	ConditionAt model.Position
}

// DefinitionOf returns the selector and the condition behind a run.
func (s Subject) DefinitionOf(run Run) Definition {
	class := s.Cluster.Class
	content := class.Object.Object
	patch, _ := fieldpath.Keys("spec", "patches").Find(content, "name", run.Patch)

	definition := Definition{
		Condition:   patch.Child("enabledIf").Text(content),
		ConditionAt: class.Locate(patch.Child("enabledIf")),
	}

	selectorPath := patch.Child("definitions").Item(run.Definition).Child("selector")
	selector, hasSelector := selectorPath.Lookup(content)
	if !hasSelector {
		return definition
	}

	text, _ := model.YAML(selector) // This cannot fail for a value that was decoded from JSON.
	definition.Selector = string(text)
	definition.SelectorAt = class.Locate(selectorPath)
	if run.Outcome == model.NotSelected {
		definition.Mismatch = s.describeMismatch(selector, run.Object)
	}
	return definition
}

// describeMismatch names the first part of a selector that does not fit the object of a role.
// Cluster API has already decided that the selector does not match, so this only looks for the words.
func (s Subject) describeMismatch(selector any, role model.Role) string {
	template := s.Topology.Trace().Of(role).Template
	kind := fieldpath.Keys("kind").Text(selector)
	apiVersion := fieldpath.Keys("apiVersion").Text(selector)

	switch {
	case template != nil && template.GetKind() != kind:
		return fmt.Sprintf("The selector's kind is %s, and this object's template is a %s.", kind, template.GetKind())
	case template != nil && template.GetAPIVersion() != apiVersion:
		return fmt.Sprintf("The selector's apiVersion is %s, and this object's template has %s.", apiVersion, template.GetAPIVersion())
	case role.Worker() != "":
		return fmt.Sprintf("This worker's class is %q, and matchResources.%sClass.names does not name it.", s.Cluster.WorkerClass(role), role.Group())
	case role == model.RoleInfrastructure:
		return "matchResources.infrastructureCluster is not true."
	default:
		return "This object belongs to the control plane, and matchResources.controlPlane is not true."
	}
}
