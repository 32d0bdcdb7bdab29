package expect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// The variables of an expression.
const (
	selfVariable    = "self"
	clusterVariable = "cluster"
)

// baseEnvironment has the functions that a CRD's rules have.
var baseEnvironment = sync.OnceValue(func() *cel.Env {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
})

// An Expression is a rule in CEL about self, which is an object or a value in it, and about cluster.
type Expression struct {
	text string
}

// ParseExpression checks as much of an expression as can be checked without a schema.
func ParseExpression(text string) (*Expression, error) {
	e := &Expression{text: text}
	_, checked, err := e.compile(nil, nil)
	if err != nil {
		return nil, err
	}

	for _, reference := range checked.NativeRep().ReferenceMap() {
		if reference.Name == selfVariable || reference.Name == clusterVariable {
			return e, nil
		}
	}
	return nil, errors.New("the expression reads neither self nor cluster, so no object could change its result")
}

// JudgeAt evaluates the expression with each value at a path as self. There has to be at least one.
// An error means that the expression is at fault, as when it reads a field that a schema rules out.
func (e *Expression) JudgeAt(path Path, root, cluster Match) (Verdict, error) {
	matches, err := path.FindIn(root)
	if err != nil {
		return path.failedToFind(root, err), nil
	}

	var all Verdict
	for _, match := range matches {
		verdict, err := e.judge(match, cluster)
		if err != nil {
			return Verdict{}, err
		}
		all.Failures = append(all.Failures, verdict.Failures...)
		all.Seen = append(all.Seen, verdict.Seen...)
	}
	return all, nil
}

// judge evaluates the expression for one value.
func (e *Expression) judge(self, cluster Match) (Verdict, error) {
	env, checked, err := e.compile(self.schema, cluster.schema)
	if err != nil {
		return Verdict{}, err
	}
	if err := checkConstants(checked.NativeRep(), map[string]*crd.Schema{selfVariable: self.schema, clusterVariable: cluster.schema}); err != nil {
		return Verdict{}, fmt.Errorf("%s: %w", e, err)
	}
	program, err := env.Program(checked, cel.EvalOptions(cel.OptTrackState))
	if err != nil {
		return Verdict{}, err
	}

	result, details, err := program.Eval(map[string]any{selfVariable: self.Value, clusterVariable: cluster.Value})
	if _, isCancelled := errors.AsType[interpreter.EvalCancelledError](err); isCancelled {
		return Verdict{}, fmt.Errorf("%s: %w", e, err)
	}

	reads := readsOf(checked.NativeRep(), details.State())
	var verdict Verdict
	switch {
	case err != nil:
		verdict = failedOn(self, "%s cannot be worked out: %v%s", e, err, reads.describe())
	case result == types.False:
		verdict = failedOn(self, "%s is false%s", e, reads.describe())
	case result != types.True:
		return Verdict{}, fmt.Errorf("%s has to be true or false, and is %s", e, result.Type().TypeName())
	}

	for _, path := range reads.pathsInSelf() {
		verdict.Seen = append(verdict.Seen, self.fieldOf(self.Path.Join(path)))
	}
	if len(verdict.Failures) > 0 {
		// What wrote the value is worth naming only if there is one value.
		verdict.Failures[0].Field = nil
		if len(verdict.Seen) == 1 {
			verdict.Failures[0].Field = verdict.Seen[0]
		}
	}
	return verdict, nil
}

// String returns the expression on one line, in backquotes.
func (e *Expression) String() string { return "`" + strings.Join(strings.Fields(e.text), " ") + "`" }

