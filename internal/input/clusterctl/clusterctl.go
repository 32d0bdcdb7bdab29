// Package clusterctl gets a provider's released manifests through the clusterctl on PATH, and keeps them in the user's cache.
package clusterctl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/classcheck/classcheck/internal/safefile"
)

// timeout bounds one run of clusterctl, which may download from a slow or silent server.
const timeout = 2 * time.Minute

// releasePattern captures the type, the name and the version of a provider. The
// first two are written as in the folders of clusterctl's local repositories.
var releasePattern = regexp.MustCompile(`^(infrastructure|bootstrap|control-plane|ipam|addon)-([a-z0-9][a-z0-9.-]*):(v\d+\.\d+\.\d+[\w.+-]*)$`)

// A Release is one version of a provider.
type Release struct {
	providerType, name, version string
}

// Parse reads the name of a release, such as infrastructure-docker:v1.14.2.
// The version has to be exact, so that the cache never goes stale and two runs agree.
func Parse(text string) (Release, error) {
	match := releasePattern.FindStringSubmatch(text)
	if match == nil {
		return Release{}, fmt.Errorf("%q is not TYPE-NAME:VERSION, such as infrastructure-docker:v1.14.2 or control-plane-rke2:v0.21.0", text)
	}
	return Release{providerType: match[1], name: match[2], version: match[3]}, nil
}

// String returns the release as Parse reads it.
func (r Release) String() string { return r.providerType + "-" + r.name + ":" + r.version }

// Components returns the path of a file with the release's manifests. It runs clusterctl only if the cache lacks them.
func (r Release) Components() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%s: %w", r, err)
	}
	path := filepath.Join(cache, "classcheck", "providers", r.providerType+"-"+r.name, r.version+".yaml")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}

	components, err := r.generate()
	if err != nil {
		return "", fmt.Errorf("%s: %w", r, err)
	}
	return path, safefile.Write(path, components, 0o644)
}

// generate has clusterctl print the manifests. With --raw it puts in no variables, so no credential reaches the cache.
func (r Release) generate() ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()

	//nolint:gosec // Parse has checked the arguments.
	command := exec.CommandContext(ctx, "clusterctl", "generate", "provider", "--"+r.providerType, r.name+":"+r.version, "--raw")
	command.Env = append(os.Environ(), "CLUSTERCTL_DISABLE_VERSIONCHECK=true")
	output, err := command.Output()

	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("it is not in the cache, and there is no clusterctl on PATH; install it")
	case ctx.Err() != nil:
		return nil, fmt.Errorf("clusterctl has not answered within %s", timeout)
	case hasExited:
		return nil, errors.New("clusterctl: " + strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "Error: "))
	case err != nil:
		return nil, err
	case !strings.Contains(string(output), "CustomResourceDefinition"):
		return nil, errors.New("clusterctl gave no CRD")
	default:
		return output, nil
	}
}
