package builder

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// workerTemplates are the two templates of a MachineDeployment class or a MachinePool class.
type workerTemplates struct {
	class              string
	machine, bootstrap TemplateBuilder
	// machineFrom and bootstrapFrom name the field or the call that gave each template, for errors.
	machineFrom, bootstrapFrom string
}

// withOwn replaces the provider's templates with those of the worker class that are not nil.
func (w workerTemplates) withOwn(constructor string, machine, bootstrap *TemplateBuilder) workerTemplates {
	if machine != nil {
		w.machine = *machine
		w.machineFrom = fmt.Sprintf("%s(%q).Machine", constructor, w.class)
	}
	if bootstrap != nil {
		w.bootstrap = *bootstrap
		w.bootstrapFrom = fmt.Sprintf("%s(%q).Bootstrap", constructor, w.class)
	}
	return w
}

// workerTemplates returns the templates of each MachineDeployment class.
func (b ClassBuilder) workerTemplates() []workerTemplates {
	var all []workerTemplates
	for _, worker := range b.workers {
		all = append(all, worker.templates(b.provider))
	}
	return all
}

// poolTemplates returns the templates of each MachinePool class.
func (b ClassBuilder) poolTemplates() []workerTemplates {
	var all []workerTemplates
	for _, pool := range b.pools {
		all = append(all, pool.templates(b.provider))
	}
	return all
}

// A templateUse is a template that a class refers to, with the field or the call that gave it.
type templateUse struct {
	from     string
	template TemplateBuilder
}

// templateUses returns every use of a template in the class.
func (b ClassBuilder) templateUses() []templateUse {
	uses := []templateUse{
		{"Provider.InfrastructureCluster", b.provider.InfrastructureCluster},
		{"Provider.ControlPlane", b.provider.ControlPlane},
	}
	if !b.provider.ControlPlaneMachine.isZero() {
		uses = append(uses, templateUse{"Provider.ControlPlaneMachine", b.provider.ControlPlaneMachine})
	}

	workers := slices.Concat(b.workerTemplates(), b.poolTemplates())
	for _, worker := range workers {
		uses = append(uses, templateUse{worker.machineFrom, worker.machine})
	}
	for _, worker := range workers {
		uses = append(uses, templateUse{worker.bootstrapFrom, worker.bootstrap})
	}
	return uses
}

// buildTemplates returns each template that the class refers to once, and records their mistakes in found.
func (b ClassBuilder) buildTemplates(found *mistakes) []*unstructured.Unstructured {
	var templates []*unstructured.Unstructured
	// origins has the field or the call that gave each of the templates.
	var origins []string
	for _, use := range b.templateUses() {
		if slices.Contains(origins, use.from) {
			continue
		}
		template, inTemplate := use.template.build()
		b.provider.checkIndexes(use.template, &inTemplate)
		if len(inTemplate) > 0 {
			found.addIn(use.from, inTemplate)
			continue
		}

		earlier := slices.IndexFunc(templates, func(other *unstructured.Unstructured) bool {
			return other.GroupVersionKind().GroupKind() == template.GroupVersionKind().GroupKind() && other.GetName() == template.GetName()
		})
		if earlier < 0 {
			templates = append(templates, template)
			origins = append(origins, use.from)
			continue
		}
		if !reflect.DeepEqual(templates[earlier], template) {
			found.addf("%s: %s %s differs from the one of %s; give it another name with Named",
				use.from, template.GetKind(), template.GetName(), origins[earlier])
		}
	}
	return templates
}
