package clusterctl

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/cmd"
)

// TestMain puts the test binary on PATH as the real clusterctl.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"clusterctl": cmd.Execute})
}

const components = `apiVersion: v1
kind: Namespace
metadata: {name: acme-system}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: acmeclusters.infrastructure.cluster.x-k8s.io}
---
apiVersion: v1
kind: Secret
metadata: {name: credentials}
stringData:
  token: ${ACME_TOKEN}
`

const metadata = `apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
releaseSeries: [{major: 1, minor: 2, contract: v1beta2}]
`

// useLocalRepository gives clusterctl a home of its own, with a repository that has v1.2.3 of the provider acme. It returns that release's folder.
func useLocalRepository(t *testing.T) string {
	g := NewWithT(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "config"))
	t.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))

	release := filepath.Join(home, "infrastructure-acme", "v1.2.3")
	url := filepath.Join(release, "infrastructure-components.yaml")
	for path, text := range map[string]string{
		url:                                     components,
		filepath.Join(release, "metadata.yaml"): metadata,
		filepath.Join(home, "config", "cluster-api", "clusterctl.yaml"): "providers: [{name: acme, type: InfrastructureProvider, url: " + url + "}]",
	} {
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	}
	return release
}

func TestComponentsComeThroughClusterctlOnce(t *testing.T) {
	g := NewWithT(t)
	folder := useLocalRepository(t)
	t.Setenv("ACME_TOKEN", "sesame")
	release, err := Parse("infrastructure-acme:v1.2.3")
	g.Expect(err).NotTo(HaveOccurred())

	path, err := release.Components()
	g.Expect(err).NotTo(HaveOccurred())
	text, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(text)).To(And(ContainSubstring("acmeclusters."), Not(ContainSubstring("sesame"))))

	g.Expect(os.RemoveAll(folder)).To(Succeed())
	t.Setenv("PATH", "")
	g.Expect(release.Components()).To(Equal(path), "the cache needs neither the repository nor clusterctl")
}

func TestAReleaseThatCannotBeFetchedIsNotCached(t *testing.T) {
	g := NewWithT(t)
	useLocalRepository(t)
	release, err := Parse("infrastructure-acme:v1.2.4")
	g.Expect(err).NotTo(HaveOccurred())

	_, err = release.Components()
	g.Expect(err).To(MatchError(HavePrefix("infrastructure-acme:v1.2.4: clusterctl: ")))

	t.Setenv("PATH", "")
	_, err = release.Components()
	g.Expect(err).To(MatchError(ContainSubstring("there is no clusterctl on PATH")))
}

func TestParseWantsATypeAndAnExactVersion(t *testing.T) {
	for _, text := range []string{"docker:v1.14.2", "infrastructure-docker", "infrastructure-docker:latest", "infrastructure-../x:v1.0.0", "bootstrap---help:v1.0.0"} {
		_, err := Parse(text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("is not TYPE-NAME:VERSION")), text)
	}
}
