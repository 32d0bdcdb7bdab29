package input

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// DigestOf returns a hash of all in the input that bears on some Clusters of one class: their objects, the class's CRDs, and
// the text of every file but those that belong to other classes alone. Inputs that differ only in such files give the same hash.
func (in *Input) DigestOf(clusters []*Cluster) [sha256.Size]byte {
	own := Files(nil, clusters)
	ofAnyClass := Files(in.Classes, in.Clusters)
	hash := sha256.New()
	for _, file := range in.Texts {
		hasName := func(other *manifest.File) bool { return other.Name == file.Name }
		if slices.ContainsFunc(own, hasName) || !slices.ContainsFunc(ofAnyClass, hasName) {
			fmt.Fprintf(hash, "%q %q", file.Name, file.Text)
		}
	}

	for _, cluster := range clusters {
		fmt.Fprintln(hash, model.JSON(cluster.Object.Object), cluster.Problems, cluster.Notices)
	}
	if class := clusters[0].Class; class != nil {
		for _, object := range append(slices.Clip(class.Templates), class.Object) {
			fmt.Fprintln(hash, model.JSON(object.Object))
		}
		for _, definition := range class.CRDs.Definitions {
			fmt.Fprintln(hash, definition.digest)
		}
		fmt.Fprintln(hash, class.Problems, class.Notices, model.JSON(class.UnservedWebhooks), class.namespaceSelectors)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
