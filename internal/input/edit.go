package input

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// An Edit changes a Cluster of either API version.
type Edit struct {
	// By names what asked for the edit, such as a flag. Messages show it in place of a file and line.
	By    string
	apply applyFunc
}

// An applyFunc changes a Cluster in place. The class may be nil.
// It may return the path that it wrote, which messages from then on attribute to the edit's By.
type applyFunc func(cluster *unstructured.Unstructured, class *Class) (fieldpath.Path, error)

// A Change is one update of a running Cluster.
type Change struct {
	// Classes, if set, has the classes to use from now on. Its Clusters play no part.
	Classes *Input
	// Edits are made in order.
	Edits []Edit
	// Manifest, if set, is applied with its class, and Classes and Edits are ignored.
	Manifest *Cluster
	// IsClientSide has the manifest applied as kubectl does by default, even if it has not changed.
	IsClientSide bool
	// Unset names variables that the manifest lacks, and that go even if the Cluster was stored with their defaults.
	Unset []string
}

// Restore returns the edit that gives a Cluster the spec, labels and annotations that it had earlier.
func Restore(earlier *Cluster) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		cluster.Object["spec"] = earlier.DeepCopy().Object["spec"]
		cluster.SetLabels(earlier.GetLabels())
		cluster.SetAnnotations(earlier.GetAnnotations())
		return nil, nil
	}
	return Edit{apply: apply}
}

// Replace returns the edit that puts what a function makes of a Cluster in its place. The Cluster has to stay the same one.
func Replace(by string, replacementOf func(*unstructured.Unstructured) (*unstructured.Unstructured, error)) Edit {
	apply := func(cluster *unstructured.Unstructured, _ *Class) (fieldpath.Path, error) {
		replacement, err := replacementOf(cluster)
		if err != nil {
			return nil, err
		}
		if err := checkReplacement("the edit", cluster, replacement, replacement.Object["status"]); err != nil {
			return nil, err
		}
		cluster.Object = replacement.Object
		return nil, nil
	}
	return Edit{By: by, apply: apply}
}

// Edited returns a copy of the Cluster with the edits made. If they name another class, the copy has that class.
func (c *Cluster) Edited(edits ...Edit) (*Cluster, error) {
	return c.Changed(Change{Edits: edits})
}

// Changed returns a copy of the Cluster as a change leaves it.
func (c *Cluster) Changed(change Change) (*Cluster, error) {
	if change.Manifest != nil {
		return change.Manifest, nil
	}

	changed := *c
	if change.Classes != nil {
		// The new classes come first, so they hide the old ones of the same name.
		changed.classes = slices.Concat(change.Classes.Classes, c.classes)
		if class := findClass(changed.classes, c.ClassKey()); class != nil {
			changed.setClass(class)
		}
	}

	for _, edit := range change.Edits {
		if err := changed.applyEdit(edit); err != nil {
			return nil, fmt.Errorf("%s: %w", edit.By, err)
		}
	}

	key := changed.ClassKey()
	if change.Classes != nil && findClass(change.Classes.Classes, key) == nil {
		return nil, fmt.Errorf("%s uses ClusterClass %s/%s, which is not among the new classes", c.Title(), key.Namespace, key.Name)
	}
	return &changed, nil
}

// applyEdit gives the Cluster an edited copy of its object, and the class that this names.
func (c *Cluster) applyEdit(edit Edit) error {
	oldKey := c.ClassKey()
	object, err := c.Edit(edit.By, func(content *unstructured.Unstructured) (fieldpath.Path, error) {
		return edit.apply(content, c.Class)
	})
	if err != nil {
		return err
	}
	c.Object = object

	// Admission reports a Cluster that names no class.
	key := c.ClassKey()
	if key == oldKey || key.Name == "" {
		return nil
	}

	class := findClass(c.classes, key)
	if class == nil {
		return fmt.Errorf("the input has no ClusterClass %s/%s", key.Namespace, key.Name)
	}
	c.setClass(class)
	return nil
}

// setClass gives the Cluster a class, and drops any problem about a missing one.
func (c *Cluster) setClass(class *Class) {
	c.Class = class
	c.Problems = unservedVersion(c.Object)
}
