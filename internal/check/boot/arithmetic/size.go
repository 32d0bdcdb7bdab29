package arithmetic

import (
	"strconv"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/model"
)

// A size is how many machines a group can have. Both numbers are 0 if that is not known.
type size struct {
	least int
	most  int
}

// sizeOf returns the autoscaler's bounds of a group, or else its replicas.
func sizeOf(group *boot.Group) size {
	if group.Replicas == model.UnknownCount {
		return size{}
	}

	annotations := group.Owner.GetAnnotations()
	least, hasLeast := parseBound(annotations[clusterv1.AutoscalerMinSizeAnnotation])
	most, hasMost := parseBound(annotations[clusterv1.AutoscalerMaxSizeAnnotation])
	if group.IsControlPlane() || !hasLeast || !hasMost || least > most {
		return size{least: group.Replicas, most: group.Replicas}
	}
	return size{least: least, most: most}
}

// parseBound reads the value of one of the autoscaler's annotations.
func parseBound(text string) (bound int, isValid bool) {
	parsed, err := strconv.ParseInt(text, 10, 32)
	return int(parsed), err == nil && parsed >= 0
}
