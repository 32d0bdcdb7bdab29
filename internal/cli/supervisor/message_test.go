package supervisor

import (
	"bytes"
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

func TestReadMessages(t *testing.T) {
	one := model.Problem{Position: model.Position{File: "class.yaml", Line: 7}, Object: "Cluster one", Patch: "disks"}
	two := model.Problem{Object: "Cluster two"}
	idle := model.Problem{}

	tests := []struct {
		name string
		work func(*Worker)
		// cutOff is the start of a message that the worker died in the middle of.
		cutOff       string
		wantWorking  []model.Problem
		wantFinished bool
	}{
		{name: "no message", work: func(*Worker) {}},
		{
			name: "each lease counts",
			work: func(w *Worker) {
				w.Watch(1, one)
				w.Watch(2, two)
			},
			wantWorking: []model.Problem{one, two},
		},
		{
			name: "the last message of a lease counts",
			work: func(w *Worker) {
				w.Watch(1, one)
				w.Watch(1, two)
			},
			wantWorking: []model.Problem{two},
		},
		{
			name: "an idle lease is left out",
			work: func(w *Worker) {
				w.Watch(1, one)
				w.Watch(2, two)
				w.Watch(1, idle)
			},
			wantWorking: []model.Problem{two},
		},
		{
			name: "a late message does not undo Finish",
			work: func(w *Worker) {
				w.Finish()
				w.Watch(1, idle)
			},
			wantFinished: true,
		},
		{
			name:        "half a message is ignored",
			work:        func(w *Worker) { w.Watch(1, one) },
			cutOff:      `{"Finished": true, "Lea`,
			wantWorking: []model.Problem{one},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			g := NewWithT(t)
			var pipe bytes.Buffer
			test.work(&Worker{messages: json.NewEncoder(&pipe)})
			pipe.WriteString(test.cutOff)

			var state workerState
			state.readMessages(&pipe)

			g.Expect(state.working()).To(ConsistOf(test.wantWorking))
			g.Expect(state.finished).To(Equal(test.wantFinished))
		})
	}
}
