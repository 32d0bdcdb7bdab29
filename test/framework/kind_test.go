package framework

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	clusterctlclient "sigs.k8s.io/cluster-api/cmd/clusterctl/client"
	"sigs.k8s.io/cluster-api/test/framework/clusterctl"
)

const kindConfig = "../../config/kind/e2e.yaml"

func TestTheKindConfigLoadsAndInstallsTheLinkedRelease(t *testing.T) {
	RegisterTestingT(t)
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Version}}", "sigs.k8s.io/cluster-api").Output()
	Expect(err).NotTo(HaveOccurred())
	version := strings.TrimSpace(string(linked))

	config := clusterctl.LoadE2EConfig(t.Context(), clusterctl.LoadE2EConfigInput{ConfigPath: kindConfig})
	linkedRelease := And(HaveField("Name", version), HaveField("Value", ContainSubstring("/"+version+"/")))
	Expect(filterProviders(config, isDownloaded)).To(HaveEach(HaveField("Versions", ConsistOf(linkedRelease))))
	Expect(config.Variables).To(HaveKeyWithValue("CLUSTER_TOPOLOGY", "true"))
	Expect(config.GetIntervals("management", "wait-controllers")).To(HaveLen(2))
}

func TestTheKindConfigDownloadsOnlyManifestsWithReleasedImages(t *testing.T) {
	RegisterTestingT(t)
	config := clusterctl.LoadE2EConfig(t.Context(), clusterctl.LoadE2EConfigInput{ConfigPath: kindConfig})

	var files []string
	for _, provider := range filterProviders(config, isDownloaded) {
		for _, version := range provider.Versions {
			files = append(files, path.Base(version.Value))
		}
	}

	// The other manifests of a Cluster API release, named *-development.yaml, have images in a staging registry.
	Expect(files).To(ConsistOf("core-components.yaml", "bootstrap-components.yaml", "control-plane-components.yaml"))
}

func TestClusterctlReadsTheKindConfigsOwnProviderAndFindsNoImage(t *testing.T) {
	RegisterTestingT(t)
	config := clusterctl.LoadE2EConfig(t.Context(), clusterctl.LoadE2EConfigInput{ConfigPath: kindConfig})
	config.Providers = filterProviders(config, func(provider clusterctl.ProviderConfig) bool { return !isDownloaded(provider) })
	Expect(config.Providers).To(HaveLen(1))

	clusterctlConfig := clusterctl.CreateRepository(t.Context(), clusterctl.CreateRepositoryInput{E2EConfig: config, RepositoryFolder: t.TempDir()})
	client, err := clusterctlclient.New(t.Context(), clusterctlConfig)
	Expect(err).NotTo(HaveOccurred())
	name := config.Providers[0].Name
	components, err := client.GetProviderComponents(t.Context(), name, clusterctlv1.InfrastructureProviderType, clusterctlclient.ComponentsOptions{})

	Expect(err).NotTo(HaveOccurred())
	Expect(components.Images()).To(BeEmpty())
	Expect(components.TargetNamespace()).NotTo(BeEmpty())
}

// isDownloaded reports whether a provider's manifests come from the network.
func isDownloaded(provider clusterctl.ProviderConfig) bool {
	return slices.ContainsFunc(provider.Versions, func(version clusterctl.ProviderVersionSource) bool {
		return strings.Contains(version.Value, "://")
	})
}

// filterProviders returns the config's providers for which keep is true.
func filterProviders(config *clusterctl.E2EConfig, keep func(clusterctl.ProviderConfig) bool) []clusterctl.ProviderConfig {
	return slices.DeleteFunc(slices.Clone(config.Providers), func(provider clusterctl.ProviderConfig) bool { return !keep(provider) })
}
