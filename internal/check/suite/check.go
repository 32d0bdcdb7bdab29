package suite

import (
	"cmp"

	"github.com/classcheck/classcheck/internal/check/boot/userdata"
	"github.com/classcheck/classcheck/internal/check/expect"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A check is an Expectation whose role, path and operator have been parsed.
type check struct {
	expect.Check
	// Position is that of the expectation in its suite.
	model.Position
	// role selects the objects to check.
	role model.Role
	// machines is set in place of role if the check is about the bootstrap data of those machines.
	machines userdata.Role
	// countsObjects is set for count and absent without a path. Such a check compares
	// the number of objects with Want, and does not look into them.
	countsObjects bool
}

// newCheck parses the expectation at path, and reports its first mistake.
func (d *decoder) newCheck(path fieldpath.Path, expectation Expectation) check {
	operators := d.operatorsOf(path, expectation)
	if len(operators) != 1 {
		d.fail(path, "an expectation needs exactly one of equals, partial, contains, matches, absent: true, count, notEquals, notMatches and cel")
		return check{}
	}
	parsed := operators[0]

	if err := parsed.CheckWant(); err != nil {
		d.fail(path.Child(string(parsed.Operator)), err.Error())
		return check{}
	}
	if expectation.Bootstrap != "" {
		return d.newBootstrapCheck(path, expectation, parsed)
	}

	role, err := model.ParseRole(expectation.Object)
	if err != nil {
		d.fail(path.Child("object"), err.Error())
		return check{}
	}
	parsed.Path, err = expect.ParsePath(cmp.Or(expectation.Path, "$"))
	if err != nil {
		d.fail(path.Child("path"), err.Error())
		return check{}
	}

	isCount := parsed.Operator == expect.Absent || parsed.Operator == expect.Count
	return check{
		Check:         parsed,
		Position:      d.source.Locate(path),
		role:          role,
		countsObjects: isCount && expectation.Path == "",
	}
}

// operatorsOf returns each operator that an expectation sets, with the value that it wants and no path yet.
func (d *decoder) operatorsOf(path fieldpath.Path, expectation Expectation) []expect.Check {
	var operators []expect.Check
	add := func(operator expect.Operator, want any) {
		operators = append(operators, expect.Check{Operator: operator, Want: want})
	}

	if expectation.Equals != nil {
		add(expect.Equals, decodeValue(expectation.Equals))
	}
	if expectation.Partial != nil {
		add(expect.Partial, decodeValue(expectation.Partial))
	}
	if expectation.Contains != nil {
		add(expect.Contains, decodeValue(expectation.Contains))
	}
	if expectation.Matches != "" {
		add(expect.Matches, d.compilePattern(path.Child("matches"), expectation.Matches))
	}
	if expectation.Absent {
		add(expect.Absent, 0) // Without a path, this is the number of objects that it wants.
	}
	if expectation.Count != nil {
		add(expect.Count, int(*expectation.Count))
	}
	if expectation.NotEquals != nil {
		add(expect.NotEquals, decodeValue(expectation.NotEquals))
	}
	if expectation.NotMatches != "" {
		add(expect.NotMatches, d.compilePattern(path.Child("notMatches"), expectation.NotMatches))
	}
	if expectation.CEL != "" {
		expression, err := expect.ParseExpression(expectation.CEL)
		if err != nil {
			d.fail(path.Child("cel"), err.Error())
		}
		add(expect.CEL, expression)
	}
	return operators
}

// decodeValue converts a value from a suite to the types that objects hold.
func decodeValue(value Value) any {
	decoded, _ := model.Plain(value) // It is valid JSON, because it was decoded once with its test.
	return decoded
}
