package classcheck

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/engine/driver/conversion"
	"github.com/classcheck/classcheck/internal/engine/handle"
	"github.com/classcheck/classcheck/internal/input"
)

// EditCluster changes the Cluster with a function. A Cluster that is written in v1beta1 is converted first, and sent as v1beta2.
// In an update, edit gets the stored Cluster. It may be called more than once, each time with a new copy.
func EditCluster(edit func(*clusterv1.Cluster)) Option {
	const label = "EditCluster"
	if edit == nil {
		return invalidOption(errors.New(label + ": the function is nil"))
	}

	return editOption(input.Replace(label, func(cluster *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		typed, err := asV1Beta2(cluster)
		if err != nil {
			return nil, err
		}
		if err := callEdit(edit, typed); err != nil {
			return nil, err
		}

		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		return &unstructured.Unstructured{Object: content}, err
	}))
}

// asV1Beta2 decodes a Cluster of either version, without its status. A field that would be lost on the way is an error.
func asV1Beta2(cluster *unstructured.Unstructured) (*clusterv1.Cluster, error) {
	cluster = cluster.DeepCopy()
	delete(cluster.Object, "status")

	if cluster.GetAPIVersion() != clusterv1.GroupVersion.String() {
		written, err := driver.Scheme().New(cluster.GroupVersionKind())
		if err != nil {
			return nil, err
		}
		if err := handle.Decode(cluster, written); err != nil {
			return nil, err
		}

		cluster.SetAPIVersion(clusterv1.GroupVersion.String())
		cluster.Object["spec"], err = conversion.ToV1Beta2(input.ClusterKind)(cluster.Object["spec"])
		if err != nil {
			return nil, err
		}
	}

	typed := &clusterv1.Cluster{}
	return typed, handle.Decode(cluster, typed)
}

// callEdit calls the user's function, and returns its panic as an error.
// An update calls it in a goroutine of ours, where a panic would end the whole test run.
func callEdit(edit func(*clusterv1.Cluster), cluster *clusterv1.Cluster) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the function panicked: %v", cause)
		}
	}()

	edit(cluster)
	return nil
}
