package arithmetic

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// triggerPath leads to a MachineHealthCheck's thresholds.
var triggerPath = fieldpath.Keys("spec", "remediation", "triggerIf")

// blockedRemediation reports a health check whose threshold stops it as soon as one machine is unhealthy.
// A threshold of 0 is the documented way to only watch, and is not reported.
func blockedRemediation(cluster *boot.Cluster) []boot.Fault {
	var faults []boot.Fault
	for _, group := range cluster.Groups {
		for _, healthCheck := range cluster.Topology.Select(group.Owner.Role.HealthCheck()) {
			var trigger clusterv1.MachineHealthCheckRemediationTriggerIf
			if err := boot.Decode(healthCheck, triggerPath, &trigger); err != nil {
				continue
			}

			place := boot.Place{Role: healthCheck.Role, Path: triggerPath}
			// The controller ignores the other threshold if there is a range.
			if trigger.UnhealthyInRange != "" {
				faults = append(faults, checkUnhealthyRange(place.Child("unhealthyInRange"), trigger.UnhealthyInRange, group)...)
			} else if trigger.UnhealthyLessThanOrEqualTo != nil {
				faults = append(faults, checkThreshold(place.Child("unhealthyLessThanOrEqualTo"), trigger.UnhealthyLessThanOrEqualTo, group)...)
			}
		}
	}
	return faults
}

// checkUnhealthyRange reports a range such as [3-5] that the number of a group's unhealthy machines is never in.
func checkUnhealthyRange(place boot.Place, text string, group *boot.Group) []boot.Fault {
	var from, to int
	if _, err := fmt.Sscanf(text, "[%d-%d]", &from, &to); err != nil {
		return nil
	}

	most := sizeOf(group).most
	switch {
	case from > to:
		return []boot.Fault{place.Errorf(text, "the range %s ends before it starts, so the health check fails and replaces no machine", text)}
	case most > 0 && from > most:
		fault := place.Warningf(text, "the range %s starts above the %s that there can be, so the health check never replaces one", text, model.Count(most, "machine"))
		return []boot.Fault{fault.WithHint("; start it at 1")}
	default:
		return nil
	}
}

// checkThreshold reports a greatest number of unhealthy machines that comes to less than one. The controller rounds down.
func checkThreshold(place boot.Place, threshold *intstr.IntOrString, group *boot.Group) []boot.Fault {
	allowedOf := func(machines int) int {
		allowed, _ := intstr.GetScaledValueFromIntOrPercent(threshold, machines, false)
		return allowed
	}
	text := threshold.String()
	if allowedOf(100) < 0 {
		return []boot.Fault{place.Errorf(text, "the threshold %s is negative, so the health check never replaces a machine", text)}
	}

	machines := sizeOf(group)
	least := max(machines.least, 1)
	// No threshold helps a control plane of one machine, which cannot be remediated.
	isBeyondHelp := machines.most == 0 || (group.IsControlPlane() && machines.most == 1)
	if isBeyondHelp || allowedOf(100) == 0 || allowedOf(least) > 0 {
		return nil
	}

	var fault boot.Fault
	switch {
	case allowedOf(machines.most) > 0:
		fault = place.Infof(text, "%s of %s rounds down to 0, so the health check replaces no machine once the autoscaler has shrunk the group to that",
			text, model.Count(least, "machine"))
	case machines.most == 1:
		// Every percentage below 100 has this effect, and a group of one is mostly a trial.
		fault = place.Infof(text, "%s of 1 machine rounds down to 0, so the health check never replaces it", text)
	default:
		fault = place.Warningf(text, "%s of %d machines rounds down to 0, so the health check never replaces one", text, machines.most)
	}
	enough := (100 + least - 1) / least
	return []boot.Fault{fault.WithHint(fmt.Sprintf("; set unhealthyLessThanOrEqualTo (maxUnhealthy in v1beta1) to 1, or to %d%% or more", enough))}
}
