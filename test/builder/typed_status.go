package builder

import (
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// statusOf returns a status with the fields that every kind has, and more. An object says that it is ready
// with "ready" under the v1beta1 contract, and with the named field of "initialization" under v1beta2.
func statusOf(contract Contract, initializationField string, more fields) shape {
	// Only the v1beta1 contract has terminal failures, but Cluster API reads them under both.
	status := fields{"conditions": conditions(contract), "failureReason": text(), "failureMessage": text()}
	if contract == V1Beta2 {
		status["initialization"] = object(fields{initializationField: boolean()})
	} else {
		status["ready"] = boolean()
	}
	maps.Copy(status, more)
	return object(status)
}

// conditions returns the schema of status.conditions.
func conditions(contract Contract) shape {
	condition := fields{
		"type":               text(),
		"status":             text(),
		"reason":             text(),
		"message":            text(),
		"lastTransitionTime": timestamp(),
		"observedGeneration": integer(),
	}
	if contract != V1Beta2 {
		condition["severity"] = text()
	}
	return listOf(object(condition, "type", "status"))
}

// controlPlaneStatus returns the status in which a control plane reports its versions and its machines.
func controlPlaneStatus(contract Contract) shape {
	status := fields{
		"version":                     text(),
		"versions":                    listOf(object(fields{"version": text(), "replicas": int32s()}, "version")),
		"selector":                    text(),
		"replicas":                    int32s(),
		"readyReplicas":               int32s(),
		"availableReplicas":           int32s(),
		"externalManagedControlPlane": boolean(),
	}
	if contract == V1Beta2 {
		status["upToDateReplicas"] = int32s()
	} else {
		maps.Copy(status, fields{"initialized": boolean(), "updatedReplicas": int32s(), "unavailableReplicas": int32s()})
	}
	return statusOf(contract, "controlPlaneInitialized", status)
}

// clusterStatus returns the status of an infrastructure cluster.
// Its failure domains are a map by name under the v1beta1 contract, and a list under v1beta2.
func clusterStatus(contract Contract) shape {
	domain := fields{"controlPlane": boolean(), "attributes": mapOf(text())}
	domains := mapOf(object(domain))
	if contract == V1Beta2 {
		domain["name"] = text()
		domains = listOf(object(domain, "name"))
	}
	return statusOf(contract, "provisioned", fields{"failureDomains": domains})
}

// machineStatus returns the status of an infrastructure machine.
func machineStatus(contract Contract) shape {
	return statusOf(contract, "provisioned", fields{"addresses": addresses(), "failureDomain": text()})
}

// poolStatus returns the status of an infrastructure machine pool. It has "ready" under both contracts.
func poolStatus(contract Contract) shape {
	instance := object(fields{"addresses": addresses(), "instanceName": text(), "providerID": text(), "version": text(), "ready": boolean()})
	return statusOf(contract, "provisioned", fields{
		"ready":                     boolean(),
		"replicas":                  int32s(),
		"instances":                 listOf(instance),
		"infrastructureMachineKind": text(),
	})
}

// addresses returns the schema of a machine's addresses.
func addresses() shape {
	return listOf(object(fields{"type": text(), "address": text()}, "type", "address"))
}

// addCapacityStatus gives the CRD of a machine template the status from which an autoscaler learns
// the size of a machine. No other template has a status.
func addCapacityStatus(template *apiextensionsv1.CustomResourceDefinition) {
	status := object(fields{
		"capacity": mapOf(quantity()),
		"nodeInfo": object(fields{"architecture": text(), "operatingSystem": text()}),
	})
	version := &template.Spec.Versions[0]
	version.Schema.OpenAPIV3Schema.Properties["status"] = *status.schema()
	version.Subresources = &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}}
}
