package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/check/lint"
	"github.com/classcheck/classcheck/internal/check/patchcase"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// The functions in this file turn what one patch has written into a few short expectations.

const (
	// maxTextLength is the length of the longest text that an expectation holds.
	maxTextLength = 100
	// maxLeaves is the most values in one expectation, and maxExpectations the most expectations about one object.
	maxLeaves       = 6
	maxExpectations = 10
	// maxOffExpectations is the most expectations in a test in which a patch does not run.
	maxOffExpectations = 3
)

// A recording is what a test expects of one patch.
type recording struct {
	expectations []Expectation
	// snapshots are the roles whose values are too long or too many for expectations.
	snapshots []string
	// places have only the object and the path of each thing that the patch has changed.
	places []Expectation
}

// recordPatch returns what to expect of a patch that runs in a case.
func recordPatch(c *patchcase.Case, patch string, secrets redact.Redactor) *recording {
	r := &recording{}
	topology := c.Step.Topology
	for _, object := range topology.Printable() {
		o := newObjectRecorder(object, c, secrets)
		o.patch = patch
		o.record(nil)
		o.recordRemovals()

		r.places = append(r.places, o.places...)
		isTooMuch := len(o.expectations) > maxExpectations
		switch {
		case len(o.objectionable) > 0:
			// A snapshot would record all of the object.
			r.expectations = slices.Concat(r.expectations, o.expectations, o.ofLongTexts)
		case isTooMuch:
			r.snapshots = append(r.snapshots, string(object.Role))
		case o.needsSnapshot:
			r.snapshots = append(r.snapshots, string(object.Role))
			r.expectations = append(r.expectations, o.expectations...)
		default:
			r.expectations = append(r.expectations, o.expectations...)
		}
	}
	r.expectations = withWildcards(passing(r.expectations, topology), topology)
	return r
}

// An objectRecorder collects the expectations about one printable object.
type objectRecorder struct {
	object  model.Object
	trace   *model.ObjectTrace
	patch   string
	secrets redact.Redactor
	// objectionable has the operations of any patch to which lint objects. It is true for those whose values it objects to.
	objectionable map[*model.Operation]bool

	expectations, places []Expectation
	needsSnapshot        bool
	// ofLongTexts are weaker expectations about the long texts, for an object that can have no snapshot.
	ofLongTexts []Expectation
}

// newObjectRecorder returns a recorder for one of the printable objects of a case.
func newObjectRecorder(object model.Object, c *patchcase.Case, secrets redact.Redactor) *objectRecorder {
	var operations []*model.Operation
	for _, each := range c.Step.Topology.Trace().Objects {
		operations = append(operations, each.Operations()...)
	}

	trace := c.Step.Topology.Trace().Of(object.Role)
	o := &objectRecorder{object: object, trace: trace, secrets: secrets, objectionable: map[*model.Operation]bool{}}
	for _, finding := range c.Objections {
		// A finding is at a line of its operation, so that is the last to start at or before it.
		start := 0
		for _, operation := range operations {
			if operation.Patch == finding.Patch && operation.Line <= finding.Line {
				start = max(start, operation.Line)
			}
		}
		for _, operation := range trace.Operations() {
			if operation.Patch == finding.Patch && (operation.Line == start || start == 0) {
				// What such an operation writes is sound. Only a snapshot would record what it has dropped.
				o.objectionable[operation] = o.objectionable[operation] || finding.Rule != lint.DestroyedValue
			}
		}
	}
	return o
}

// isOwn reports whether a field is to be recorded: the patch has written it, and lint does not object.
func (o *objectRecorder) isOwn(field model.Field) bool {
	return field.Operation != nil && field.Operation.Patch == o.patch && !o.objectionable[field.Operation]
}

// record adds expectations for what the patch has written at or below a path.
func (o *objectRecorder) record(path fieldpath.Path) {
	fields := o.trace.Below(path)
	// A path is not found if one of its keys has a generated name, which differs in every run.
	value, isFound := path.Lookup(o.object.Object)
	if !isFound || !slices.ContainsFunc(fields, o.isOwn) {
		return
	}

	isWhole := !slices.ContainsFunc(fields, func(field model.Field) bool { return !o.isOwn(field) })
	children := childrenOf(path, value)
	switch {
	case o.secrets.Hides(path.Last()):
		o.needsSnapshot = true
	case len(children) == 0 && !isWritable(value, o.secrets):
		o.recordLongText(path, value)
	case len(children) == 0, isWhole && isWritable(value, o.secrets) && o.itemKey(path) == "" && !hasNamedItems(value):
		o.recordValue(path, value)
	default:
		o.recordChildren(path, children)
	}
}

