package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A ClassChange is all that differs between two versions of a class, or between a Cluster's old class and its new one.
type ClassChange struct {
	// Before and After are NAMESPACE/NAME. They differ in a rebase.
	Before, After string `redact:"-"`
	Edits         []ClassEdit
}

// A Part is a kind of thing in a class.
type Part string

// The parts.
const (
	PartVariable    Part = "variable"
	PartPatch       Part = "patch"
	PartWorkerClass Part = "worker class"
	PartTemplate    Part = "template"
	PartField       Part = "field"
)

// A ClassEdit is one difference between two classes, as their authors would say it.
type ClassEdit struct {
	// Position is in the new class or, for what is removed, in the old.
	model.Position
	Part Part
	Name string
	// Text follows the name in a sentence.
	Text string
	// Breaks says which of the Clusters that are valid today are no longer. It is empty if all stay valid.
	Breaks string
	// Field, if it has a value on either side, is shown as a diff of its lines.
	Field Field
}

// A classComparison collects the edits that lead from one class to another.
type classComparison struct {
	old, class *input.Class
	edits      []ClassEdit
}

// compareClasses returns what differs between two classes. It has no edits for a flavor.
func compareClasses(old, class *input.Class) ClassChange {
	c := &classComparison{old: old, class: class}
	if !old.IsFlavor() && !class.IsFlavor() {
		c.compareVariables()
		c.comparePatches()
		c.compareWorkerClasses()
		c.compareVersions()
		c.compareRest()
		c.compareTemplates()
	}
	return ClassChange{Before: fullNameOf(old), After: fullNameOf(class), Edits: c.edits}
}

func fullNameOf(class *input.Class) string { return class.GetNamespace() + "/" + class.GetName() }

// changedPatches returns the names of the patches that are new, edited or removed.
func (c ClassChange) changedPatches() []string {
	var names []string
	for _, edit := range c.Edits {
		if edit.Part == PartPatch && !slices.Contains(names, edit.Name) {
			names = append(names, edit.Name)
		}
	}
	return names
}

// comparePatches adds an edit for each patch that is removed, new or edited, and one if they run in another order.
func (c *classComparison) comparePatches() {
	_, oldPatches, _ := lint.Declared(c.old)
	_, patches, _ := lint.Declared(c.class)
	find := func(list []clusterv1.ClusterClassPatch, name string) int {
		return slices.IndexFunc(list, func(patch clusterv1.ClusterClassPatch) bool { return patch.Name == name })
	}

	for _, old := range oldPatches {
		if find(patches, old.Name) < 0 {
			c.edits = append(c.edits, ClassEdit{Position: c.old.LocatePatch(old.Name), Part: PartPatch, Name: old.Name, Text: "is removed"})
		}
	}

	latest := -1
	for _, patch := range patches {
		edit := ClassEdit{Position: c.class.LocatePatch(patch.Name), Part: PartPatch, Name: patch.Name}
		index := find(oldPatches, patch.Name)
		if index < 0 {
			edit.Text = "is new" + describePatch(patch)
			c.edits = append(c.edits, edit)
			continue
		}

		c.comparePatch(edit, oldPatches[index], patch)
		if index < latest {
			edit.Text = "now runs after " + oldPatches[latest].Name
			c.edits = append(c.edits, edit)
		}
		latest = max(latest, index)
	}
}

// describePatch says how large a new patch is, and when it runs.
func describePatch(patch clusterv1.ClusterClassPatch) string {
	text := ", and external"
	if patch.External == nil {
		count := 0
		for _, definition := range patch.Definitions {
			count += len(definition.JSONPatches)
		}
		text = ", with " + model.Count(count, "operation")
	}
	if patch.EnabledIf != "" {
		text += "; it runs if " + conditionText(patch.EnabledIf)
	}
	return text
}

// conditionText returns an enabledIf on one line.
func conditionText(enabledIf string) string {
	if enabledIf == "" {
		return "(always)"
	}
	return strings.Join(strings.Fields(enabledIf), " ")
}

