// Package handle lets the matchers see inside the library's Topology without that
// becoming public: the public type is declared as this one, so the two convert.
package handle

import (
	"github.com/classcheck/classcheck/internal/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// Contents are what a Topology holds.
type Contents struct {
	*model.Topology
	Notices []model.Notice
	Secrets manifest.Redactor
}

// Topology has no exported field, and a type declared as it has none of its methods.
type Topology struct{ contents Contents }

// New wraps contents.
func New(contents Contents) *Topology { return &Topology{contents} }

// Contents unwraps them.
func (t *Topology) Contents() Contents { return t.contents }
