package userdata

import (
	"fmt"
	"slices"
	"strings"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/check/boot/files"
	"github.com/classcheck/classcheck/internal/engine/driver/bootstrap"
	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// supportedVersion is a version of Kubernetes for which Cluster API makes bootstrap data.
const supportedVersion = "v1.34.0"

// fileRules are the rules of package files that know some of the causes for which Ignition refuses a file.
var fileRules = []string{"file-path", "file-permissions", "file-encoding"}

// checkFailures reports the values that make the reconciler fail, except those that a rule about files explains.
func checkFailures(cluster *boot.Cluster) []boot.Fault {
	faults := ruleFor(func(e *examination, _ Machine) []boot.Fault { return e.failures })(cluster)
	for _, rule := range files.Rules {
		if len(faults) == 0 || !slices.Contains(fileRules, rule.ID) {
			continue
		}
		for _, explained := range rule.Check(cluster) {
			faults = slices.DeleteFunc(faults, func(fault boot.Fault) bool {
				return explained.Severity == model.SeverityError && explained.Role == fault.Role && explained.Path.Equal(fault.Path)
			})
		}
	}
	return faults
}

// failures returns a fault for each value that makes the reconciler fail.
func failures(input bootstrap.Machine) []boot.Fault {
	generates := func(input bootstrap.Machine) error {
		_, err := bootstrap.Generate(input)
		return err
	}

	if err := versionError(input); err != nil {
		message := wording.ParseBootstrapError(err.Error())[0].Message
		return []boot.Fault{clusterVersion.Errorf("", "Cluster API cannot make the bootstrap data for Kubernetes %s: %s", input.Version, message)}
	}

	var faults []boot.Fault
	for _, c := range findCulprits(input, generates) {
		cause := wording.ParseBootstrapError(c.err.Error())[0]
		subject := ""
		if len(c.Path) > 0 {
			subject = " because of " + c.title()
		}
		if cause.Line > 0 {
			subject += fmt.Sprintf(", line %d", cause.Line)
		}

		fault := c.Errorf(c.line(cause.Line), "Cluster API cannot make the bootstrap data%s: %s", subject, cause.Message)
		if c.field == "files" {
			// Of a whole file, the path is the line that tells it from others.
			fault.Place = c.Child("path")
		}
		faults = append(faults, fault.WithHint(failureHint(c, cause)))
	}
	return faults
}

// clusterVersion is the place of the Cluster's version of Kubernetes.
var clusterVersion = boot.Place{Role: model.RoleCluster, Path: fieldpath.Keys("spec", "topology", "version")}

// versionError returns the reconciler's error if it has no data for the machine's version, whatever the configuration.
func versionError(input bootstrap.Machine) error {
	input.Config = bootstrapv1.KubeadmConfigSpec{}
	_, err := bootstrap.Generate(input)
	if err == nil {
		return nil
	}

	input.Version = supportedVersion
	if _, otherErr := bootstrap.Generate(input); otherErr != nil {
		return nil //nolint:nilerr // The version is not the cause.
	}
	return err
}

// failureHint says how to mend the failures whose cause does not tell.
func failureHint(c culprit, cause wording.BootstrapError) string {
	switch {
	case c.field == "files.content" && cause.Line > 0:
		return `; with contentFormat Template it is a Go template that has only .controlPlane.version, and {{ "{{" }} writes the braces of Jinja`
	case c.field == "files.content":
		return contentHint(c.value)
	case c.field == "files" && strings.HasPrefix(cause.Message, "mode unspecified"):
		return "; Cluster API takes that warning for an error, so with Ignition a file must set permissions"
	case c.field == "diskSetup.filesystems" && strings.Contains(cause.Message, "<nil>"):
		return "; with Ignition, a file system must set overwrite"
	case c.field == "mounts" && c.text == "":
		return "; with Ignition, a mount needs the label of a file system and a mount point"
	default:
		return ""
	}
}
