// Package config reads .classcheck.yaml, which holds what a repository would otherwise give as flags.
package config

import (
	"github.com/classcheck/classcheck/internal/check/suite"
)

//go:generate go run ./generate ../../../config/schema

const (
	// FileName is the name under which the file is looked for.
	FileName = ".classcheck.yaml"
	// Kind is its kind. It has the apiVersion of suites.
	Kind = "Config"
)

// File is the format of .classcheck.yaml. Its paths are relative to the file. The jsonschema
// tags go into config/schema/config.json, from which editors show them.
type File struct {
	APIVersion string `json:"apiVersion" jsonschema:"classcheck.dev/v1alpha1"`
	Kind       string `json:"kind" jsonschema:"Config"`

	Targets  []Target `json:"targets,omitempty" jsonschema:"Input that check judges as it is listed here, beside all that it finds by itself."`
	Exclude  []string `json:"exclude,omitempty" jsonschema:"Patterns for the files and folders that check leaves out. ** stands for any number of folders."`
	TestData bool     `json:"testData,omitempty" jsonschema:"Have check judge the data of tests too."`
	Strict   bool     `json:"strict,omitempty" jsonschema:"Have check and lint fail on a warning too."`
	Rules    []Rule   `json:"rules,omitempty" jsonschema:"Other severities for findings. Of the entries that match a finding, the last counts."`

	CRDs             []string         `json:"crds,omitempty" jsonschema:"Where the providers' CRDs are."`
	CRDsFrom         []string         `json:"crdsFrom,omitempty" jsonschema:"Providers' releases whose CRDs are fetched with clusterctl, such as infrastructure-docker:v1.14.2."`
	Providers        []suite.Provider `json:"providers,omitempty" jsonschema:"The providers whose managers are started for their webhooks. This needs the flag --enable-exec."`
	AllowMissingCRDs bool             `json:"allowMissingCRDs,omitempty" jsonschema:"Go on without a schema where a CRD is missing, as check always does."`

	Values
	Namespace string `json:"namespace,omitempty" jsonschema:"The namespace of objects that name none, and the value of ${NAMESPACE}."`

	CAPIVersion         string                     `json:"capiVersion,omitempty" jsonschema:"The Cluster API of the management cluster, such as v1.12."`
	Validate            string                     `json:"validate,omitempty" jsonschema:"What an unknown field does: strict refuses it, as kubectl does, and warn drops it."`
	FeatureGates        map[string]bool            `json:"featureGates,omitempty" jsonschema:"Feature gates of the management cluster."`
	Extensions          map[string]suite.Extension `json:"extensions,omitempty" jsonschema:"Where the Runtime Extensions of external patches run, by the name of their ExtensionConfig."`
	SkipExternalPatches bool                       `json:"skipExternalPatches,omitempty" jsonschema:"Leave out the external patches whose extensions are not named, as check always does."`
	MaxBootstrapSize    suite.Text                 `json:"maxBootstrapSize,omitempty" jsonschema:"The most bytes of bootstrap data that a machine may get, such as 16384 or 16Ki."`
}

// Values fill in templates. Those of a target win over those for all.
type Values struct {
	EnvFile      string                `json:"envFile,omitempty" jsonschema:"A file of values for ${VAR}."`
	Env          map[string]suite.Text `json:"env,omitempty" jsonschema:"Values for ${VAR}. They win over envFile."`
	NoSubstitute bool                  `json:"noSubstitute,omitempty" jsonschema:"Take ${VAR} and $$ as they are written, as Helm and kubectl do."`
	HelmValues   []string              `json:"values,omitempty" jsonschema:"Files of values for Helm charts."`
	HelmSet      []string              `json:"set,omitempty" jsonschema:"Values for Helm charts, each as KEY=VALUE. They win over those in files."`
}

// A Target is a set of files that check judges together, such as a class and its Clusters.
type Target struct {
	Name  string   `json:"name,omitempty" jsonschema:"The name in reports and for the flag --target. It is the first file by default."`
	Files []string `json:"files" jsonschema:"Files, folders, kustomizations and Helm charts: a class with its Clusters, or a plain Cluster with its objects."`
	Values
}

// A Rule gives some findings another severity.
type Rule struct {
	Rule     string   `json:"rule,omitempty" jsonschema:"The id of the rule. Without it, the entry is for all rules."`
	Paths    []string `json:"paths,omitempty" jsonschema:"Patterns for the files and folders. Without them, the entry is for all files."`
	Severity Severity `json:"severity" jsonschema:"error, warning, info or off."`
}

// A Severity is that of a finding, or Off.
type Severity string

// Off drops a finding.
const Off Severity = "off"

// Severities lists the values of a Severity.
var Severities = []string{"error", "warning", "info", string(Off)}
