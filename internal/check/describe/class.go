package describe

import (
	"maps"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/model"
)

// A Class is the reference of one ClusterClass. It has nothing that depends on where the input lies.
type Class struct {
	Name string `redact:"-"`
	// MachineDeployments and MachinePools are the names of the worker classes.
	MachineDeployments []string `redact:"-"`
	MachinePools       []string `redact:"-"`
	// KubernetesVersions is empty if the class allows any version.
	KubernetesVersions []string
	Variables          []Field
	Patches            []Patch
	// Skipped names the external patches whose variables are missing.
	Skipped []string `redact:"-"`
	// HasUnreadPatches is set if a patch does not parse, so that the variables may reach more than is listed.
	HasUnreadPatches bool
}

// A Patch is one of a class's patches.
type Patch struct {
	Name        string `redact:"-"`
	Description string
	EnabledIf   string
	// IsExternal is set if an extension answers the patch. What that writes is not known.
	IsExternal bool
	Writes     []Write
}

// A Write is one operation of a patch.
type Write struct {
	Patch string `redact:"-"`
	// Op and Path are those of the JSON patch. The path is in the template.
	Op   string `redact:"-"`
	Path string
	// Roles are those whose templates the operation changes. A worker's role has the name of its class.
	Roles []string `redact:"-"`
}

// Describe returns the reference of the class.
func (s Subject) Describe() Class {
	_, patches, _ := lint.Declared(s.Class)
	uses, isComplete := lint.VariableUses(s.Class)
	class := Class{
		Name:               s.Class.GetName(),
		MachineDeployments: WorkerClasses(s.Class, model.GroupMachineDeployment),
		MachinePools:       WorkerClasses(s.Class, model.GroupMachinePool),
		KubernetesVersions: s.Class.KubernetesVersions(),
		Skipped:            s.Skipped,
		HasUnreadPatches:   !isComplete,
	}

	reach := reach{uses: uses, writes: map[operationKey]Write{}}
	for _, source := range patches {
		patch := Patch{Name: source.Name, Description: source.Description, EnabledIf: source.EnabledIf, IsExternal: source.External != nil}
		patch.Writes = reach.addWrites(s.Class, source)
		class.Patches = append(class.Patches, patch)
	}

	for _, definition := range s.Variables {
		// An extension that is sent a variable, or one that was not asked, may read all of it.
		mayBeRead := !isComplete || len(definition.Patches) > 0 || len(s.Skipped) > 0
		at := place{name: gotemplate.Name{definition.Name}, label: definition.Name, isRequired: definition.IsRequired, mayBeRead: mayBeRead}

		variable := newField(&definition.Schema, at, reach)
		variable.DefinedBy = definition.Patches
		variable.Labels = merged(definition.Labels, variable.Labels)
		variable.Annotations = merged(definition.Annotations, variable.Annotations)
		class.Variables = append(class.Variables, variable)
	}
	return class
}

// addWrites records the operations of a patch, and returns them.
func (r reach) addWrites(class *input.Class, patch clusterv1.ClusterClassPatch) []Write {
	var writes []Write
	for i, definition := range patch.Definitions {
		roles := selectedRoles(class, definition.Selector)
		for j, operation := range definition.JSONPatches {
			write := Write{Patch: patch.Name, Op: operation.Op, Path: operation.Path, Roles: roles}
			r.writes[operationKey{patch: patch.Name, definition: i, operation: j}] = write
			writes = append(writes, write)
		}
	}
	return writes
}

// merged returns the entries of two maps. Those of the second win.
func merged(first, second map[string]string) map[string]string {
	if len(first) == 0 {
		return second
	}
	all := maps.Clone(first)
	maps.Copy(all, second)
	return all
}
