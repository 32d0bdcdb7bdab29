package manifest

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAGeneratorsErrorDoesNotQuoteItsValues(t *testing.T) {
	for generator, want := range map[string]string{"literals: [password=hunter2, oops]": "expected key=value", "envs: [s.env]": "invalid utf8"} {
		g := NewWithT(t)
		folder := t.TempDir()
		g.Expect(os.WriteFile(filepath.Join(folder, "s.env"), []byte("password=hunter2\xe9\n"), 0o600)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte("secretGenerator:\n- name: s\n  "+generator), 0o600)).To(Succeed())

		_, err := Open(folder, HelmOptions{})
		g.Expect(err).To(MatchError(ContainSubstring(want)))
		g.Expect(err.Error()).NotTo(Or(ContainSubstring("hunter2"), ContainSubstring("104 117 110")))
	}
}
