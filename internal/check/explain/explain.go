// Package explain answers the question of where a value came from. It picks from a topology's
// trace what the user asked about. Generated names are replaced by stable ones, so that the
// answer is the same in every run.
package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/model"
)

// A Question says what to explain. The zero value asks about everything.
type Question struct {
	// Role selects the objects. If it is empty, all are explained.
	Role model.Role
	// Path selects the fields at or below it. If it is nil, all are explained.
	Path *expect.Path
}

// Answer explains the objects that the question selects in any of the topologies.
// It is an error if no topology has the role, or if a selected object lacks the path.
func Answer(topologies []*model.Topology, question Question) ([]Object, error) {
	var answers []Object
	for _, topology := range topologies {
		e := newExplainer(topology)
		for _, object := range topology.Objects {
			if question.Role != "" && !question.Role.Selects(object.Role) {
				continue
			}
			answer, err := e.explainObject(object, question.Path)
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer)
		}
	}

	if len(answers) == 0 {
		return nil, topologies[0].NoSuchRole(question.Role)
	}
	return answers, nil
}

// An explainer converts the trace of one topology to the types of an answer.
type explainer struct {
	topology *model.Topology
	// cluster is NAMESPACE/NAME of the topology's Cluster.
	cluster string
}

func newExplainer(topology *model.Topology) explainer {
	cluster := topology.Cluster()
	return explainer{topology: topology, cluster: cluster.GetNamespace() + "/" + cluster.GetName()}
}

// explainObject explains the fields at or below path, which may be nil, and all the patches that were tried on the object.
func (e explainer) explainObject(object model.Object, path *expect.Path) (Object, error) {
	trace := e.topology.Trace().Of(object.Role)
	fields, err := selectFields(object, trace, path)
	if err != nil {
		return Object{}, err
	}

	answer := Object{Cluster: e.cluster, Role: object.Role, Kind: object.GetKind()}
	for _, field := range fields {
		answer.Fields = append(answer.Fields, e.explainField(object.Role, field))
	}
	for _, run := range trace.Runs {
		answer.Runs = append(answer.Runs, e.explainRun(object.Role, run))
	}
	return answer, nil
}

// selectFields returns the traced fields at or below path, or all of them if path is nil.
// If the object has nothing there, the error says whether a patch removed it.
func selectFields(object model.Object, trace *model.ObjectTrace, path *expect.Path) ([]model.Field, error) {
	if path == nil {
		return trace.Fields, nil
	}

	matches, err := path.Find(model.Declared(object.Unstructured).Object)
	if missing, ok := errors.AsType[*expect.MissingError](err); ok {
		origin := strings.ReplaceAll(expect.Origin(trace, missing.Field()), "\n", "; ")
		return nil, fmt.Errorf("%s: %w; %s", object.Role, err, origin)
	}

	var fields []model.Field
	for _, field := range trace.Fields {
		holdsField := func(match expect.Match) bool { return field.Path.HasPrefix(match.Field) }
		if slices.ContainsFunc(matches, holdsField) {
			fields = append(fields, field)
		}
	}
	return fields, nil
}

// explainField gives the origin of a field's value, and of each value that it had earlier.
func (e explainer) explainField(role model.Role, field model.Field) Field {
	explained := Field{
		Cluster: e.cluster,
		Object:  role,
		Path:    e.topology.StableNames.Replace(field.Path.String()),
		Origin:  e.explainWrite(field.Write),
	}
	for _, earlier := range field.Before {
		explained.Before = append(explained.Before, e.explainWrite(earlier))
	}
	return explained
}

// explainWrite gives the origin of one value. For a value from a patch, that includes the variables that the patch read.
func (e explainer) explainWrite(write model.Write) Origin {
	origin := Origin{
		Value:     e.withStableNames(write.Value),
		Source:    write.Source,
		Variables: []string{},
		File:      write.File,
		Line:      write.Line,
	}
	if write.Operation == nil {
		return origin
	}

	origin.Patch = write.Operation.Patch
	origin.Reads = e.explainReads(write.Operation.Reads)
	for _, read := range origin.Reads {
		origin.Variables = append(origin.Variables, read.Name)
	}
	return origin
}

// explainReads lists the variables that an operation or an enabledIf refers to.
func (e explainer) explainReads(reads []model.Read) []Read {
	var explained []Read
	for _, read := range reads {
		explained = append(explained, Read{
			Name:   read.Name,
			Value:  e.withStableNames(read.Value),
			Source: read.Source,
			File:   read.File,
			Line:   read.Line,
		})
	}
	return explained
}

// explainRun says what one definition of a patch did to an object.
func (e explainer) explainRun(role model.Role, run *model.Run) Run {
	explained := Run{
		Cluster:    e.cluster,
		Object:     role,
		Patch:      run.Patch,
		Definition: run.Definition,
		Outcome:    run.Outcome,
		Reason:     e.topology.StableNames.Replace(run.Reason),
		File:       run.File,
		Line:       run.Line,
		Reads:      e.explainReads(run.Reads),
	}
	for _, operation := range run.Operations {
		explained.Operations = append(explained.Operations, explainOperation(operation))
	}
	return explained
}

// explainOperation says what became of an operation's effect.
func explainOperation(operation *model.Operation) Operation {
	explained := Operation{
		Op:   operation.Op,
		Path: operation.Pointer,
		Fate: operation.Fate,
		File: operation.File,
		Line: operation.Line,
	}
	if operation.Fate == model.Overwritten && operation.OverwrittenBy != nil {
		explained.By = operation.OverwrittenBy.Patch
	}
	return explained
}

// withStableNames returns a copy of a decoded JSON value in which each generated name is replaced by its stable one.
func (e explainer) withStableNames(value any) any {
	return model.ReplaceText(value, e.topology.StableNames.Replace)
}
