// Package suite reads and runs tests that are written in YAML.
//
// A suite is a *.test.yaml file in the format of [File]. [Load] turns each of its tests into a [Case],
// or into one case for each combination of the test's matrix. A [Runner] creates the case's Cluster on a
// server, makes the updates that its steps ask for, and judges each outcome. That gives a [Result].
//
// [Cover] and [Runner.Mutate] tell from the results how well the tests exercise a class's patches.
// [Runner.Scaffold] and [Record] write new tests.
package suite

import "encoding/json"

// APIVersion is the apiVersion of suites and snapshots.
const APIVersion = "classcheck.dev/v1alpha1"

// suiteKind is the kind of a suite.
const suiteKind = "Suite"

// The values of a suite's key validate, and of the flag of that name.
const (
	ValidateWarn   = "warn"
	ValidateStrict = "strict"
)

// File is the format of a *.test.yaml file. The jsonschema tags describe the fields here and in the
// types below. They go into config/schema/suite.json, from which editors show them.
type File struct {
	APIVersion          string               `json:"apiVersion" jsonschema:"classcheck.dev/v1alpha1"`
	Kind                string               `json:"kind" jsonschema:"Suite"`
	Files               []string             `json:"files,omitempty" jsonschema:"Files, folders, kustomizations and Helm charts with the class, its templates and a Cluster, relative to this file."`
	CRDs                []string             `json:"crds,omitempty" jsonschema:"Where the providers' CRDs are, relative to this file."`
	CRDsFrom            []string             `json:"crdsFrom,omitempty" jsonschema:"Providers' releases whose CRDs are fetched with clusterctl, such as infrastructure-docker:v1.14.2."`
	Values              []string             `json:"values,omitempty" jsonschema:"Files of values for the Helm charts among the files, relative to this file."`
	Set                 []string             `json:"set,omitempty" jsonschema:"Values for the Helm charts among the files, each as KEY=VALUE. They win over those in files."`
	Providers           []Provider           `json:"providers,omitempty" jsonschema:"The providers whose managers are started for their webhooks. This needs the flag --enable-exec."`
	AllowMissingCRDs    bool                 `json:"allowMissingCRDs,omitempty" jsonschema:"Go on without a schema where a CRD is missing."`
	NoSubstitute        bool                 `json:"noSubstitute,omitempty" jsonschema:"Take ${VAR} and $$ in the files as they are written, as Helm and kubectl do."`
	CAPIVersion         string               `json:"capiVersion,omitempty" jsonschema:"The Cluster API of the management cluster, such as v1.12. The flag --capi-version wins over it."`
	EnvFile             string               `json:"envFile,omitempty" jsonschema:"A file of values for ${VAR}, relative to this file. The environment is never read."`
	Env                 map[string]Text      `json:"env,omitempty" jsonschema:"Values for ${VAR}. They win over envFile."`
	Namespace           string               `json:"namespace,omitempty" jsonschema:"The namespace of objects that name none, and the value of ${NAMESPACE}."`
	Validate            string               `json:"validate,omitempty" jsonschema:"What an unknown field in the input does. With strict it is refused, as by kubectl. With warn, the default, it is dropped."`
	FeatureGates        map[string]bool      `json:"featureGates,omitempty" jsonschema:"Feature gates of the management cluster. All suites of one run must agree. The flag --feature-gates wins over them."`
	Extensions          map[string]Extension `json:"extensions,omitempty" jsonschema:"Where the Runtime Extensions of external patches run, by the name of their ExtensionConfig."`
	SkipExternalPatches bool                 `json:"skipExternalPatches,omitempty" jsonschema:"Leave out the external patches whose extensions are not named, and judge the rest of the class."`
	MaxBootstrapSize    Text                 `json:"maxBootstrapSize,omitempty" jsonschema:"The most bytes of bootstrap data that a machine may get in any test, such as 16384 or 16Ki."`
	Tests               []Test               `json:"tests" jsonschema:"The tests. A suite needs at least one."`
}