// compile checks the expression against the schemas of its variables, which may be nil.
func (e *Expression) compile(self, cluster *crd.Schema) (*cel.Env, *cel.Ast, error) {
	selfType := declTypeOf(self).MaybeAssignTypeName("Self")
	clusterType := declTypeOf(cluster).MaybeAssignTypeName("Cluster")
	options, err := apiservercel.NewDeclTypeProvider(selfType, clusterType).EnvOptions(baseEnvironment().CELTypeProvider())
	if err != nil {
		return nil, nil, err
	}

	options = append(options, cel.Variable(selfVariable, selfType.CelType()), cel.Variable(clusterVariable, clusterType.CelType()))
	env, err := baseEnvironment().Extend(append(options, cel.EnableMacroCallTracking())...)
	if err != nil {
		return nil, nil, err
	}

	checked, issues := env.Compile(e.text)
	if issues.Err() != nil {
		return nil, nil, fmt.Errorf("%s: %s", e, explainIssue(issues.Errors()[0].Message, self, cluster))
	}
	if output := checked.OutputType(); !output.IsExactType(cel.BoolType) && !output.IsExactType(cel.DynType) {
		return nil, nil, fmt.Errorf("%s has to be true or false, and is %s", e, output)
	}
	return env, checked, nil
}

// explainIssue rewords the compiler's message about a field that the schemas lack, and returns any other as it is.
func explainIssue(message string, schemas ...*crd.Schema) string {
	quoted, isAboutField := strings.CutPrefix(message, "undefined field ")
	if !isAboutField {
		return message
	}

	name := strings.Trim(quoted, "'")
	if model.IsUndeclared(name) {
		return "suites never see the " + name + " of an object"
	}

	known := map[string]bool{}
	for _, schema := range schemas {
		addFieldNames(schema, known)
	}
	delete(known, name)
	return "the CRD has no field " + model.JSON(name) + " there" + suggest.Hint(name, slices.Sorted(maps.Keys(known)))
}

// addFieldNames adds the name of every field at any depth of a schema.
func addFieldNames(schema *crd.Schema, names map[string]bool) {
	for name, property := range propertiesOf(schema) {
		names[name] = true
		addFieldNames(&property, names)
	}
	if schema != nil && schema.Items != nil {
		addFieldNames(schema.Items.Schema, names)
	}
}

// printedPropertiesOf is propertiesOf without the fields that commands do not print of an object.
func printedPropertiesOf(schema *crd.Schema) map[string]crd.Schema {
	properties := propertiesOf(schema)
	if !schema.XEmbeddedResource {
		return properties
	}

	metadata := properties["metadata"]
	metadata.Properties = maps.Clone(metadata.Properties)
	maps.DeleteFunc(metadata.Properties, func(name string, _ crd.Schema) bool { return model.IsUndeclared(name) })
	properties["metadata"] = metadata
	delete(properties, "status")
	return properties
}

// unbounded is the size of a list or a map for CEL's estimates of cost, which play no part here.
const unbounded = -1

// declTypeOf returns the CEL type of the values that a schema allows. Unlike the API server's own
// conversion, it keeps the fields that may hold anything, such as the value of a Cluster's variable.
func declTypeOf(schema *crd.Schema) *apiservercel.DeclType {
	switch {
	case schema == nil, schema.XIntOrString, keepsUnknownFields(schema):
		return apiservercel.DynType
	case schema.Items != nil:
		return apiservercel.NewListType(declTypeOf(schema.Items.Schema), unbounded)
	case schema.AdditionalProperties != nil:
		return apiservercel.NewMapType(apiservercel.StringType, declTypeOf(schema.AdditionalProperties.Schema), unbounded)
	case len(propertiesOf(schema)) > 0:
		fields := map[string]*apiservercel.DeclField{}
		for name, property := range printedPropertiesOf(schema) {
			fields[name] = apiservercel.NewDeclField(name, declTypeOf(&property), false, nil, nil)
		}
		return apiservercel.NewObjectType("object", fields)
	case schema.Type == "string":
		return apiservercel.StringType
	case schema.Type == "integer":
		return apiservercel.IntType
	case schema.Type == "boolean":
		return apiservercel.BoolType
	default:
		// A number is decoded as an integer if it has no fraction.
		return apiservercel.DynType
	}
}
