package suite

import (
	"maps"
	"slices"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// newEdits turns the settings of the test or step at path into edits of the Cluster,
// in the order in which they take effect. It reports the mistakes in them.
func (d *decoder) newEdits(path fieldpath.Path, settings Settings) []input.Edit {
	var edits []input.Edit
	if len(settings.MergePatch) > 0 {
		edits = append(edits, input.MergePatch(d.editLabel(path.Child("mergePatch")), settings.MergePatch))
	}
	if settings.Class != "" {
		edits = append(edits, input.Rebase(d.editLabel(path.Child("class")), settings.Class))
	}
	if settings.Version != "" {
		edits = append(edits, input.Version(d.editLabel(path.Child("version")), settings.Version))
	}

	return slices.Concat(
		edits,
		d.removeWorkerEdits(path.Child("removeWorkers"), settings.RemoveWorkers),
		d.addWorkerEdits(path.Child("addWorkers"), settings.AddWorkers),
		d.replicaEdits(path.Child("replicas"), settings.Replicas),
		d.variableEdits(path.Child("variables"), "", settings.Variables),
		d.overrideEdits(path.Child("overrides"), settings.Overrides),
	)
}

// editLabel returns the suite's file and line for the setting at path. A problem with
// the edited value is shown there, because the Cluster's own file does not have that value.
func (d *decoder) editLabel(path fieldpath.Path) string {
	return d.source.Locate(path).String()
}

// removeWorkerEdits returns the edits for removeWorkers, in the order of the list.
func (d *decoder) removeWorkerEdits(path fieldpath.Path, roles []string) []input.Edit {
	var edits []input.Edit
	for i, text := range roles {
		itemPath := path.Item(i)
		role := d.parseRole(itemPath, text, model.ParseWorker)
		edits = append(edits, input.RemoveWorker(d.editLabel(itemPath), role))
	}
	return edits
}

// addWorkerEdits returns the edits for addWorkers, sorted by role.
func (d *decoder) addWorkerEdits(path fieldpath.Path, workers map[string]Worker) []input.Edit {
	var edits []input.Edit
	for _, key := range slices.Sorted(maps.Keys(workers)) {
		workerPath := path.Child(key)
		worker := workers[key]
		if worker.Class == "" {
			d.fail(workerPath, "the worker needs a class")
		}

		role := d.parseRole(workerPath, key, model.ParseWorker)
		edits = append(edits, input.AddWorker(d.editLabel(workerPath), role, worker.Class, (*int)(worker.Replicas)))
	}
	return edits
}

// replicaEdits returns the edits for replicas, sorted by role.
func (d *decoder) replicaEdits(path fieldpath.Path, replicas map[string]*Number) []input.Edit {
	var edits []input.Edit
	for _, key := range slices.Sorted(maps.Keys(replicas)) {
		entryPath := path.Child(key)
		role := d.parseRole(entryPath, key, model.ParseOwner)
		if replicas[key] == nil {
			edits = append(edits, input.UnsetReplicas(d.editLabel(entryPath), role))
			continue
		}
		edits = append(edits, input.Replicas(d.editLabel(entryPath), role, int(*replicas[key])))
	}
	return edits
}

// overrideEdits returns the edits for overrides, sorted by role and then by name.
func (d *decoder) overrideEdits(path fieldpath.Path, overrides map[string]map[string]Value) []input.Edit {
	var edits []input.Edit
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		entryPath := path.Child(key)
		role := d.parseRole(entryPath, key, model.ParseOwner)
		edits = append(edits, d.variableEdits(entryPath, role, overrides[key])...)
	}
	return edits
}

// variableEdits returns the edits that set or unset variables, sorted by name.
// They are overrides of the role or, if the role is empty, the Cluster's own variables.
func (d *decoder) variableEdits(path fieldpath.Path, role model.Role, values map[string]Value) []input.Edit {
	var edits []input.Edit
	for _, name := range slices.Sorted(maps.Keys(values)) {
		variable := input.Variable{
			Role:  role,
			Name:  name,
			Value: values[name],
			Unset: string(values[name]) == "null",
			// A matrix may have null among its values for a variable that the Cluster does not set.
			MayBeUnset: true,
		}
		edits = append(edits, variable.By(d.editLabel(path.Child(name))))
	}
	return edits
}