// A Provider says how to run a provider's webhooks.
type Provider struct {
	Path    string `json:"path" jsonschema:"Where the provider's CRDs and webhook configurations are, relative to this file."`
	Command []Text `json:"command" jsonschema:"The manager's program and its arguments. It runs in this file's folder."`
}

// An Extension says how to reach a Runtime Extension that the class's external patches call.
type Extension struct {
	URL      string          `json:"url,omitempty" jsonschema:"The URL of the extension, which begins with https. The flag --extension wins over it."`
	Command  []Text          `json:"command,omitempty" jsonschema:"In place of url, the extension's program and its arguments. It runs in this file's folder, and only with the flag --enable-exec."`
	CAFile   string          `json:"caFile,omitempty" jsonschema:"A PEM file with the certificate authorities to trust, relative to this file. The flag --extension-ca wins over it."`
	Settings map[string]Text `json:"settings,omitempty" jsonschema:"Settings that go with every call, as in an ExtensionConfig. A patch's own settings win over them."`
}

// A Test creates the Cluster with some settings, and says what the result must be.
type Test struct {
	Name    string             `json:"name" jsonschema:"The name of the test, which must be unique in the file."`
	Matrix  map[string][]Value `json:"matrix,omitempty" jsonschema:"Runs the test for every combination of these lists. ${{ matrix.NAME }} stands for a list's item."`
	Files   []string           `json:"files,omitempty" jsonschema:"Files that this test reads in place of the suite's files."`
	Env     map[string]Text    `json:"env,omitempty" jsonschema:"Values for ${VAR}. They win over the suite's."`
	Cluster string             `json:"cluster,omitempty" jsonschema:"Chooses among several Clusters, as NAME or NAMESPACE/NAME. \"*\" or a label selector such as tier=prod makes a case of each."`

	NewCluster string `json:"newCluster,omitempty" jsonschema:"In place of a Cluster from the files, starts from a new one of this ClusterClass, which has no workers and sets no variable. NAME or NAMESPACE/NAME."`
	Settings
	Expect   []Expectation `json:"expect,omitempty" jsonschema:"What the objects must be like."`
	Snapshot []string      `json:"snapshot,omitempty" jsonschema:"Roles whose objects must equal the stored snapshot. \"*\" is all."`
	Rejected string        `json:"rejected,omitempty" jsonschema:"A regular expression. The input must be refused, with a message that matches it. Hints are not matched."`
	Steps    []Step        `json:"steps,omitempty" jsonschema:"Updates of the running Cluster, one after the other."`

	KnownFailure  string            `json:"knownFailure,omitempty" jsonschema:"Why the test fails for now. It then counts as passed, and fails once it passes."`
	KnownFailures map[string]string `json:"knownFailures,omitempty" jsonschema:"The same for some Clusters of a fleet, by NAME or NAMESPACE/NAME."`
}

// Settings change a Cluster. They take effect in the order of these fields.
type Settings struct {
	MergePatch    map[string]Value            `json:"mergePatch,omitempty" jsonschema:"A JSON merge patch for the Cluster, applied before the other settings. An unknown field is an error."`
	Class         string                      `json:"class,omitempty" jsonschema:"The ClusterClass to use, as NAME or NAMESPACE/NAME. In a step, this is a rebase."`
	Version       string                      `json:"version,omitempty" jsonschema:"The version of Kubernetes."`
	RemoveWorkers []string                    `json:"removeWorkers,omitempty" jsonschema:"Roles: machineDeployment/NAME or machinePool/NAME."`
	AddWorkers    map[string]Worker           `json:"addWorkers,omitempty" jsonschema:"Workers by role: machineDeployment/NAME or machinePool/NAME."`
	Replicas      map[string]*Number          `json:"replicas,omitempty" jsonschema:"Replicas by role: controlPlane, machineDeployment/NAME or machinePool/NAME. null leaves them to an autoscaler."`
	Variables     map[string]Value            `json:"variables,omitempty" jsonschema:"Topology variables, or parts of them such as disk.size. null unsets one."`
	Overrides     map[string]map[string]Value `json:"overrides,omitempty" jsonschema:"Variables by role: controlPlane, machineDeployment/NAME or machinePool/NAME. null unsets one."`
}

