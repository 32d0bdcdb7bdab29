package describe

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A Subject is a class with the variables that Cluster API found for it.
type Subject struct {
	// Class has the text ${VAR} where a value is missing.
	Class *input.Class
	// Variables are the class's own in its order, followed by those of its extensions.
	Variables []Definition
	// Skipped names the external patches that may define further variables, and were not asked.
	Skipped []string
	// Unset has a problem for each ${VAR} without a value on which it depends whether a Cluster is valid.
	Unset []model.Problem
}

// A Definition is one variable as Cluster API knows it.
type Definition struct {
	Name       string
	IsRequired bool
	Schema     variables.Schema
	// Labels and Annotations are the variable's own, which v1beta1 has beside the schema.
	Labels      map[string]string
	Annotations map[string]string
	// Patches names the external patches that define the variable, and so are sent its value.
	Patches []string
}

// Admit has Cluster API judge the variables of a class, and ask its extensions for theirs.
// Nothing else in the class is judged. It returns the warnings about the variables, also with an error.
func (in *Input) Admit(ctx context.Context, running *engine.Engine, class *input.Class) (Subject, []model.Notice, error) {
	reduced, err := in.reduce(class)
	if err != nil {
		return Subject{}, nil, err
	}

	step := running.Run(ctx, nil, reduced)[0].Install
	warnings := in.warningsOf(class, step)
	if step.Err != nil {
		return Subject{}, warnings, in.explain(class, step.Err)
	}

	marked := definitionsOf(step.Class)
	definitions, err := in.unset.restoreVariables(marked)
	if err != nil {
		return Subject{}, warnings, fmt.Errorf("reading the variables of %s: %w", class.Title(), err)
	}

	content, _ := model.ReplaceText(class.Object.Object, in.unset.restore).(map[string]any)
	restored := *class
	restored.Object = class.WithContent(&unstructured.Unstructured{Object: content})

	subject := Subject{Class: &restored, Variables: definitions, Skipped: reduced.SkippedPatches()}
	subject.Unset = in.unset.problemsIn(
		class.GetName(),
		class.KubernetesVersions(),
		WorkerClasses(class, model.GroupMachineDeployment),
		WorkerClasses(class, model.GroupMachinePool),
		marked,
	)
	return subject, warnings, nil
}

// reduce returns a class that has only what defines another's variables, and two empty templates.
// Cluster API can judge that one without the real templates, their CRDs and the values of their ${VAR}s.
func (in *Input) reduce(class *input.Class) (*input.Class, error) {
	infrastructure := emptyTemplate(class, "infrastructure", "EmptyClusterTemplate")
	controlPlane := emptyTemplate(class, "controlplane", "EmptyControlPlaneTemplate")
	spec := map[string]any{
		"infrastructure": referenceTo(class, infrastructure),
		"controlPlane":   referenceTo(class, controlPlane),
	}
	if declared, isDeclared := fieldpath.Keys("spec", "variables").Lookup(class.Object.Object); isDeclared {
		spec["variables"] = declared
	}
	if patches := patchesWithVariables(class); len(patches) > 0 {
		spec["patches"] = patches
	}

	content := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	content.SetGroupVersionKind(class.GroupVersionKind())
	content.SetNamespace(class.GetNamespace())
	content.SetName(class.GetName())

	shared, err := input.NewShared(input.Sources{
		AllowMissingCRDs:    true,
		CAPIVersion:         in.sources.CAPIVersion,
		Extensions:          in.sources.Extensions,
		SkipExternalPatches: in.sources.SkipExternalPatches,
		Strict:              in.sources.Strict,
		FeatureGates:        in.sources.FeatureGates,
	})
	if err != nil {
		return nil, err
	}
	loaded, err := shared.Load([]*manifest.Object{class.WithContent(content), infrastructure, controlPlane}, nil)
	if err != nil {
		return nil, err
	}

	reduced := loaded.Classes[0]
	// These have the settings of the input's ExtensionConfigs too.
	reduced.Extensions = class.Extensions
	return reduced, nil
}

