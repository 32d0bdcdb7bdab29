package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"
)

// junit writes the checklist as JUnit XML. The entries of one group form a test suite.
func (c checklist) junit(w io.Writer) error {
	var suites []junit.Testsuite
	names := junitNames{}
	entries := c.entries
	if c.testCases != nil {
		entries = c.testCases
	}

	for _, e := range entries {
		test := junitTestCase(e)
		test.Name = names.unique(test.Classname, test.Name)

		i := slices.IndexFunc(suites, func(suite junit.Testsuite) bool { return suite.Name == test.Classname })
		if i < 0 {
			i = len(suites)
			suites = append(suites, junit.Testsuite{Name: test.Classname, ID: i, Time: "0"})
		}
		suites[i].AddTestcase(test)
	}

	document := junit.Testsuites{Name: c.title}
	for _, suite := range suites {
		document.AddSuite(suite)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return document.WriteXML(w)
}

// junitNames is the set of the test cases so far, each as its class and its name.
type junitNames map[[2]string]bool

// unique returns the name for a new test case, with a number after it if its class has that name already.
// CI systems take test cases of the same name for one, and show only the last, which may be the one that passed.
func (names junitNames) unique(class, name string) string {
	candidate := name
	for number := 2; names[[2]string{class, candidate}]; number++ {
		candidate = fmt.Sprintf("%s (%d)", name, number)
	}
	names[[2]string{class, candidate}] = true
	return candidate
}

// junitTestCase converts an entry. The remarks of an entry that passed become its standard output.
func junitTestCase(e entry) junit.Testcase {
	var lines []string
	for _, r := range e.remarks {
		line := fmt.Sprintf("%s: %s", r.Position, r.text)
		lines = append(lines, strings.TrimPrefix(line, ": "))
	}
	details := inertLines(strings.Join(lines, "\n"))
	firstLine, _, _ := strings.Cut(details, "\n")
	result := &junit.Result{Message: firstLine, Type: e.rule, Data: details}

	test := junit.Testcase{Name: Inert(e.name), Classname: Inert(cmp.Or(e.group, "classcheck"))}
	switch {
	case e.skipped:
		test.Skipped = result
	case e.unjudged:
		test.Error = result
	case e.failed():
		test.Failure = result
	case details != "":
		test.SystemOut = &junit.Output{Data: details}
	}
	return test
}