// A Worker is a MachineDeployment or a MachinePool that a test adds to the Cluster.
type Worker struct {
	Class    string  `json:"class" jsonschema:"The worker class."`
	Replicas *Number `json:"replicas,omitempty" jsonschema:"The number of machines. Leave it out if an autoscaler chooses it."`
}

// A Step updates the running Cluster, or its class, and says what the result must be.
type Step struct {
	Name       string          `json:"name,omitempty" jsonschema:"A name that is shown before the step's failures."`
	ClassFiles []string        `json:"classFiles,omitempty" jsonschema:"Files with the class and all its templates, which are applied over the running ones. Clusters in them play no part."`
	Env        map[string]Text `json:"env,omitempty" jsonschema:"Values for ${VAR} in classFiles or, without those, in the test's own class and templates."`
	Settings
	Outcome
	Stages   []Outcome `json:"stages,omitempty" jsonschema:"One for each stage of an upgrade: the control plane, then the workers, as many at a time as Cluster API starts."`
	Rejected string    `json:"rejected,omitempty" jsonschema:"A regular expression. The update must be refused, with a message that matches it. Hints are not matched."`
}

// An Outcome is what an update, or one stage of it, must result in.
type Outcome struct {
	Rollouts []string      `json:"rollouts,omitempty" jsonschema:"Exactly the roles whose machines are replaced, or may be. [] means none. A worker's name may be *."`
	Expect   []Expectation `json:"expect,omitempty" jsonschema:"What the objects must be like."`
}

// An Expectation says what an object or a machine's bootstrap data, or a value in it, must be like.
// It sets exactly one of the fields that follow Path.
type Expectation struct {
	Object    string  `json:"object,omitempty" jsonschema:"The role of the object. With * for a worker's name, every such object has to pass."`
	Bootstrap string  `json:"bootstrap,omitempty" jsonschema:"In place of object, the machines whose bootstrap data is meant: controlPlane, controlPlane/init, controlPlane/join, machineDeployment/NAME or machinePool/NAME."`
	Path      string  `json:"path,omitempty" jsonschema:"A JSONPath without the $. It may go on into YAML or JSON held in a string."`
	Equals    Value   `json:"equals,omitempty" jsonschema:"The value is exactly this."`
	Partial   Value   `json:"partial,omitempty" jsonschema:"The value has these fields, and perhaps more."`
	Contains  Value   `json:"contains,omitempty" jsonschema:"The list has this item. An item that is a map may have more fields than are given here."`
	Matches   string  `json:"matches,omitempty" jsonschema:"A regular expression that the string matches."`
	Absent    bool    `json:"absent,omitempty" jsonschema:"true: there is no such field or, without a path, no such object."`
	Count     *Number `json:"count,omitempty" jsonschema:"The length of the list or map; the number of matches of a wildcard or filter; without a path, the number of objects."`

	NotEquals  Value  `json:"notEquals,omitempty" jsonschema:"There is a value, and it is not this."`
	NotMatches string `json:"notMatches,omitempty" jsonschema:"A regular expression. There is a string, and it does not match."`
	CEL        string `json:"cel,omitempty" jsonschema:"A CEL expression that is true. self is the object or the value at path, and cluster is the Cluster."`
}

// A Value is any JSON. It is nil only if it was not given, so a null in the suite can be told from no value.
type Value = json.RawMessage

// A Number is an integer. It has a type of its own so that the schema can allow a matrix's placeholder in its place.
type Number int

// Text is a string. An integer is accepted too and taken as its digits, so that it needs no quotes.
type Text string

// UnmarshalJSON reads a string or an integer.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		*t = Text(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}
