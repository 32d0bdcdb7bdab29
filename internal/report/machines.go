package report

import "github.com/classcheck/classcheck/internal/model"

// A machineCount adds up machines. Some Clusters leave their number to an autoscaler, so the sum may be open-ended.
type machineCount struct {
	known      int
	hasUnknown bool
}

// add counts further machines. count may be model.UnknownCount.
func (m *machineCount) add(count int) {
	if count == model.UnknownCount {
		m.hasUnknown = true
		return
	}
	m.known += count
}

// phrase puts some words before the count. It is empty if there are no machines.
func (m *machineCount) phrase(words string) string {
	if m.known == 0 && !m.hasUnknown {
		return ""
	}
	return words + m.String()
}

func (m *machineCount) String() string {
	switch {
	case !m.hasUnknown:
		return model.Count(m.known, "machine")
	case m.known == 0:
		return "an unknown number of machines"
	default:
		return "at least " + model.Count(m.known, "machine")
	}
}
