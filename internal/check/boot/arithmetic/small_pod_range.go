package arithmetic

import (
	"fmt"
	"strconv"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/model"
)

// smallPodRange reports a pod range that runs out before each node has its part, and parts that are too small for a node's pods.
// These are no errors, because some network plugins pay no heed to a node's range.
func smallPodRange(cluster *boot.Cluster) []boot.Fault {
	n := newNetwork(cluster)
	if !n.allocatesNodeRanges() {
		return nil
	}

	var faults []boot.Fault
	for _, pods := range n.pods() {
		mask, isKnown := n.maskFor(pods)
		// A mask that does not fit the range at all is left to bad-range.
		if !isKnown || len(checkMask("", pods, mask, maxNodeBits)) > 0 {
			continue
		}
		faults = append(faults, checkRoomForNodes(cluster, pods, mask)...)
		faults = append(faults, checkRoomForPods(cluster, pods, mask)...)
	}
	return faults
}

// checkRoomForNodes compares the number of parts of a pod range with the number of nodes.
func checkRoomForNodes(cluster *boot.Cluster, pods addressRange, mask nodeMask) []boot.Fault {
	var nodes size
	for _, group := range cluster.Groups {
		groupSize := sizeOf(group)
		nodes.least += groupSize.least
		nodes.most += groupSize.most
	}

	room := 1 << (mask.bits - pods.prefix.Bits())
	message := fmt.Sprintf("%s has room for %s with a /%d each", pods, model.Count(room, "node"), mask.bits)
	var fault boot.Fault
	switch {
	case nodes.least > room:
		fault = pods.place.Warningf(pods.text, "%s, and the Cluster has %d", message, nodes.least)
	case nodes.most > room:
		fault = pods.place.Warningf(pods.text, "%s, and the autoscaler may grow the Cluster to %d", message, nodes.most)
	case nodes.most == room:
		fault = pods.place.Infof(pods.text, "%s, which leaves none for the additional machine of a rollout", message)
	default:
		return nil
	}
	return []boot.Fault{fault.WithHint(fmt.Sprintf("; widen the range, or raise the controller manager's flag %s", mask.flagName(pods)))}
}

// flagName returns the name of the flag that sets the mask, or would.
func (m nodeMask) flagName(pods addressRange) string {
	if m.flag.Name != "" {
		return m.flag.Name
	}
	return pods.familyMaskFlag()
}

// checkRoomForPods reports a kubelet whose flag max-pods allows more pods than its node's range has addresses.
// It is only advice unless the class sets the mask, which shows that its network plugin uses the node's range.
func checkRoomForPods(cluster *boot.Cluster, pods addressRange, mask nodeMask) []boot.Fault {
	// No kubelet runs as many pods as this many bits can count.
	const plentyOfBits = 20
	addresses := 1 << min(pods.prefix.Addr().BitLen()-mask.bits, plentyOfBits)

	var faults []boot.Fault
	for _, group := range cluster.KubeadmGroups() {
		for _, arg := range group.Args() {
			maxPods, _ := strconv.Atoi(arg.Value)
			if arg.Component != boot.Kubelet || arg.Flag() != "max-pods" || maxPods <= addresses {
				continue
			}

			report := arg.Place.Child("value").Warningf
			if mask.flag.Name == "" {
				report = arg.Place.Child("value").Infof
			}
			faults = append(faults, report(arg.Value, "the kubelet's flag %s is %d, but a node's /%d of %s has only %d addresses",
				arg.Name, maxPods, mask.bits, pods, addresses))
		}
	}
	return faults
}
