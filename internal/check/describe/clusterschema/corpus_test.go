package clusterschema

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/check/describe"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/variables"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// TestCorpus compares the verdicts on other providers' Clusters, and on mutants of them.
// Those are not ours to ship, so REFERENCE_CASES names the folder that has them below corpus.
func TestCorpus(t *testing.T) {
	reference := os.Getenv("REFERENCE_CASES")
	if reference == "" {
		t.Skip("REFERENCE_CASES is not set")
	}
	classFiles, _ := filepath.Glob(filepath.Join(reference, "corpus", "*", "class.yaml"))
	NewWithT(t).Expect(classFiles).NotTo(BeEmpty())

	running := startEngine(t)
	for _, classFile := range classFiles {
		folder := filepath.Dir(classFile)
		t.Run(filepath.Base(folder), func(t *testing.T) { compareCase(t, running, folder) })
	}
}

// compareCase compares the verdicts for one folder of the corpus.
func compareCase(t *testing.T, running *engine.Engine, folder string) {
	g := NewWithT(t)
	sources := input.Sources{AllowMissingCRDs: true}
	sources.Files, _ = filepath.Glob(filepath.Join(folder, "cl*.yaml"))
	sources.EnvFiles, _ = filepath.Glob(filepath.Join(folder, "vars.env"))
	in, err := input.Load(sources)
	if err != nil {
		t.Skipf("the case cannot be read: %v", err)
	}
	g.Expect(in.Clusters).To(HaveLen(1))
	cluster := in.Clusters[0]
	subject := subjectsOf(t, running, sources)[0]

	run, lease := running.Open(t.Context(), cluster.Class, nil)
	if lease != nil {
		defer lease.Close()
	}
	if lease == nil || run.Install.Err != nil {
		t.Logf("the class is missing or refused, so there is nothing to compare; the schema says: %v", validatorOf(t, subject).Validate(cluster.Object.Object))
		return
	}

	c := newComparison(t, lease, subject)
	c.compareMutants(cluster.Unstructured, fieldpath.Keys("spec", "topology"), *stride)
	compareSamples(c, cluster.Unstructured, subject)
	t.Logf("both accept %d, both refuse %d, only Cluster API refuses %d", c.accepted, c.refused, c.missed)

	if topology := lease.Create(t.Context(), cluster).Topology; topology != nil {
		expectDescribedRoles(t, subject.Describe(), topology)
	}
}

// compareSamples compares the verdicts on an override of each variable that has all its properties, and on mutants of that.
func compareSamples(c *comparison, cluster *unstructured.Unstructured, subject describe.Subject) {
	overrides := []string{"spec", "topology", "controlPlane", "variables", "overrides"}
	for _, variable := range subject.Variables {
		value, err := model.Plain(variables.Sample(&variable.Schema, variables.Most))
		NewWithT(c.t).Expect(err).NotTo(HaveOccurred())

		changed := cluster.DeepCopy()
		list := []any{map[string]any{"name": variable.Name, "value": value}}
		NewWithT(c.t).Expect(unstructured.SetNestedSlice(changed.Object, list, overrides...)).To(Succeed())

		// A sample may break a CEL rule.
		if c.compare("a sample of "+variable.Name, changed) == nil {
			c.compareMutants(changed, fieldpath.Keys(overrides...).Item(0).Child("value"), *stride)
		}
	}
}

// expectDescribedRoles checks that the reference lists each operation that Cluster API ran, for the kind of role that it ran on.
func expectDescribedRoles(t *testing.T, class describe.Class, topology *model.Topology) {
	for _, object := range topology.Trace().Objects {
		isObjectsRole := func(described string) bool {
			role := model.Role(described)
			return role.Group() == object.Role.Group() && role.Part() == object.Role.Part()
		}

		for _, run := range object.Runs {
			index := slices.IndexFunc(class.Patches, func(patch describe.Patch) bool { return patch.Name == run.Patch })
			for _, operation := range run.Operations {
				isListed := slices.ContainsFunc(class.Patches[index].Writes, func(write describe.Write) bool {
					return write.Path == operation.Pointer && slices.ContainsFunc(write.Roles, isObjectsRole)
				})
				if !isListed {
					t.Errorf("patch %s wrote %s of %s, which is not described", run.Patch, operation.Pointer, object.Role)
				}
			}
		}
	}
}
