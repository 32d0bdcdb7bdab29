// Package lint finds the mistakes in a class that Cluster API accepts.
//
// Each rule is a function in a file that is named after the rule's id, and has a row in the
// table in this file. A rule judges from the trace, the parsed templates, the variables'
// schemas and the CRDs, all of which it reaches through the type class.
//
// The rules about what machines boot with are in the folders of package boot. The files
// named boot*.go apply them, and find the line behind each of their faults.
package lint

import (
	"errors"
	"maps"
	"slices"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// A rule looks for one kind of mistake.
type rule struct {
	// id names the rule. It must not change, because users silence the rule by it and tools key on it.
	id string
	// summary says in a sentence what the rule reports.
	summary string
	// check returns the rule's findings. It need not set their Rule.
	check func(*class) []Finding
	// dependsOnValues is set if other values of a Cluster's variables can give other findings.
	dependsOnValues bool
	// appliesToFlavors is set if the rule needs no ClusterClass.
	appliesToFlavors bool
}

// rules lists every rule that has a check.
var rules = slices.Concat(classRules, asLintRules(bootRules))

// classRules lists the rules of this package.
var classRules = []rule{
	{
		id:               Rejected,
		summary:          "Cluster API refuses the input, or cannot make its objects.",
		check:            rejected,
		appliesToFlavors: true,
		dependsOnValues:  true,
	},
	{
		id:               webhookNotRun,
		summary:          "The input fails here, but a provider's webhook that did not run may mend it.",
		check:            uncertainRejections(webhookNotRun),
		appliesToFlavors: true,
		dependsOnValues:  true,
	},
	{
		id:              extensionNotRun,
		summary:         "The input fails here, but an external patch that was skipped may mend it.",
		check:           uncertainRejections(extensionNotRun),
		dependsOnValues: true,
	},
	{
		id:               UnknownField,
		summary:          "A field is unknown, so it is dropped or ignored.",
		check:            unknownField,
		appliesToFlavors: true,
	},
	{
		id:               FeatureGate,
		summary:          "The input needs a feature gate that is off on a management cluster by default.",
		check:            featureGate,
		appliesToFlavors: true,
		dependsOnValues:  true,
	},
	{
		id:      "undefined-variable",
		summary: "A patch refers to a variable, property or builtin that does not exist there.",
		check:   undefinedVariable,
	},
	{
		id:      "unset-variable",
		summary: "A patch uses an optional value without testing whether it is set.",
		check:   unsetVariable,
	},
	{
		id:              GarbledValue,
		summary:         "A template writes one of Go's placeholders for a missing or mistyped value.",
		check:           garbledValue,
		dependsOnValues: true,
	},
	{
		id:      "never-enabled",
		summary: "No allowed values make a patch's enabledIf true.",
		check:   neverEnabled,
	},
	{
		id:              "lost-write",
		summary:         "What an operation writes does not reach the object.",
		check:           lostWrite,
		dependsOnValues: true,
	},
	{
		id:              DestroyedValue,
		summary:         "An operation sets a whole map or list, and so drops what was there.",
		check:           destroyedValue,
		dependsOnValues: true,
	},
	{
		id:      "unused-variable",
		summary: "No patch reads a variable or one of its properties.",
		check:   unusedVariable,
	},
	{
		id:      "unused-default",
		summary: "A property's default does not apply, because the object around it may be missing.",
		check:   unusedDefault,
	},
	{
		id:      "unused-override",
		summary: "No patch reads an override for the part that sets it.",
		check:   unusedOverride,
	},
	{
		id:              "yaml-coercion",
		summary:         "Reading a template's output as YAML changes a value.",
		check:           yamlCoercion,
		dependsOnValues: true,
	},
	{
		id:      "glued-items",
		summary: "A template leaves no line break between two items, entries or lines.",
		check:   gluedItems,
	},
	{
		id:      "unrendered-template",
		summary: "A Go template stands where nothing renders it.",
		check:   unrenderedTemplate,
	},
	{
		id:      "unrepeatable",
		summary: "A patch gives a different result in every reconcile.",
		check:   unrepeatable,
	},
	{
		id:      "name-collision",
		summary: "A naming template gives two objects the same name.",
		check:   nameCollision,
	},
	{
		id:      "version-ahead",
		summary: "A patch reads the target of an upgrade, and not the version of its own machines.",
		check:   versionAhead,
	},
	{
		id:               IgnoredDefault,
		summary:          "clusterctl always sets a ${VAR}, so a Cluster template's default for it never applies.",
		check:            ignoredDefault,
		appliesToFlavors: true,
	},
	{
		id:      "substituted-value",
		summary: "A value is fixed for all Clusters when the class is installed.",
		check:   substitutedValue,
	},
	{
		id:               "kubeadm-only",
		summary:          "Some machines do not use kubeadm, so what they boot with is not checked.",
		check:            kubeadmOnly,
		appliesToFlavors: true,
	},
}

// The ids of the findings with which check says how far it has got.
const (
	NotJudged    = "not-judged"
	PartlyJudged = "partly-judged"
	MadeUpValue  = "made-up-value"
	EmptyDefault = "empty-default"
	Notice       = "notice"
	Test         = "test"
)

// otherSummaries has a summary for each id whose findings do not come from a rule's check.
var otherSummaries = map[string]string{
	BadIgnore:    "A classcheck:ignore comment names no rule, or has nothing to silence.",
	NotJudged:    "Nothing of a target could be judged.",
	PartlyJudged: "A target was judged without a CRD, a webhook, a patch or a rule.",
	MadeUpValue:  "A value that the user has not given is refused, or is asked for by mistake.",
	EmptyDefault: "The empty default of a ${VAR} is refused, so users have to give it a value.",
	Notice:       "The API server, or the reading of a file, gives a warning.",
	Test:         "A test of a suite fails, or could not be judged.",
}

// Rules lists the ids of all rules.
func Rules() []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.id
	}
	return append(ids, slices.Sorted(maps.Keys(otherSummaries))...)
}

// Summary says in a sentence what a rule reports. It is empty if there is no such rule.
func Summary(id string) string {
	for _, rule := range rules {
		if rule.id == id {
			return rule.summary
		}
	}
	return otherSummaries[id]
}

// Rejections turns a *model.Rejection into findings, and any other error into none.
func Rejections(err error) []Finding {
	rejection, ok := errors.AsType[*model.Rejection](err)
	if !ok {
		return nil
	}

	var findings []Finding
	for _, problem := range rejection.Problems {
		finding := Finding{Problem: problem, Rule: Rejected, Severity: Error}
		switch problem.Reason {
		case model.ReasonDefaulterNotRun:
			finding = Finding{Problem: problem, Rule: webhookNotRun, Severity: Warning}
		case model.ReasonPatchSkipped:
			finding = Finding{Problem: problem, Rule: extensionNotRun, Severity: Warning}
		}
		findings = append(findings, finding)
	}
	return findings
}

// Finish returns the findings that no comment in the files silences, sorted, and with one for each cause.
func Finish(findings []Finding, files []*manifest.File) []Finding {
	return withOneFindingPerLine(Sort(Silence(findings, files)))
}