// emptyTemplate returns a template of a kind that no provider has, in the namespace of a class.
func emptyTemplate(class *input.Class, group, kind string) *manifest.Object {
	template := &unstructured.Unstructured{Object: map[string]any{
		"spec": map[string]any{"template": map[string]any{"spec": map[string]any{}}},
	}}
	template.SetAPIVersion(group + ".cluster.x-k8s.io/v1")
	template.SetKind(kind)
	template.SetNamespace(class.GetNamespace())
	template.SetName("empty")
	return manifest.Built(template, class.File.Name)
}

// referenceTo returns the part of a class that refers to a template.
func referenceTo(class *input.Class, template *manifest.Object) map[string]any {
	reference := map[string]any{"apiVersion": template.GetAPIVersion(), "kind": template.GetKind(), "name": template.GetName()}
	return map[string]any{referenceField(class): reference}
}

// patchesWithVariables returns the external patches of a class that define variables, as they are written.
func patchesWithVariables(class *input.Class) []any {
	var patches []any
	for _, handler := range class.Handlers(input.DiscoverVariables) {
		path, _ := fieldpath.Keys("spec", "patches").Find(class.Object.Object, "name", handler.Patch)
		patch, _ := path.Lookup(class.Object.Object)
		patches = append(patches, patch)
	}
	return patches
}

// warningsOf returns the warnings from installing a reduced class, without those about its empty templates.
func (in *Input) warningsOf(class *input.Class, step engine.Step) []model.Notice {
	var warnings []model.Notice
	for _, notice := range step.Notices {
		isAboutTemplates := notice.Reason == model.ReasonMissingCRD || notice.Reason == model.ReasonWebhooksSkipped
		if notice.Kind != model.Note && !isAboutTemplates {
			notice.Problem = in.asWritten(class, notice.Problem)
			warnings = append(warnings, notice)
		}
	}
	return warnings
}

// explain turns the error from installing a reduced class into one about the class as it is written.
func (in *Input) explain(class *input.Class, err error) error {
	// These are the error's own problems, so changing them changes the error.
	problems := model.ProblemsIn(err)

	var unset []model.Problem
	for i, problem := range problems {
		unset = append(unset, in.unset.problemsIn(problem.Message, variableAt(class, problem.Path))...)
		problems[i] = in.asWritten(class, problem)
	}

	// A marker may be all that was refused, as in the default of a number.
	if len(unset) > 0 {
		return model.Lack(unset...)
	}
	return err
}

// variableAt returns the declaration of the variable that a path leads into, or nil.
func variableAt(class *input.Class, path fieldpath.Path) any {
	for _, item := range fieldpath.Keys("spec", "variables").Items(class.Object.Object) {
		if path.HasPrefix(item) {
			declaration, _ := item.Lookup(class.Object.Object)
			return declaration
		}
	}
	return nil
}

// asWritten gives a problem of a reduced class the name and the lines of the user's own. Its patches have other indexes.
func (in *Input) asWritten(class *input.Class, problem model.Problem) model.Problem {
	problem.Object = in.unset.restore(problem.Object)
	if problem.Patch != "" {
		problem.Position = class.LocatePatch(problem.Patch)
	}
	return problem
}

// definitionsOf returns the variables of a reconciled class. Its status has them sorted by name, which loses the author's order.
func definitionsOf(stored *clusterv1.ClusterClass) []Definition {
	var definitions []Definition
	for _, variable := range stored.Status.Variables {
		// Cluster API refuses a class in which the definitions of one variable differ.
		first := variable.Definitions[0]
		metadata := first.DeprecatedV1Beta1Metadata //nolint:staticcheck // Classes in v1beta1 still have it.
		definition := Definition{
			Name:        variable.Name,
			IsRequired:  ptr.Deref(first.Required, false),
			Schema:      first.Schema.OpenAPIV3Schema,
			Labels:      metadata.Labels,
			Annotations: metadata.Annotations,
		}
		for _, each := range variable.Definitions {
			if each.From != clusterv1.VariableDefinitionFromInline {
				definition.Patches = append(definition.Patches, each.From)
			}
		}
		definitions = append(definitions, definition)
	}

	declared := stored.Spec.Variables
	rank := func(definition Definition) int {
		index := slices.IndexFunc(declared, func(variable clusterv1.ClusterClassVariable) bool { return variable.Name == definition.Name })
		if index < 0 {
			return len(declared)
		}
		return index
	}
	slices.SortStableFunc(definitions, func(a, b Definition) int { return rank(a) - rank(b) })
	return definitions
}
