package diagnose_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

// A finding is what a test expects of the one problem with an edited demo file.
type finding struct {
	// line is part of the text at the problem's position, and message and hint are part of the problem's own.
	line, message, hint string
	patch, field        string
	reason              model.Reason
	variables           []string
}

func (d demo) expect(g *WithT, problem model.Problem, want finding) {
	g.THelper()
	g.Expect(d.lineAt(problem.Position)).To(ContainSubstring(want.line))
	g.Expect(problem.Patch).To(Equal(want.patch))
	g.Expect(problem.Field).To(Equal(want.field))
	g.Expect(problem.Message).To(ContainSubstring(want.message))
	g.Expect(problem.Reason).To(Equal(want.reason))
	if want.hint == "" {
		g.Expect(problem.Hint).To(BeEmpty())
	}
	g.Expect(problem.Hint).To(ContainSubstring(want.hint))

	var variables []string
	for _, path := range problem.Variables {
		variables = append(variables, path.String())
	}
	g.Expect(variables).To(Equal(want.variables))
}

type rejectionTests map[string]struct {
	edits []string
	want  finding
}

// run expects each input to be rejected, with one problem.
func (tests rejectionTests) run(t *testing.T, stage model.Stage) {
	running := startEngine(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			d := loadDemo(t, test.edits)
			err := running.Run(t.Context(), d.Clusters).Err()
			g.Expect(err).To(BeAssignableToTypeOf(&model.Rejection{}))

			problems := model.ProblemsIn(err)
			g.Expect(problems).To(ConsistOf(HaveField("Stage", stage)))
			d.expect(g, problems[0], test.want)
		})
	}
}

const image = "- {name: image, value: linux}"

// setVariable returns an edit that gives the Cluster one more variable.
func setVariable(entry string) []string { return []string{image, image + "\n    - " + entry} }

func TestRefusedClusters(t *testing.T) {
	rejectionTests{
		"a required variable is missing": {
			edits: []string{image, "- {name: cores, value: 1}"},
			want:  finding{line: "variables:", field: "spec.topology.variables", message: `"image" must be set`, variables: []string{"image"}},
		},
		"a misspelt variable": {
			edits: setVariable("{name: cors, value: 1}"),
			want: finding{
				line: "cors", field: "spec.topology.variables[cors]", message: "not defined", hint: `did you mean "cores"?`,
				reason: model.ReasonUndefinedVariable, variables: []string{"cors"},
			},
		},
		"a misspelt value of an enum": {
			edits: []string{"value: linux", "value: linus"},
			want: finding{
				line: "linus", field: "spec.topology.variables[image].value", message: "Unsupported value", hint: `did you mean "linux"?`,
				reason: model.ReasonInvalidValue, variables: []string{"image"},
			},
		},
		"a misspelt property": {
			edits: setVariable("{name: disk, value: {sise: 1}}"),
			want: finding{
				line: "sise", field: "spec.topology.variables[disk]", message: "not specified", hint: `did you mean "size"?`,
				reason: model.ReasonMisspeltName, variables: []string{"disk"},
			},
		},
		"a property of the wrong type": {
			edits: setVariable("{name: disk, value: {size: big}}"),
			want: finding{
				line: "big", field: "spec.topology.variables[disk].value.size", message: "integer",
				reason: model.ReasonInvalidValue, variables: []string{"disk.size"},
			},
		},
		"a misspelt worker class": {
			edits: []string{"  class: general", "  class: genral"},
			want: finding{
				line: "genral", field: "spec.topology.workers.machineDeployments[md-0].class", message: "does not exist",
				hint: `did you mean "general"?`, reason: model.ReasonMisspeltName,
			},
		},
		"a field that the webhook cannot decode": {
			edits: []string{"replicas: 1", "replicas: one"},
			want:  finding{line: "replicas: one", field: "spec.topology.workers.machineDeployments[md-0].replicas", message: "must be of type integer, not string"},
		},
		"a label that is no string": {
			edits: []string{"metadata: {name: one, namespace: default}", "metadata:\n  name: one\n  namespace: default\n  labels: {example.com/tier: 1}"},
			want:  finding{line: "example.com/tier", field: `metadata.labels["example.com/tier"]`, message: "quote it"},
		},
	}.run(t, model.StageAdmit)
}

func TestRefusedClasses(t *testing.T) {
	rejectionTests{
		"a patch reads a misspelt variable": {
			edits: []string{"{variable: image}", "{variable: imag}"},
			want: finding{
				line: "imag}", patch: "machines", field: "definitions[0].jsonPatches[0].valueFrom.variable", message: "cannot be found",
				hint: `did you mean "image"?`, reason: model.ReasonInvalidValue,
			},
		},
		"a template does not parse": {
			edits: operations("op: add\n        path: /spec/template/spec/text\n        valueFrom:\n          template: |\n            a\n            {{ nope }}\n            b"),
			want: finding{
				line: "{{ nope }}", patch: "machines", field: "definitions[0].jsonPatches[0].valueFrom.template", message: "not defined",
				reason: model.ReasonInvalidValue,
			},
		},
		"a selector names the object and not its template": {
			edits: []string{"        kind: TestInfrastructureMachineTemplate", "        kind: TestInfrastructureMachine"},
			want: finding{
				line: "kind: TestInfrastructureMachine", patch: "machines", field: "definitions[0].selector.kind", message: "refers to no",
				hint: `did you mean "TestInfrastructureMachineTemplate"?`,
			},
		},
		"a selector has another version": {
			edits: []string{"        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2", "        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1"},
			want:  finding{line: "v1beta1", patch: "machines", field: "definitions[0].selector.apiVersion", message: "as infrastructure.cluster.x-k8s.io/v1beta2"},
		},
		"a selector has a misspelt worker class": {
			edits: []string{"names: [general]", "names: [genral]"},
			want: finding{
				line: "genral", patch: "machines", field: "definitions[0].selector.matchResources.machineDeploymentClass.names[0]",
				message: "matches neither", hint: `did you mean "general"?`, reason: model.ReasonInvalidValue,
			},
		},
	}.run(t, model.StageAdmit)
}

