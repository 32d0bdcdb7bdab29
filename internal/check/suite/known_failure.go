package suite

import (
	"strings"

	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// validateKnownFailures reports a known failure without a reason in the test at path, and one that --update would turn into a pass.
func (d *decoder) validateKnownFailures(path fieldpath.Path, test Test) {
	reasons := map[string]fieldpath.Path{}
	// It counts what was typed, since a matrix may fill in "" for the cases that pass.
	if _, isSet := path.Child("knownFailure").Lookup(d.source.Object); isSet {
		reasons[path.Child("knownFailure").Text(d.source.Object)] = path.Child("knownFailure")
	}
	for name, reason := range test.KnownFailures {
		reasons[reason] = path.Child("knownFailures", name)
	}

	for reason, at := range reasons {
		if strings.TrimSpace(reason) == "" {
			d.fail(at, "give the reason why the test fails")
		}
	}
	if len(test.Snapshot) > 0 && (test.KnownFailure != "" || len(test.KnownFailures) > 0) {
		d.fail(path.Child("snapshot"), "a known failure can have no snapshot, since --update would make that pass")
	}
}

// applyKnownFailure lets a case pass that fails as it is known to, and fails it once it no longer does.
// A case that could not be judged stays so, and so does one that could never pass.
func (r *Result) applyKnownFailure() {
	reason := r.test.KnownFailure
	if reason == "" || r.hasMistake {
		return
	}

	// A case that is known to fail vouches for no patch.
	r.observed = newObservation(nil)
	switch r.Status {
	case Failed:
		r.Status = Passed
		r.KnownFailure = reason
		r.Failures = nil
	case Passed:
		r.Status = Failed
		r.Failures = []Failure{{Position: r.Position, Message: "the test passes now, so it is no known failure any more; remove the reason: " + reason}}
	case Unjudged, Skipped:
	}
}
