package lint

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/classcheck/classcheck/internal/check/boot"
	"github.com/classcheck/classcheck/internal/check/boot/agreement"
	"github.com/classcheck/classcheck/internal/check/boot/arithmetic"
	"github.com/classcheck/classcheck/internal/check/boot/commands"
	"github.com/classcheck/classcheck/internal/check/boot/files"
	"github.com/classcheck/classcheck/internal/check/boot/flags"
	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/wording"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// bootRules are the rules of package boot, which ask whether the machines will boot.
var bootRules = slices.Concat(userdata.Rules, flags.Rules, files.Rules, commands.Rules, agreement.Rules, arithmetic.Rules)

// asLintRules turns boot rules into rules about a class.
func asLintRules(list []boot.Rule) []rule {
	converted := make([]rule, len(list))
	for i, bootRule := range list {
		check := func(c *class) []Finding { return c.bootFindings(bootRule) }
		converted[i] = rule{id: bootRule.ID, summary: bootRule.Summary, check: check, dependsOnValues: true, appliesToFlavors: true}
	}
	return converted
}

// A bootCluster is a Cluster as the boot rules see it, with what is needed to find the lines behind their faults.
type bootCluster struct {
	*boot.Cluster
	source *input.Cluster
	// later caches the same Cluster at other versions of Kubernetes. An entry is nil if that version is not accepted.
	later map[string]*bootCluster
}

// isAccepted reports whether Cluster API made all objects of a step's Cluster.
// A flavor has a topology as soon as all objects that the boot rules read were accepted.
func isAccepted(step engine.Step) bool {
	return step.Topology != nil && (step.Err == nil || step.Cluster.Class.IsFlavor())
}

// newBootCluster prepares an accepted Cluster for the boot rules.
func newBootCluster(source *input.Cluster, topology *model.Topology) (*bootCluster, error) {
	cluster, err := boot.NewCluster(topology)
	if err != nil {
		return nil, err
	}

	madeUp := source.MadeUp
	cluster.IsMadeUp = madeUp.Whole
	cluster.MaxDataSize = source.Class.MaxBootstrapSize
	for _, group := range cluster.Groups {
		if madeUp.Whole || madeUp.Replicas || slices.Contains(madeUp.Workers, group.Owner.Role.Worker()) {
			group.Replicas = model.UnknownCount
		}
	}

	for _, listed := range source.Class.KubernetesVersions() {
		if parsed, err := version.ParseGeneric(listed); err == nil {
			cluster.ListedVersions = append(cluster.ListedVersions, parsed)
		}
	}
	return &bootCluster{Cluster: cluster, source: source, later: map[string]*bootCluster{}}, nil
}

// A bootFinding is a fault, with the line that causes it.
type bootFinding struct {
	boot.Fault
	author
}

// bootFindingKey is what two faults must have in common to be one finding.
type bootFindingKey struct {
	author
	severity model.Severity
	message  string
	hint     string
}

// key returns what the fault must have in common with another to be the same finding.
func (f bootFinding) key() bootFindingKey {
	return bootFindingKey{author: f.author, severity: f.Severity, message: f.Message, hint: f.Hint}
}

// check returns the faults of one rule, except those for which a made-up value may be to blame.
func (b *bootCluster) check(bootRule boot.Rule) []bootFinding {
	var found []bootFinding
	for _, fault := range bootRule.Check(b.Cluster) {
		write := b.writeAt(fault.Place)
		// The rules about variables report a "<no value>" with its cause.
		isGarbled := write.Operation != nil && wording.FindGoPlaceholder(fault.Text) != ""
		if !isGarbled && !b.isDueToMadeUpValue(fault, write) {
			found = append(found, bootFinding{Fault: fault, author: b.authorOf(fault, write)})
		}
	}
	return found
}

// bootFindings applies one boot rule to all Clusters of the class.
func (c *class) bootFindings(bootRule boot.Rule) []Finding {
	var found []bootFinding
	// To see whether a fault comes true takes a render, so that is done once for all Clusters that share it.
	comesTrue := map[bootFindingKey]bool{}

	for _, cluster := range c.bootClusters {
		for _, f := range cluster.check(bootRule) {
			// A search tries later versions itself, and looks only for failures.
			if c.isExplored && (f.From != nil || f.Severity == Info) {
				continue
			}
			if _, isKnown := comesTrue[f.key()]; !isKnown {
				comesTrue[f.key()] = f.From == nil || c.comesTrue(cluster, bootRule, f)
			}
			if comesTrue[f.key()] {
				found = append(found, f)
			}
		}
	}

	findings := mergeBootFindings(found)
	if bootRule.ID == userdata.JinjaRule {
		return c.withoutUnrenderedTemplates(findings)
	}
	return findings
}

// mergeBootFindings makes one finding of the faults that have the same line and say the same.
// The finding names the groups of machines that have the fault.
func mergeBootFindings(found []bootFinding) []Finding {
	var findings []Finding
	indexOf := map[bootFindingKey]int{}
	rolesOf := map[bootFindingKey][]string{}

	for _, f := range found {
		key := f.key()
		if _, isKnown := indexOf[key]; !isKnown {
			indexOf[key] = len(findings)
			findings = append(findings, f.finding())
		}
		if role := string(f.Role.Owner()); !slices.Contains(rolesOf[key], role) {
			rolesOf[key] = append(rolesOf[key], role)
		}
	}

	for key, index := range indexOf {
		findings[index].Object = model.List(rolesOf[key])
	}
	return findings
}

// finding returns the fault as a finding that names no object yet.
func (f bootFinding) finding() Finding {
	problem := model.Problem{
		Position: f.position,
		Patch:    f.patch,
		Field:    fieldName(f.Place),
		Message:  f.Message,
		Hint:     f.Hint,
	}
	return Finding{Problem: problem, Severity: f.Severity, Culprit: cmp.Or(f.Cause, f.Text)}
}
