package flags

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/model"
)

// A nodeLabel is an item of a kubelet's --node-labels.
type nodeLabel struct {
	pair
	arg arg
}

// checkNodeLabels reports the labels with which the kubelet exits. They are the same in all versions.
func checkNodeLabels(cluster *boot.Cluster) []boot.Fault {
	var labels []nodeLabel
	for _, a := range argsOf(cluster) {
		if a.Component != boot.Kubelet || a.Flag() != "node-labels" {
			continue
		}
		for _, p := range pairsIn(a.received) {
			labels = append(labels, nodeLabel{pair: p, arg: a})
		}
	}

	var faults []boot.Fault
	for _, label := range labels {
		fault, isRefused := label.fault(labels)
		if isRefused && !label.arg.mayEditOut(fault.Text) {
			faults = append(faults, fault)
		}
	}
	return faults
}

// fault returns why the kubelet refuses the label, if it does. It needs all labels of the Cluster for its message.
func (l nodeLabel) fault(all []nodeLabel) (fault boot.Fault, isRefused bool) {
	place := l.arg.placeOf("value")
	if reserved := l.reservedPart(); reserved != "" {
		fault := place.Errorf(reserved, "the kubelet exits, because --node-labels may not set %s", model.List(l.keysLike(all)))
		return fault.WithHint(l.hintForReserved()), true
	}

	if !boot.IsFilledIn(l.key) && len(validation.IsQualifiedName(l.key)) > 0 {
		fault := place.Errorf(l.key, "the kubelet exits, because %s in --node-labels is not a valid key of a label", model.Brief(l.key))
		return fault.WithHint("; write [PREFIX/]NAME=VALUE, where NAME has at most 63 letters, digits and inner -_."), true
	}
	if !boot.IsFilledIn(l.value) && len(validation.IsValidLabelValue(l.value)) > 0 {
		fault := place.Errorf(l.value, "the kubelet exits, because %s in --node-labels is not a valid value for the label %s", model.Brief(l.value), model.Brief(l.key))
		return fault.WithHint("; a value has at most 63 letters, digits and inner -_."), true
	}
	return boot.Fault{}, false
}

// reservedPart returns the start of the label's key that Kubernetes keeps for itself, or "" if a kubelet may set the label.
// It is the prefix with its slash if no name would be allowed after that, so that the name may be unknown or made up.
func (l nodeLabel) reservedPart() string {
	prefix, _, hasPrefix := strings.Cut(l.key, "/")
	isOfKubernetes := strings.HasSuffix("."+prefix, ".kubernetes.io") || strings.HasSuffix("."+prefix, ".k8s.io")
	if !hasPrefix || !isOfKubernetes || boot.IsFilledIn(prefix) || kubeletapis.IsKubeletLabel(l.key) {
		return ""
	}

	hasSamePrefix := func(allowed string) bool { return strings.HasPrefix(allowed, prefix+"/") }
	if !slices.ContainsFunc(kubeletapis.KubeletLabels(), hasSamePrefix) {
		return prefix + "/"
	}
	if boot.IsFilledIn(l.key) {
		return ""
	}
	return l.key
}

// keysLike returns the keys that have the label's reserved part, among the workers or in the control plane.
// A patch often gives each group of workers its own name, and the same message makes those one finding.
func (l nodeLabel) keysLike(all []nodeLabel) []string {
	var keys []string
	for _, other := range all {
		if other.reservedPart() == l.reservedPart() && other.arg.group.IsControlPlane() == l.arg.group.IsControlPlane() {
			keys = append(keys, strings.ReplaceAll(other.key, filledIn, "…"))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// hintForReserved says how else to get a reserved label onto the Node.
func (l nodeLabel) hintForReserved() string {
	prefix, _, _ := strings.Cut(l.key, "/")
	if prefix == "node-role.kubernetes.io" || strings.HasSuffix("."+prefix, ".node-restriction.kubernetes.io") {
		return "; put it in the metadata.labels of the machines' class or topology, from where Cluster API copies it to the Node"
	}
	return fmt.Sprintf("; use a prefix of your own, or %s", strings.Join(kubeletapis.KubeletLabelNamespaces(), " or "))
}
