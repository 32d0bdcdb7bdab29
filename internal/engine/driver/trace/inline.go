package trace

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/gotemplate"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A definition is one entry in the definitions of an inline patch. It is prepared once, and then used for every object.
type definition struct {
	clusterv1.PatchDefinition
	// index counts the definitions of the patch.
	index    int
	position model.Position
	// selected has the templates that the selector matches.
	selected map[types.UID]bool
	// operations are copied for each object. names[i] are the variables that operations[i] refers to.
	operations []model.Operation
	names      [][]gotemplate.Name
}

// followInline repeats one inline patch. Each object that the engine patches gets one run for each definition.
func (e Evidence) followInline(patchIndex int, objects []*object) {
	patch := e.Class.Spec.Patches[patchIndex]
	definitions := e.definitionsOf(patchIndex)
	conditionNames := namesInTemplate(patch.EnabledIf)

	for _, o := range objects {
		if o.item != "" {
			e.followDefinitions(o, patch, definitions, conditionNames)
		}
	}
}

// followDefinitions repeats the definitions of one patch on one object. conditionNames are the variables in its enabledIf.
func (e Evidence) followDefinitions(o *object, patch clusterv1.ClusterClassPatch, definitions []definition, conditionNames []gotemplate.Name) {
	// The engine has logged one JSON patch for each definition that it applied, in order.
	recorded := e.Recording.jsonPatches[patchOnItem{patch: patch.Name, item: o.item}]
	applied := 0
	// The engine too renders enabledIf once for an object, however many definitions select it.
	outcome := sync.OnceValues(func() (model.Outcome, string) { return e.outcome(patch.EnabledIf, o, len(recorded) > 0) })

	for _, d := range definitions {
		run := &model.Run{Position: d.position, Patch: patch.Name, Definition: d.index, Outcome: model.NotSelected}
		o.Runs = append(o.Runs, run)
		if !d.selected[o.item] {
			run.WouldTouch = o.wouldTouch(d.PatchDefinition)
			continue
		}

		run.Reads = e.reads(o, conditionNames)
		run.Outcome, run.Reason = outcome()
		if run.Outcome != model.Applied {
			run.WouldTouch = o.wouldTouch(d.PatchDefinition)
			continue
		}

		for i, operation := range d.operations {
			operation.Reads = e.reads(o, d.names[i])
			run.Operations = append(run.Operations, &operation)
		}
		if !e.Recording.finished {
			o.replay(run, d.JSONPatches)
			continue
		}
		o.applyRecorded(run, recorded[applied])
		applied++
	}
}

// definitionsOf prepares the definitions of one inline patch.
func (e Evidence) definitionsOf(patchIndex int) []definition {
	patch := e.Class.Spec.Patches[patchIndex]
	list := fieldpath.Keys("spec", "patches").Item(patchIndex).Child("definitions")

	definitions := make([]definition, len(patch.Definitions))
	for index, source := range patch.Definitions {
		path := list.Item(index)
		d := definition{
			PatchDefinition: source,
			index:           index,
			position:        e.Cluster.Class.Locate(path),
			selected:        selectedItems(source.Selector, e.Recording.request),
		}
		for i, jsonPatch := range source.JSONPatches {
			d.operations = append(d.operations, model.Operation{
				Position:   e.Cluster.Class.Locate(path.Child("jsonPatches").Item(i)),
				Patch:      patch.Name,
				Definition: index,
				Index:      i,
				Op:         jsonPatch.Op,
				Pointer:    jsonPatch.Path,
			})
			d.names = append(d.names, namesInValue(jsonPatch.ValueFrom))
		}
		definitions[index] = d
	}
	return definitions
}

// outcome decides whether a patch is enabled for an object that its selector matches, and if not, says why.
// It renders enabledIf only if the engine did not apply the patch, because a template may give another value each time.
func (e Evidence) outcome(enabledIf string, o *object, engineApplied bool) (outcome model.Outcome, reason string) {
	if engineApplied || enabledIf == "" {
		return model.Applied, ""
	}
	// The trace of a finished engine is built outside the time-out, so it repeats only what is known to end.
	if e.Recording.finished && isRandom(enabledIf) {
		return model.Disabled, "enabledIf depends on chance, and did not give true"
	}

	value, err := Evaluate(enabledIf, o.Variables)
	switch {
	case err != nil:
		return model.Failed, err.Error()
	case value == true && !e.Recording.finished:
		return model.Applied, ""
	case value == nil:
		return model.Disabled, "enabledIf gives nothing"
	default:
		return model.Disabled, "enabledIf gives " + model.JSON(value)
	}
}

// isRandom reports whether a template may do something else each time that it runs.
func isRandom(template string) bool {
	analysis, err := gotemplate.Analyse(template)
	return err == nil && analysis.CallsRandom
}

// applyRecorded applies the operations of a run with the values that the engine rendered for them.
func (o *object) applyRecorded(run *model.Run, jsonPatch string) {
	rendered, _ := decodeOperations([]byte(jsonPatch)) // The engine has decoded the same text.
	for i, operation := range run.Operations {
		operation.Value = rendered[i].Value
		o.apply(operation)
	}
}