// recordChildren records the parts of a value. The path to an item has its name already, so that is recorded only if nothing else is.
func (o *objectRecorder) recordChildren(path fieldpath.Path, children []fieldpath.Path) {
	key := o.itemKey(path)
	before := len(o.expectations)
	for _, child := range children {
		if key == "" || child.Last() != key {
			o.record(child)
		}
	}
	if key != "" && len(o.expectations) == before {
		o.record(path.Child(key))
	}
}

// recordValue expects a value. An item without a name may be anywhere in its list.
func (o *objectRecorder) recordValue(path fieldpath.Path, value any) {
	expectation := o.at(path)
	expectation.Equals = Value(model.JSON(value))
	if path[len(path)-1].InList {
		expectation = o.at(path[:len(path)-1])
		expectation.Contains = Value(model.JSON(value))
	}
	o.expectations = append(o.expectations, expectation)
	o.places = append(o.places, Expectation{Object: expectation.Object, Path: expectation.Path})
}

// recordLongText leaves a text to the snapshot. Without one, it expects that the text is there.
func (o *objectRecorder) recordLongText(path fieldpath.Path, value any) {
	o.needsSnapshot = true
	weaker := o.at(path)
	if _, isText := value.(string); isText {
		weaker.Matches = `\S`
	}
	if path[len(path)-1].InList {
		list := path[:len(path)-1]
		weaker = o.at(list)
		weaker.Count = new(Number(len(list.Items(o.object.Object))))
	}

	o.places = append(o.places, Expectation{Object: weaker.Object, Path: weaker.Path})
	if !slices.ContainsFunc(o.ofLongTexts, func(other Expectation) bool { return other.Path == weaker.Path }) {
		o.ofLongTexts = append(o.ofLongTexts, weaker)
	}
}

// recordRemovals expects that what the patch has removed is gone.
func (o *objectRecorder) recordRemovals() {
	for _, operation := range o.trace.Operations() {
		if operation.Patch != o.patch || operation.Op != "remove" || len(operation.Targets) == 0 {
			continue
		}

		// The first target is at or below what was removed.
		path := operation.Targets[0]
		for length := 1; length <= len(path); length++ {
			if _, isFound := path[:length].Lookup(o.object.Object); !isFound {
				path = path[:length]
			}
		}
		expectation := o.at(path)
		expectation.Absent = true
		o.expectations = append(o.expectations, expectation)
		o.places = append(o.places, o.at(path))
	}
}

// at returns an expectation about a path that has no operator yet. The path calls each item by its name, if it has one.
func (o *objectRecorder) at(path fieldpath.Path) Expectation {
	var text strings.Builder
	for i := range path {
		step := path[i : i+1].String()
		if key := o.itemKey(path[:i+1]); key != "" {
			step = "[?@." + key + "==" + model.JSON(path[:i+1].Child(key).Text(o.object.Object)) + "]"
		}
		if i > 0 && !strings.HasPrefix(step, "[") {
			text.WriteString(".")
		}
		text.WriteString(step)
	}
	return Expectation{Object: string(o.object.Role), Path: text.String()}
}

// nameKeys are the fields by which the items of a list are commonly known.
var nameKeys = []string{"name", "path"}

// itemKey returns the field that tells the item at a path from the others in its list. It is empty for any other value.
func (o *objectRecorder) itemKey(path fieldpath.Path) string {
	if len(path) == 0 || !path[len(path)-1].InList {
		return ""
	}

	for _, key := range nameKeys {
		name := path.Child(key).Text(o.object.Object)
		namesakes := slices.DeleteFunc(path[:len(path)-1].Items(o.object.Object), func(item fieldpath.Path) bool {
			return item.Child(key).Text(o.object.Object) != name
		})
		if name != "" && len(namesakes) == 1 && isWritable(name, o.secrets) {
			return key
		}
	}
	return ""
}

// childrenOf returns the paths of the fields or the items of the value at a path.
func childrenOf(path fieldpath.Path, value any) []fieldpath.Path {
	var children []fieldpath.Path
	switch typed := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			children = append(children, path.Child(key))
		}
	case []any:
		for i := range typed {
			children = append(children, path.Item(i))
		}
	}
	return children
}