// comparePatch adds copies of an edit for what differs in one patch. Its description has no effect, and does not count.
func (c *classComparison) comparePatch(edit ClassEdit, old, patch clusterv1.ClusterClassPatch) {
	if old.EnabledIf != patch.EnabledIf {
		edit.Text = "has another enabledIf: " + conditionText(old.EnabledIf) + " → " + conditionText(patch.EnabledIf)
		c.edits = append(c.edits, edit)
	}

	before, _ := model.Plain(clusterv1.ClusterClassPatch{Definitions: old.Definitions, External: old.External}) // It was decoded from JSON.
	after, _ := model.Plain(clusterv1.ClusterClassPatch{Definitions: patch.Definitions, External: patch.External})
	if !model.Equal(before, after) {
		edit.Text = "is edited"
		edit.Field = Field{Before: &before, After: &after}
		c.edits = append(c.edits, edit)
	}
}

// workerLists are the fields of a class that hold its worker classes.
var workerLists = []fieldpath.Path{fieldpath.Keys("spec", "workers", "machineDeployments"), fieldpath.Keys("spec", "workers", "machinePools")}

// compareWorkerClasses adds an edit for each worker class that is removed or new, and for each changed field of the others.
func (c *classComparison) compareWorkerClasses() {
	for _, list := range workerLists {
		names := c.class.Texts(list, "class")
		for _, name := range c.old.Texts(list, "class") {
			if oldPath, _ := list.Find(c.old.Object.Object, "class", name); !slices.Contains(names, name) {
				c.edits = append(c.edits, ClassEdit{Position: c.old.Locate(oldPath), Part: PartWorkerClass, Name: name, Text: "is removed", Breaks: "use it"})
			}
		}

		for _, name := range names {
			path, _ := list.Find(c.class.Object.Object, "class", name)
			oldPath, isOld := list.Find(c.old.Object.Object, "class", name)
			if !isOld {
				c.edits = append(c.edits, ClassEdit{Position: c.class.Locate(path), Part: PartWorkerClass, Name: name, Text: "is new"})
				continue
			}
			for _, found := range c.differencesAt(oldPath, path) {
				c.edits = append(c.edits, c.fieldEdit(PartWorkerClass, name, "has another "+found.label, found))
			}
		}
	}
}

// differencesAt compares a part of the old class with one of the new. It finds nothing across API versions, whose fields have other names.
func (c *classComparison) differencesAt(oldPath, path fieldpath.Path) []difference {
	if c.old.GetAPIVersion() != c.class.GetAPIVersion() {
		return nil
	}
	before, wasSet := oldPath.Lookup(c.old.Object.Object)
	after, isSet := path.Lookup(c.class.Object.Object)
	return difference{before: side{path: oldPath, value: before, present: wasSet}, after: side{path: path, value: after, present: isSet}}.split()
}

// fieldEdit returns the edit for a changed field of the class.
func (c *classComparison) fieldEdit(part Part, name, text string, found difference) ClassEdit {
	class, path := pickSide(found, c.old, c.class)
	return ClassEdit{Position: class.Locate(path), Part: part, Name: name, Text: text, Field: newField(found)}
}

// compareRest adds an edit for each other changed field of the spec, or one for the move to another API version.
func (c *classComparison) compareRest() {
	if c.old.GetAPIVersion() != c.class.GetAPIVersion() {
		text := fmt.Sprintf("changes from %s to %s", c.old.GetAPIVersion(), c.class.GetAPIVersion())
		c.edits = append(c.edits, ClassEdit{Position: c.class.Position(), Part: PartField, Name: "apiVersion", Text: text})
	}

	for _, found := range c.differencesAt(fieldpath.Keys("spec"), fieldpath.Keys("spec")) {
		_, path := pickSide(found, c.old, c.class)
		if len(path) > 1 && !slices.Contains([]string{"variables", "patches", "workers", "kubernetesVersions"}, path[1].Key) {
			c.edits = append(c.edits, c.fieldEdit(PartField, "spec."+found.label, "changes", found))
		}
	}
}

