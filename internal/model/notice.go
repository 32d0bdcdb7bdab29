package model

import (
	"cmp"
	"fmt"
	"slices"
)

// A Notice is a problem that does not stop the work.
type Notice struct {
	Problem
	Kind NoticeKind
	// Series is set for a note that asks nothing of the user, and that comes once for each file or kind.
	Series Series
}

// A Series names notes of which it is enough to show one.
type Series string

// The series.
const (
	SeriesInferredContract  Series = "InferredContract"
	SeriesDeprecatedVersion Series = "DeprecatedVersion"
	SeriesNoObject          Series = "NoObject"
)

// InSeries returns the note as one of a series.
func (n Notice) InSeries(series Series) Notice {
	n.Series = series
	return n
}

// NoticeKind says how much attention a notice needs.
type NoticeKind int

// The kinds of notice, in the order in which they are sorted.
const (
	// Note reports a choice made on the user's behalf.
	Note NoticeKind = iota
	// Warning reports something that may hide a mistake.
	Warning
	// UnknownField is the server's warning that it dropped a field.
	UnknownField
	// Consequence is a warning about what an update does, or fails to do.
	Consequence
)

// Notef returns a Note with a formatted message.
func Notef(at Position, format string, args ...any) Notice {
	problem := Problem{Position: at, Message: fmt.Sprintf(format, args...)}
	return Notice{Kind: Note, Problem: problem}
}

// Warningf returns a Warning with a formatted message.
func Warningf(at Position, format string, args ...any) Notice {
	problem := Problem{Position: at, Message: fmt.Sprintf(format, args...)}
	return Notice{Kind: Warning, Problem: problem}
}

// SortNotices returns a copy of the notices, sorted by kind, position and text, without duplicates.
func SortNotices(notices []Notice) []Notice {
	sorted := slices.Clone(notices)
	slices.SortFunc(sorted, func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), compareProblems(a.Problem, b.Problem))
	})
	return slices.CompactFunc(sorted, func(a, b Notice) bool {
		return a.Kind == b.Kind && a.SameAs(b.Problem)
	})
}