// hasNamedItems reports whether a value holds a list whose items have names.
func hasNamedItems(value any) bool {
	return slices.ContainsFunc(fieldpath.Path(nil).Leaves(value), func(leaf fieldpath.Leaf) bool {
		return len(leaf.Path) > 1 && leaf.Path[len(leaf.Path)-2].InList && slices.Contains(nameKeys, leaf.Path.Last())
	})
}

// isWritable reports whether a value can stand in an expectation. It has to be short, and hold nothing of a Secret.
// A suite also has no way to write text that looks like a matrix's placeholder.
func isWritable(value any, secrets redact.Redactor) bool {
	leaves := fieldpath.Path(nil).Leaves(value)
	isUnfit := func(leaf fieldpath.Leaf) bool {
		text, _ := leaf.Value.(string)
		return len(text) > maxTextLength || strings.Contains(strings.TrimSpace(text), "\n") || secrets.Hides(leaf.Path.String())
	}
	return len(leaves) <= maxLeaves && !slices.ContainsFunc(leaves, isUnfit) && !secrets.Hides(value) && !hasPlaceholderAttempt(model.JSON(value), nil)
}

// expectOtherwise returns expectations about the first places that the patch changes, for a case in which it does not run.
func (r *recording) expectOtherwise(off *patchcase.Case, secrets redact.Redactor) []Expectation {
	topology := off.Step.Topology
	printed := &model.Topology{Objects: topology.Printable()}

	var expectations []Expectation
	for _, place := range r.places {
		objects := printed.Select(model.Role(place.Object))
		path, err := expect.ParsePath(place.Path)
		isRepeat := slices.ContainsFunc(expectations, func(other Expectation) bool { return other.Object == place.Object && other.Path == place.Path })
		if len(objects) == 0 || err != nil || isRepeat {
			continue
		}

		o := newObjectRecorder(objects[0], off, secrets)
		matches, _ := path.Find(o.object.Object) // There are none with an error.
		if expectation, ok := o.expectAsItIs(place, matches); ok {
			expectations = append(expectations, expectation)
		}
	}

	expectations = withWildcards(passing(expectations, topology), topology)
	return expectations[:min(len(expectations), maxOffExpectations)]
}

// expectAsItIs gives a place the operator that holds for what its path leads to.
func (o *objectRecorder) expectAsItIs(place Expectation, matches []expect.Match) (Expectation, bool) {
	if len(matches) == 0 {
		place.Absent = true
		return place, true
	}

	value := matches[0].Value
	if items, isList := value.([]any); isList {
		place.Count = new(Number(len(items)))
		// With a filter in the path, count would be the number of matches.
		return place, !strings.Contains(place.Path, "[?")
	}
	isObjectionable := func(field model.Field) bool { return o.objectionable[field.Operation] }
	place.Equals = Value(model.JSON(value))
	return place, isWritable(value, o.secrets) && !slices.ContainsFunc(o.trace.Below(matches[0].Field), isObjectionable)
}

// passing returns those of the expectations that a topology meets. A suite refuses some, such as an absence that no schema confirms.
func passing(expectations []Expectation, topology *model.Topology) []Expectation {
	printed := &model.Topology{Objects: topology.Printable()}
	return slices.DeleteFunc(expectations, func(expectation Expectation) bool {
		d := newDraftDecoder("")
		c := d.newCheck(nil, expectation)
		if len(d.problems) > 0 {
			return true
		}
		object := printed.Select(c.role)[0]
		return len(c.Run(object.Object, object.Schema).Failures) > 0
	})
}

// withWildcards joins the expectations that are the same for all MachineDeployments, or for all MachinePools, if there are several.
func withWildcards(expectations []Expectation, topology *model.Topology) []Expectation {
	general := func(expectation Expectation) Expectation {
		if worker := model.Role(expectation.Object).Worker(); worker != "" {
			parts := strings.Split(expectation.Object, "/")
			parts[1] = "*"
			expectation.Object = strings.Join(parts, "/")
		}
		return expectation
	}

	objectsOf := map[string]map[string]bool{}
	for _, expectation := range expectations {
		key := model.JSON(general(expectation))
		if objectsOf[key] == nil {
			objectsOf[key] = map[string]bool{}
		}
		objectsOf[key][expectation.Object] = true
	}

	var joined []Expectation
	isListed := map[string]bool{}
	for _, expectation := range expectations {
		forAll := general(expectation)
		if count := len(objectsOf[model.JSON(forAll)]); count > 1 && count == len(topology.Select(model.Role(forAll.Object))) {
			expectation = forAll
		}
		if key := model.JSON(expectation); !isListed[key] {
			isListed[key] = true
			joined = append(joined, expectation)
		}
	}
	return joined
}
