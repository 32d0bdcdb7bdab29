package describe

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// WorkerClasses returns the names of a class's worker classes in one group, such as model.GroupMachinePool.
func WorkerClasses(class *input.Class, group string) []string {
	return class.Texts(workersPath(group), "class")
}

// workersPath returns the list in which a class has the worker classes of a group.
func workersPath(group string) fieldpath.Path {
	return fieldpath.Keys("spec", "workers", group+"s")
}

// isV1Beta1 reports whether a class is written in the older API version.
func isV1Beta1(class *input.Class) bool {
	return class.GroupVersionKind().Version == "v1beta1"
}

// referenceField returns the name of the field in which a class refers to a template.
func referenceField(class *input.Class) string {
	if isV1Beta1(class) {
		return "ref"
	}
	return "templateRef"
}

// selectedRoles returns the roles whose templates a selector matches. A worker's role has the name of its class.
func selectedRoles(class *input.Class, selector clusterv1.PatchSelector) []string {
	match := selector.MatchResources
	controlPlane := fieldpath.Keys("spec", "controlPlane")

	var roles []string
	if ptr.Deref(match.InfrastructureCluster, false) && hasSelectedKind(class, fieldpath.Keys("spec", "infrastructure"), selector) {
		roles = append(roles, string(model.RoleInfrastructure))
	}
	if ptr.Deref(match.ControlPlane, false) && hasSelectedKind(class, controlPlane, selector) {
		roles = append(roles, string(model.RoleControlPlane))
	}
	if ptr.Deref(match.ControlPlane, false) && hasSelectedKind(class, controlPlane.Child("machineInfrastructure"), selector) {
		roles = append(roles, string(model.RoleControlPlane.Infrastructure()))
	}
	if match.MachineDeploymentClass != nil {
		roles = append(roles, selectedWorkers(class, selector, model.GroupMachineDeployment, match.MachineDeploymentClass.Names)...)
	}
	if match.MachinePoolClass != nil {
		roles = append(roles, selectedWorkers(class, selector, model.GroupMachinePool, match.MachinePoolClass.Names)...)
	}
	return roles
}

// selectedWorkers is selectedRoles for one group of workers. If the group has several classes and all match, the role has a "*".
func selectedWorkers(class *input.Class, selector clusterv1.PatchSelector, group string, patterns []string) []string {
	workers := workersPath(group).Items(class.Object.Object)

	var roles []string
	for _, part := range []string{"infrastructure", "bootstrap"} {
		var names []string
		for _, worker := range workers {
			name := worker.Child("class").Text(class.Object.Object)
			holder := worker.Child(part)
			if isV1Beta1(class) {
				holder = worker.Child("template", part)
			}

			matchesName := func(pattern string) bool { return matchesWorkerClass(pattern, name) }
			if slices.ContainsFunc(patterns, matchesName) && hasSelectedKind(class, holder, selector) {
				names = append(names, name)
			}
		}

		if len(names) > 1 && len(names) == len(workers) {
			names = []string{"*"}
		}
		for _, name := range names {
			roles = append(roles, group+"/"+name+"/"+part)
		}
	}
	return roles
}

// matchesWorkerClass reports whether one of a selector's names, which may start or end with a "*", matches a worker class.
func matchesWorkerClass(pattern, name string) bool {
	if suffix, hasStar := strings.CutPrefix(pattern, "*"); hasStar {
		return strings.HasSuffix(name, suffix)
	}
	if prefix, hasStar := strings.CutSuffix(pattern, "*"); hasStar {
		return strings.HasPrefix(name, prefix)
	}
	return pattern == name
}

// hasSelectedKind reports whether the part of a class at a path refers to a template of a selector's kind and version.
func hasSelectedKind(class *input.Class, holder fieldpath.Path, selector clusterv1.PatchSelector) bool {
	reference := holder.Child(referenceField(class))
	content := class.Object.Object
	return reference.Child("kind").Text(content) == selector.Kind && reference.Child("apiVersion").Text(content) == selector.APIVersion
}
