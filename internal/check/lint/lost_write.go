package lint

import (
	"fmt"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/input/capiversion"
	"github.com/classcheck/classcheck/internal/model"
)

// lostWrite reports an operation whose value does not reach the object,
// and an operation that a later one always overwrites.
func lostWrite(c *class) []Finding {
	lost := operationFindings{}
	overwritten := operationFindings{}
	// hasEffect marks the operations that, on at least one object, are not always overwritten.
	hasEffect := map[model.Position]bool{}

	for _, object := range c.tracedObjects() {
		for _, operation := range object.Operations() {
			isClassesFault := func(loss model.Loss) bool { return !isLossOfMadeUpValue(object, operation, loss) }
			if i := slices.IndexFunc(operation.Losses, isClassesFault); i >= 0 {
				lost.add(object, operation, Error, describeLoss(object, operation, operation.Losses[i]))
			}
			if !c.isAlwaysOverwritten(operation) {
				hasEffect[operation.Position] = true
				continue
			}
			later := operation.OverwrittenBy
			message := fmt.Sprintf("%s %s has no effect, since patch %q%s always overwrites it",
				operation.Op, operation.Pointer, later.Patch, positionSuffix(later.Position))
			overwritten.add(object, operation, Warning, message)
		}
	}

	findings := lost.list()
	for _, finding := range overwritten.list() {
		if !hasEffect[finding.Position] {
			findings = append(findings, finding)
		}
	}
	return findings
}

// isLossOfMadeUpValue reports whether a write is lost only because of the value that classcheck has made up.
// A server takes false, 0 and an empty text for "not set", and so drops them or puts a default in their place.
func isLossOfMadeUpValue(object tracedObject, operation *model.Operation, loss model.Loss) bool {
	if !loss.Copied || !model.IsEmpty(loss.Wrote) {
		return false
	}
	return slices.ContainsFunc(operation.Reads, func(read model.Read) bool { return isMadeUp(object.cluster, read) })
}

// describeLoss says what became of a value that an operation lost.
func describeLoss(object tracedObject, operation *model.Operation, loss model.Loss) string {
	neverReaches := fmt.Sprintf("what it writes to %s never reaches the %s", loss.Path, object.Kind)

	switch {
	case !loss.Copied && object.cluster.Class.Target.Minor.Before(capiversion.MetadataPatchesSince):
		return neverReaches + ": Cluster API takes only spec.template.spec from a patched template"
	case !loss.Copied:
		return neverReaches + ": Cluster API takes only spec.template.spec and the labels and annotations from a template"
	case operation.Op == "remove":
		return fmt.Sprintf("it removes %s, but the %s gets %s there all the same%s",
			loss.Path, object.Kind, model.Brief(loss.Got), describeReplacement(object, operation))
	case loss.Present:
		return fmt.Sprintf("%s: it gets %s in place of %s%s",
			neverReaches, model.Brief(loss.Got), model.Brief(loss.Wrote), describeReplacement(object, operation))
	default:
		return neverReaches + ": the server or a conversion drops it"
	}
}

// describeReplacement says where the value comes from that took the place of an operation's,
// as in ", from a default". It returns "" if the trace does not tell.
func describeReplacement(object tracedObject, operation *model.Operation) string {
	for _, field := range object.Fields {
		wasWritten := slices.ContainsFunc(field.Before, func(write model.Write) bool { return write.Operation == operation })
		wasRemoved := operation.Op == "remove" && operation.Touches(field.Path)
		if field.Source == model.SourcePatch || (!wasWritten && !wasRemoved) {
			continue
		}

		if field.Source == model.SourceDefault {
			return ", from a default" + positionSuffix(field.Position)
		}
		return ", from the topology controller" + positionSuffix(field.Position)
	}
	return ""
}

// isAlwaysOverwritten reports whether a later operation overwrites this one whenever it runs.
// A later patch that has a condition of its own, or is for fewer workers, is a deliberate exception.
func (c *class) isAlwaysOverwritten(operation *model.Operation) bool {
	later := operation.OverwrittenBy
	if operation.Fate != model.Overwritten || later == nil {
		return false
	}
	if operation.External || later.External {
		return false
	}
	// An empty value only makes room for later ones, and a patch may remove what it needed for a moment.
	isCleanedUp := later.Op == "remove" && later.Patch == operation.Patch
	if model.IsEmpty(operation.Value) || isCleanedUp {
		return false
	}

	patch, _ := c.sourceOf(operation)
	laterPatch, _ := c.sourceOf(later)
	if laterPatch.EnabledIf != "" && laterPatch.EnabledIf != patch.EnabledIf {
		return false
	}

	laterClasses := selectedWorkerClasses(laterPatch.Definitions[later.Definition])
	for _, workerClass := range selectedWorkerClasses(patch.Definitions[operation.Definition]) {
		isCovered := slices.ContainsFunc(laterClasses, func(pattern model.Role) bool { return pattern.Selects(workerClass) })
		if !isCovered {
			return false
		}
	}
	return true
}

// selectedWorkerClasses returns the worker classes that a definition's selector names.
// They are spelt as roles, so that Role.Selects can match their wildcards.
func selectedWorkerClasses(definition clusterv1.PatchDefinition) []model.Role {
	match := definition.Selector.MatchResources

	var classes []model.Role
	if match.MachineDeploymentClass != nil {
		for _, name := range match.MachineDeploymentClass.Names {
			classes = append(classes, model.MachineDeployment(name))
		}
	}
	if match.MachinePoolClass != nil {
		for _, name := range match.MachinePoolClass.Names {
			classes = append(classes, model.MachinePool(name))
		}
	}
	return classes
}