// compareVersions adds an edit for the versions of Kubernetes that the class no longer allows, and one for those that it gains.
// A class that lists none allows any.
func (c *classComparison) compareVersions() {
	old := c.old.KubernetesVersions()
	listed := c.class.KubernetesVersions()
	add := func(text, breaks string) {
		position := c.class.Locate(fieldpath.Keys("spec", "kubernetesVersions"))
		c.edits = append(c.edits, ClassEdit{Position: position, Part: PartField, Name: "spec.kubernetesVersions", Text: text, Breaks: breaks})
	}
	without := func(versions, others []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(versions), func(version string) bool { return slices.Contains(others, version) }), ", ")
	}

	switch {
	case len(old) == 0 && len(listed) > 0:
		add("allows only "+strings.Join(listed, ", "), "run another version")
		return
	case len(old) > 0 && len(listed) == 0:
		add("is removed, so any version is allowed", "")
		return
	}
	if lost := without(old, listed); lost != "" {
		add("loses "+lost, "run "+lost)
	}
	if gained := without(listed, old); gained != "" {
		add("gains "+gained, "")
	}
}

// compareTemplates adds an edit for each template whose spec is edited under the same name.
func (c *classComparison) compareTemplates() {
	for _, template := range c.class.Templates {
		old := c.old.Template(template.GroupVersionKind().GroupKind(), template.GetName())
		if old == nil {
			continue
		}

		edit := ClassEdit{Position: template.Position(), Part: PartTemplate, Name: template.Title()}
		switch {
		case old.GetAPIVersion() != template.GetAPIVersion():
			edit.Text = "moves to " + template.GroupVersionKind().Version
		case !model.Equal(specOf(old), specOf(template)):
			edit.Text = "is edited in place"
			edit.Field = Field{Before: new(specOf(old)), After: new(specOf(template))}
		case !maps.Equal(old.GetLabels(), template.GetLabels()) || !maps.Equal(old.GetAnnotations(), template.GetAnnotations()):
			edit.Text = "has other labels or annotations"
		default:
			continue
		}
		c.edits = append(c.edits, edit)
	}
}

// dropTemplateDiffs takes the diffs of the templates out of a result whose Clusters show what follows from them.
func (r Result) dropTemplateDiffs() {
	if !slices.ContainsFunc(r.Clusters, func(outcome *Outcome) bool { return len(outcome.Changes) > 0 }) {
		return
	}
	for _, change := range r.ClassChanges {
		for i, edit := range change.Edits {
			if edit.Part == PartTemplate {
				change.Edits[i].Field = Field{}
			}
		}
	}
}

func specOf(object *manifest.Object) any { return object.Object["spec"] }

// classChanges compares the classes of each pair, and each further class with its old version. It has each change once.
func (c *Comparison) classChanges() []ClassChange {
	var changes []ClassChange
	isCompared := map[[2]*input.Class]bool{}
	add := func(old, class *input.Class) {
		if old == nil || class == nil || isCompared[[2]*input.Class{old, class}] {
			return
		}
		isCompared[[2]*input.Class{old, class}] = true

		// A class without a namespace has a copy in that of each Cluster, and each case of a suite has its own.
		change := compareClasses(old, class)
		isRepeat := slices.ContainsFunc(changes, func(other ClassChange) bool { return model.JSON(other.Edits) == model.JSON(change.Edits) })
		if len(change.Edits) > 0 && !isRepeat {
			changes = append(changes, change)
		}
	}

	for _, pair := range c.Pairs {
		if pair.Before != nil {
			add(pair.Before.Class, pair.After.Class)
		}
	}
	for _, class := range c.Classes {
		add(c.Before.Class(class.GetNamespace(), class.GetName()), class)
	}
	return changes
}
