package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// A Target is the part of a class that a patch acts on. The class supplies its apiVersion and kind.
type Target struct {
	// call is the call that made the target, for errors.
	call  string
	match clusterv1.PatchSelectorMatch
	// templates picks the templates whose apiVersions and kinds the selectors get. It fails if the class has none.
	templates func(ClassBuilder) ([]TemplateBuilder, error)
}

// InfrastructureCluster targets the template of the Cluster's infrastructure.
func InfrastructureCluster() Target {
	return Target{
		call:  "InfrastructureCluster()",
		match: clusterv1.PatchSelectorMatch{InfrastructureCluster: new(true)},
		templates: func(b ClassBuilder) ([]TemplateBuilder, error) {
			return []TemplateBuilder{b.provider.InfrastructureCluster}, nil
		},
	}
}

// ControlPlane targets the template of the control plane.
func ControlPlane() Target {
	return Target{
		call:  "ControlPlane()",
		match: clusterv1.PatchSelectorMatch{ControlPlane: new(true)},
		templates: func(b ClassBuilder) ([]TemplateBuilder, error) {
			return []TemplateBuilder{b.provider.ControlPlane}, nil
		},
	}
}

// ControlPlaneMachines targets the template of the control plane's machines.
func ControlPlaneMachines() Target {
	return Target{
		call:  "ControlPlaneMachines()",
		match: clusterv1.PatchSelectorMatch{ControlPlane: new(true)},
		templates: func(b ClassBuilder) ([]TemplateBuilder, error) {
			if b.provider.ControlPlaneMachine.isZero() {
				return nil, errors.New("the control plane has no machines, because Provider.ControlPlaneMachine is not set")
			}
			return []TemplateBuilder{b.provider.ControlPlaneMachine}, nil
		},
	}
}

// WorkerMachines targets the machine template of a MachineDeployment class.
// A "*" at the start or the end of the name stands for any text, so "*" targets all.
func WorkerMachines(class string) Target {
	return workerTarget("WorkerMachines", class, func(w workerTemplates) TemplateBuilder { return w.machine })
}

// WorkerBootstrap targets the bootstrap template of a MachineDeployment class. The name is as in [WorkerMachines].
func WorkerBootstrap(class string) Target {
	return workerTarget("WorkerBootstrap", class, func(w workerTemplates) TemplateBuilder { return w.bootstrap })
}

// PoolMachines targets the infrastructure template of a MachinePool class. The name is as in [WorkerMachines].
func PoolMachines(class string) Target {
	return poolTarget("PoolMachines", class, func(w workerTemplates) TemplateBuilder { return w.machine })
}

// PoolBootstrap targets the bootstrap template of a MachinePool class. The name is as in [WorkerMachines].
func PoolBootstrap(class string) Target {
	return poolTarget("PoolBootstrap", class, func(w workerTemplates) TemplateBuilder { return w.bootstrap })
}

// Selector targets whatever a selector of Cluster API's matches, such as several worker classes in one definition.
// The builder does not compare it with the class.
func Selector(selector clusterv1.PatchSelector) Target {
	return Target{
		call:  "Selector",
		match: *selector.MatchResources.DeepCopy(),
		templates: func(ClassBuilder) ([]TemplateBuilder, error) {
			if selector.APIVersion == "" || selector.Kind == "" {
				return nil, errors.New("it needs an apiVersion and a kind")
			}
			return []TemplateBuilder{Template(selector.APIVersion, selector.Kind, "")}, nil
		},
	}
}

// workerTarget targets one template of each MachineDeployment class that matches a pattern.
func workerTarget(function, pattern string, pick func(workerTemplates) TemplateBuilder) Target {
	return Target{
		call:  fmt.Sprintf("%s(%q)", function, pattern),
		match: clusterv1.PatchSelectorMatch{MachineDeploymentClass: &clusterv1.PatchSelectorMatchMachineDeploymentClass{Names: []string{pattern}}},
		templates: func(b ClassBuilder) ([]TemplateBuilder, error) {
			return pickMatching("MachineDeployment", b.workerTemplates(), pattern, pick)
		},
	}
}

// poolTarget targets one template of each MachinePool class that matches a pattern.
func poolTarget(function, pattern string, pick func(workerTemplates) TemplateBuilder) Target {
	return Target{
		call:  fmt.Sprintf("%s(%q)", function, pattern),
		match: clusterv1.PatchSelectorMatch{MachinePoolClass: &clusterv1.PatchSelectorMatchMachinePoolClass{Names: []string{pattern}}},
		templates: func(b ClassBuilder) ([]TemplateBuilder, error) {
			return pickMatching("MachinePool", b.poolTemplates(), pattern, pick)
		},
	}
}

// pickMatching returns one template of each worker class that matches a pattern, or an error if none matches.
func pickMatching(kind string, workers []workerTemplates, pattern string, pick func(workerTemplates) TemplateBuilder) ([]TemplateBuilder, error) {
	if len(workers) == 0 {
		return nil, fmt.Errorf("the class has no %s classes", kind)
	}

	var names []string
	var templates []TemplateBuilder
	for _, worker := range workers {
		names = append(names, worker.class)
		if matchesName(pattern, worker.class) {
			templates = append(templates, pick(worker))
		}
	}
	if len(templates) == 0 {
		return nil, fmt.Errorf("no %s class matches; the class has %s", kind, strings.Join(names, ", "))
	}
	return templates, nil
}

// matchesName reports whether a name in a selector matches a worker class, by Cluster API's rules.
func matchesName(pattern, class string) bool {
	if suffix, found := strings.CutPrefix(pattern, "*"); found {
		return strings.HasSuffix(class, suffix)
	}
	if prefix, found := strings.CutSuffix(pattern, "*"); found {
		return strings.HasPrefix(class, prefix)
	}
	return pattern == class
}

// selectors returns a selector for each apiVersion and kind that the target has in a class.
// There are several if a wildcard matches worker classes whose templates are of different kinds.
func (t Target) selectors(class ClassBuilder) ([]clusterv1.PatchSelector, error) {
	if t.templates == nil {
		return nil, errors.New("On: a Target is a zero value; make it with a function such as WorkerMachines")
	}
	templates, err := t.templates(class)
	if err != nil {
		return nil, fmt.Errorf("On(%s): %w", t.call, err)
	}

	var selectors []clusterv1.PatchSelector
	for _, template := range templates {
		reference := template.reference
		isKnown := slices.ContainsFunc(selectors, func(known clusterv1.PatchSelector) bool {
			return known.APIVersion == reference.APIVersion && known.Kind == reference.Kind
		})
		if !isKnown {
			selectors = append(selectors, clusterv1.PatchSelector{APIVersion: reference.APIVersion, Kind: reference.Kind, MatchResources: *t.match.DeepCopy()})
		}
	}
	return selectors, nil
}