func TestRefusedResults(t *testing.T) {
	rejectionTests{
		"a patch writes a value that the schema refuses": {
			edits: operations("{op: add, path: /spec/template/spec/tier, valueFrom: {variable: image}}", "{op: add, path: /spec/template/spec/number, value: 1}"),
			want: finding{
				line: "spec/tier", patch: "machines", field: "spec.template.spec.tier", message: "Unsupported value", hint: "; the patch reads image (",
				reason: model.ReasonInvalidValue, variables: []string{"image"},
			},
		},
		"a patch makes the object too large": {
			edits: operations(`{op: add, path: /spec/template/spec/text, valueFrom: {template: '{{ repeat 1700000 "x" }}'}}`, "{op: add, path: /spec/template/spec/number, value: 1}"),
			want:  finding{line: "repeat", patch: "machines", message: "1.5 MiB"},
		},
		"a patch writes a misspelt field": {
			edits: operations("{op: add, path: /spec/template/spec/numbr, value: 1}"),
			want:  finding{line: "numbr", patch: "machines", field: "spec.template.spec.numbr", message: "not declared", hint: `did you mean "number"?`},
		},
	}.run(t, model.StageReconcile)
}

func TestFailedPatches(t *testing.T) {
	const override = "replicas: 1\n        variables: {overrides: [{name: disk, value: {bus: scsi}}]}"
	rejectionTests{
		"a template fails at one of its lines": {
			edits: operations("op: add\n        path: /spec/template/spec/text\n        valueFrom:\n          template: |\n            a\n            {{ fail .image }}\n            b"),
			want: finding{
				line: "{{ fail .image }}", patch: "machines", field: "add /spec/template/spec/text", message: "line 2 of the template: ",
				reason: model.ReasonInvalidValue, variables: []string{"image"},
			},
		},
		"enabledIf fails": {
			edits: []string{"- name: machines", "- name: machines\n    enabledIf: '{{ fail .image }}'"},
			want:  finding{line: "enabledIf", patch: "machines", field: "enabledIf", message: "error calling fail", reason: model.ReasonInvalidValue, variables: []string{"image"}},
		},
		"an override hides a property": {
			edits: slices.Concat(
				operations("{op: add, path: /spec/template/spec/number, valueFrom: {variable: disk.size}}"),
				setVariable("{name: disk, value: {size: 1}}"),
				[]string{"replicas: 1", override}),
			want: finding{
				line: "disk.size", patch: "machines", field: "add /spec/template/spec/number", message: "does not exist",
				hint: "replaces the whole of disk", variables: []string{"disk.size"},
			},
		},
	}.run(t, model.StageReconcile)
}

func TestOneFailureForSeveralWorkersIsOneProblem(t *testing.T) {
	edits := slices.Concat(
		operations("{op: remove, path: /spec/template/spec/number}"),
		[]string{"replicas: 1", "replicas: 1\n      - {name: md-1, class: general}"})
	err := startEngine(t).Run(t.Context(), loadDemo(t, edits).Clusters).Err()

	NewWithT(t).Expect(model.ProblemsIn(err)).To(ConsistOf(
		HaveField("Object", HaveSuffix(", machineDeployment/md-0/infrastructure, machineDeployment/md-1/infrastructure"))))
}

func TestUnknownFields(t *testing.T) {
	tests := map[string]struct {
		edits []string
		want  finding
	}{
		"misspelt": {
			edits: []string{"flag: true", "flog: true"},
			want:  finding{line: "flog", field: "spec.template.spec.flog", hint: `; did you mean "flag"?`},
		},
		"renamed": {
			edits: []string{"    version: v1.34.1", "    version: v1.34.1\n    class: demo"},
			want:  finding{line: "class: demo", field: "spec.topology.class", hint: `; v1beta2 calls it "classRef"`},
		},
		"a map too many": {
			edits: []string{"flag: true", "settings: {flag: true}"},
			want:  finding{line: "settings", field: "spec.template.spec.settings", hint: "; its fields belong one level up"},
		},
		"indented too little": {
			edits: []string{"      words: [first]", "    words: [first]"},
			want:  finding{line: "words", field: "spec.template.words", hint: "; does it belong under spec?"},
		},
		"indented too far": {
			edits: []string{"    version: v1.34.1", "    version: v1.34.1\n    clusterNetwork: {serviceDomain: local}"},
			want:  finding{line: "clusterNetwork", field: "spec.topology.clusterNetwork", hint: "; does it belong one level up?"},
		},
		"like nothing else": {
			edits: []string{"flag: true", "somethingElse: true"},
			want:  finding{line: "somethingElse", field: "spec.template.spec.somethingElse"},
		},
	}
	running := startEngine(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			d := loadDemo(t, test.edits)
			var notice model.Notice
			g.Expect(running.Run(t.Context(), d.Clusters).Notices()).To(ContainElement(HaveField("Kind", model.UnknownField), &notice))
			test.want.reason = model.ReasonUnknownField
			d.expect(g, notice.Problem, test.want)
		})
	}
}
