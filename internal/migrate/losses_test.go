package migrate

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/migrate/yamledit"
)

func TestAVariableMayGoOnlyWithANamespaceOrASelector(t *testing.T) {
	for old, problems := range map[string]int{
		"spec: {ref: {namespace: '${A}'}}":                   0,
		"spec: {selector: {matchResources: {name: '${A}'}}}": 0,
		"spec: {ref: {name: '${A}'}}":                        1,
	} {
		m := &migration{}
		d := &document{Document: yamledit.Split(old)[0], file: &File{}, newText: "spec: {}"}
		m.decode(d)
		m.checkVariables(d, nil)
		NewWithT(t).Expect(m.problems).To(HaveLen(problems), old)
	}
}
