package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Position is a place in the user's own input. Line is 0 where the input is
// not a file, as for a flag or an object built in Go.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Compare orders positions by file, then line.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// A Stage is a step on the way from files to objects.
type Stage string

// The stages, in the order in which they run.
const (
	StageRead      Stage = "read"
	StageAdmit     Stage = "admit"
	StageReconcile Stage = "reconcile"
	StageSettle    Stage = "settle"
)

var stageOrder = []Stage{StageRead, StageAdmit, StageReconcile, StageSettle}

// A Problem is one thing to tell the user about their input. Only Message is always set.
type Problem struct {
	Position
	Stage   Stage
	Object  string
	Patch   string
	Field   string
	Message string
}

// Text is the problem without its position.
func (p Problem) Text() string {
	patch := ""
	if p.Patch != "" {
		patch = fmt.Sprintf("patch %q", p.Patch)
	}
	return joinSet(p.Object, patch, p.Field, p.Message)
}

func (p Problem) String() string { return joinSet(p.Position.String(), p.Text()) }

func joinSet(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// SortProblems returns the problems in a stable order, each once.
func SortProblems(problems []Problem) []Problem {
	sorted := slices.Clone(problems)
	slices.SortFunc(sorted, func(a, b Problem) int {
		return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Text(), b.Text()))
	})
	return slices.Compact(sorted)
}

func lines(problems []Problem) string {
	texts := make([]string, len(problems))
	for i, problem := range problems {
		texts[i] = problem.String()
	}
	return strings.Join(texts, "\n")
}

// A Rejection is the error for input that is at fault. Every other error means
// that the input could not be judged.
type Rejection struct {
	Problems []Problem
}

// Reject returns a *Rejection, or nil if there are no problems.
func Reject(problems ...Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return &Rejection{Problems: SortProblems(problems)}
}

func (r *Rejection) Error() string { return lines(r.Problems) }

// Stage is the earliest stage that found a problem.
func (r *Rejection) Stage() Stage {
	return slices.MinFunc(r.Problems, func(a, b Problem) int {
		return slices.Index(stageOrder, a.Stage) - slices.Index(stageOrder, b.Stage)
	}).Stage
}

// Incomplete is the error for input that lacks something needed to judge it,
// such as a CRD or the value of a ${VAR}.
type Incomplete struct {
	Problems []Problem
}

// Lack returns an *Incomplete, or nil if there are no problems.
func Lack(problems ...Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return &Incomplete{Problems: SortProblems(problems)}
}

func (i *Incomplete) Error() string { return lines(i.Problems) }

// ProblemsIn returns those of a *Rejection or an *Incomplete, and any other error as one.
func ProblemsIn(err error) []Problem {
	if rejection, ok := errors.AsType[*Rejection](err); ok {
		return rejection.Problems
	}
	if incomplete, ok := errors.AsType[*Incomplete](err); ok {
		return incomplete.Problems
	}
	return []Problem{{Message: err.Error()}}
}

// A Notice is a problem that does not stop the work.
type Notice struct {
	Problem
	Kind NoticeKind
}

// NoticeKind says how much attention a notice needs.
type NoticeKind int

// The kinds of notice.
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

// Notef makes a Note.
func Notef(at Position, format string, args ...any) Notice {
	return Notice{Kind: Note, Problem: Problem{Position: at, Message: fmt.Sprintf(format, args...)}}
}

// Warningf makes a Warning.
func Warningf(at Position, format string, args ...any) Notice {
	return Notice{Kind: Warning, Problem: Problem{Position: at, Message: fmt.Sprintf(format, args...)}}
}

// SortNotices returns the notices in a stable order, each once.
func SortNotices(notices []Notice) []Notice {
	sorted := slices.Clone(notices)
	slices.SortFunc(sorted, func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.Compare(b.Position), cmp.Compare(a.Text(), b.Text()))
	})
	return slices.Compact(sorted)
}
