package supervisor

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

// withCause returns the problem with a message.
func withCause(problem model.Problem, cause string) model.Problem {
	problem.Message = cause
	return problem
}

func TestExplainCrash(t *testing.T) {
	inPatch := model.Problem{Object: "Cluster one", Patch: "disks"}
	elsewhere := model.Problem{Object: "Cluster two"}

	tests := []struct {
		name    string
		working []model.Problem
		stderr  string
		want    error
	}{
		{
			name:    "a stack overflow in a patch",
			working: []model.Problem{inPatch},
			stderr:  "fatal error: stack overflow",
			want:    model.Reject(withCause(inPatch, stackOverflow)),
		},
		{
			name:    "only the lease in a patch is blamed",
			working: []model.Problem{elsewhere, inPatch},
			stderr:  "fatal error: runtime: out of memory",
			want:    model.Reject(withCause(inPatch, outOfMemory)),
		},
		{
			name:    "the runtime is out of memory",
			working: []model.Problem{elsewhere},
			stderr:  "fatal error: runtime: out of memory",
			want:    model.Reject(withCause(elsewhere, outOfMemory)),
		},
		{
			name:    "the system refuses memory",
			working: []model.Problem{inPatch},
			stderr:  "fatal error: runtime: cannot allocate memory",
			want:    model.Reject(withCause(inPatch, outOfMemory)),
		},
		{
			name:   "a crash while idle is not the input's fault",
			stderr: "fatal error: stack overflow",
			want:   model.Lack(model.Problem{Message: stackOverflow}),
		},
		{
			name:    "any other crash is a bug",
			working: []model.Problem{inPatch},
			stderr:  "panic: nil map",
			want:    errors.New("classcheck crashed; please report this:\npanic: nil map"),
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			NewWithT(t).Expect(explainCrash(test.working, test.stderr)).To(Equal(test.want))
		})
	}
}

func TestTheMemoryLimitIsTheInputsFaultOnlyInAPatch(t *testing.T) {
	g := NewWithT(t)
	inPatch := model.Problem{Object: "Cluster one", Patch: "disks"}
	elsewhere := model.Problem{Object: "Cluster two"}
	explain := func(cases int32, byLease map[int]work) error {
		state := &workerState{byLease: byLease}
		state.cases.Store(cases)
		return explainMemoryLimit(state)
	}
	unblamed := model.Lack(model.Problem{Message: outOfMemory, Hint: "; give it fewer Clusters at a time"})
	late := map[int]work{1: {Problem: inPatch, residentAtStart: 1500 << 20}}

	g.Expect(explain(1, map[int]work{1: {Problem: elsewhere}, 2: {Problem: inPatch}})).To(Equal(model.Reject(withCause(inPatch, outOfMemory))))
	g.Expect(explain(1, map[int]work{1: {Problem: elsewhere}})).To(Equal(model.Lack(withCause(elsewhere, outOfMemory))))
	g.Expect(explain(1, nil)).To(Equal(unblamed))
	g.Expect(explain(1, late)).To(Equal(unblamed), "the memory was nearly full before the patch began")
	g.Expect(explain(64, late)).To(MatchError(ContainSubstring(`patch "disks": ran out of memory, of which classcheck allows itself 16600 MiB for 64 cases`)))
}
