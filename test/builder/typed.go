package builder

import "maps"

func typedSchemas(contract Contract) map[string]Schema {
	endpoint := object(fields{"host": text(), "port": int32s()})
	ready := func(initialization string, more fields) shape {
		status := fields{"ready": boolean()}
		if contract == V1Beta2 {
			status = fields{"initialization": object(fields{initialization: boolean()})}
		}
		maps.Copy(status, more)
		return object(status)
	}
	kind := func(spec fields, status shape) Schema {
		return Schema{Spec: withTestFields(spec).schema(), Status: status.schema()}
	}

	controlPlane := kind(
		fields{"version": text(), "replicas": int32s(), "controlPlaneEndpoint": endpoint, "machineTemplate": machineTemplate(contract, true)},
		ready("controlPlaneInitialized", controlPlaneStatus(contract)))
	// The topology controller owns the version, the replicas and the reference, so a template has none.
	controlPlane.TemplateSpec = withTestFields(fields{"machineTemplate": machineTemplate(contract, false)}).schema()
	return map[string]Schema{
		TestControlPlane:              controlPlane,
		TestInfrastructureCluster:     kind(fields{"controlPlaneEndpoint": endpoint}, ready("provisioned", nil)),
		TestInfrastructureMachine:     kind(fields{"providerID": text()}, ready("provisioned", nil)),
		TestInfrastructureMachinePool: kind(fields{"providerIDList": listOf(text())}, ready("provisioned", fields{"replicas": int32s()})),
		TestBootstrapConfig:           kind(nil, ready("dataSecretCreated", fields{"dataSecretName": text()})),
	}
}

func withTestFields(contractFields fields) shape {
	pairs := listOf(object(fields{"name": text(), "value": text()}, "name"))
	pairs.XListType, pairs.XListMapKeys = new("map"), []string{"name"}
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
		reference["apiVersion"], reference["namespace"] = text(), text()
		maps.Copy(machine, fields{"nodeDrainTimeout": text(), "nodeVolumeDetachTimeout": text(), "nodeDeletionTimeout": text()})
	}
	if withReference {
		machine["infrastructureRef"] = object(reference, "kind", "name")
	}
	if contract == V1Beta2 {
		machine = fields{"spec": object(machine)}
	}
	machine["metadata"] = object(fields{"labels": mapOf(text()), "annotations": mapOf(text())})
	return object(machine)
}

func controlPlaneStatus(contract Contract) fields {
	status := fields{"version": text(), "selector": text(), "replicas": int32s(), "readyReplicas": int32s()}
	if contract == V1Beta2 {
		maps.Copy(status, fields{"availableReplicas": int32s(), "upToDateReplicas": int32s()})
	} else {
		maps.Copy(status, fields{"initialized": boolean(), "updatedReplicas": int32s(), "unavailableReplicas": int32s()})
	}
	return status
}
