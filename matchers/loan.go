package matchers

import (
	"reflect"
	"sync"

	"github.com/onsi/gomega/types"

	"github.com/classcheck/classcheck/internal/check/expect"
)

// A loan is the copy of a value that a nested matcher gets, for as long as that matcher runs.
//
// The nested matcher has to get plain maps and lists, because it may be any of Gomega's. But it may hand them
// on to a matcher of this package, as ContainElement(HaveNoPath(…)) does, and that one needs their schema.
// So each map and list of the copy can be looked up by its address.
type loan struct {
	// addresses are the loan's keys in lentValues.
	addresses []uintptr

	mutex sync.Mutex
	// judged is set once a matcher of this package could judge a part of the value.
	judged bool
	// err is the last error of a matcher of this package that could not.
	err error
}

// A lentValue is one map or list of a loan.
type lentValue struct {
	root expect.Match
	// subject says where in an object the value is.
	subject subject
	loan    *loan
}

// lentValues has a lentValue for the address of each map and list that is on loan.
var lentValues sync.Map

// runNested applies a user's matcher to a value that a path leads to in the subject.
func (s subject) runNested(matcher types.GomegaMatcher, match expect.Match) (verdict, error) {
	matcher = withStructsAsJSON(matcher)
	if err := checkCanMatch(matcher, match); err != nil {
		return verdict{}, err
	}

	var l loan
	defer l.end()
	result, err := runMatcher(matcher, l.lend(s, match))
	if err != nil {
		return verdict{}, err
	}

	// ConsistOf and ContainElements take an error for a mismatch, which would pass under Not.
	if !l.judged && l.err != nil {
		return verdict{}, l.err
	}
	return result, nil
}

// lend returns a copy of the match's value, whose maps and lists findLent knows until the loan ends.
func (l *loan) lend(s subject, match expect.Match) any {
	root := match.AsRoot()
	switch typed := match.Value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(typed))
		for _, child := range match.Children() {
			fields[child.Path.Last()] = l.lend(s, child)
		}
		root.Value = fields
	case []any:
		// The spare item gives an empty list an address of its own.
		items := make([]any, 0, len(typed)+1)
		for _, child := range match.Children() {
			items = append(items, l.lend(s, child))
		}
		root.Value = items
	default:
		return match.Value
	}

	address := reflect.ValueOf(root.Value).Pointer()
	l.addresses = append(l.addresses, address)
	lentValues.Store(address, lentValue{root: root, subject: s.at(match), loan: l})
	return root.Value
}

// end forgets the loan's maps and lists.
func (l *loan) end() {
	for _, address := range l.addresses {
		lentValues.Delete(address)
	}
}

// record notes whether a matcher of this package could judge a map or a list of the lent value.
// err says why it could not, and is nil if it could.
func (l *loan) record(err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if err != nil {
		l.err = err
		return
	}
	l.judged = true
}

// findLent returns what is known about an actual value, if it is a map or a list that is on loan.
func findLent(actual any) (lentValue, bool) {
	switch actual.(type) {
	case map[string]any, []any:
		stored, _ := lentValues.Load(reflect.ValueOf(actual).Pointer())
		lent, found := stored.(lentValue)
		// A shortened list has the address of the whole one.
		lent.root.Value = actual
		return lent, found
	default:
		return lentValue{}, false
	}
}
