package builder

import "maps"

// typedSchemas returns the schemas of the kinds of [Typed], by kind.
func typedSchemas(contract Contract) map[string]Schema {
	endpoint := object(fields{"host": text(), "port": int32s()})
	rollout := object(fields{"after": timestamp()})
	kind := func(spec fields, status shape) Schema {
		return Schema{Spec: withTestFields(spec).schema(), Status: status.schema()}
	}

	controlPlaneSpec := fields{
		"version":              text(),
		"replicas":             int32s(),
		"controlPlaneEndpoint": endpoint,
		"rollout":              rollout,
		"machineTemplate":      machineTemplate(contract, true),
	}
	controlPlane := kind(controlPlaneSpec, controlPlaneStatus(contract))
	// The topology controller owns the version, the replicas and the reference, so a template has none.
	controlPlane.TemplateSpec = withTestFields(fields{"rollout": rollout, "machineTemplate": machineTemplate(contract, false)}).schema()

	return map[string]Schema{
		TestControlPlane:              controlPlane,
		TestInfrastructureCluster:     kind(fields{"controlPlaneEndpoint": endpoint}, clusterStatus(contract)),
		TestInfrastructureMachine:     kind(fields{"providerID": text(), "failureDomain": text()}, machineStatus(contract)),
		TestInfrastructureMachinePool: kind(fields{"providerID": text(), "providerIDList": listOf(text())}, poolStatus(contract)),
		TestBootstrapConfig:           kind(nil, statusOf(contract, "dataSecretCreated", fields{"dataSecretName": text()})),
	}
}

// withTestFields returns a spec with the contract's fields and those that [Typed] lists.
func withTestFields(contractFields fields) shape {
	pairs := listOf(object(fields{"name": text(), "value": text()}, "name"))
	pairs.XListType = new("map")
	pairs.XListMapKeys = []string{"name"}

	all := fields{
		"text":   text(),
		"number": integer(),
		"flag":   boolean(),
		"words":  listOf(text()),
		"pairs":  pairs,
		"tier":   oneOf("basic", "premium"),
		"nested": mapOf(mapOf(mapOf(text()))),
	}
	maps.Copy(all, contractFields)
	return object(all)
}

// machineTemplate returns a control plane's spec.machineTemplate, with or without its infrastructureRef.
func machineTemplate(contract Contract, withReference bool) shape {
	machine := fields{
		"readinessGates": listOf(object(fields{"conditionType": text(), "polarity": text()}, "conditionType")),
		"taints":         listOf(object(fields{"key": text(), "value": text(), "effect": text(), "propagation": text()}, "key")),
	}

	reference := fields{"kind": text(), "name": text()}
	if contract == V1Beta2 {
		reference["apiGroup"] = text()
		machine["deletion"] = object(fields{
			"nodeDrainTimeoutSeconds": int32s(), "nodeVolumeDetachTimeoutSeconds": int32s(), "nodeDeletionTimeoutSeconds": int32s(),
		})
	} else {
		reference["apiVersion"] = text()
		maps.Copy(reference, fields{"namespace": text(), "uid": text(), "resourceVersion": text(), "fieldPath": text()})
		maps.Copy(machine, fields{"nodeDrainTimeout": text(), "nodeVolumeDetachTimeout": text(), "nodeDeletionTimeout": text()})
	}
	if withReference {
		machine["infrastructureRef"] = object(reference, "kind", "name")
	}

	// The v1beta2 contract has all but the metadata one level further down.
	if contract == V1Beta2 {
		machine = fields{"spec": object(machine)}
	}
	machine["metadata"] = object(fields{"labels": mapOf(text()), "annotations": mapOf(text())})
	return object(machine)
}
