package lint

import (
	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/input/gotemplate"
)

// A VariableUse is one place at which a patch reads a variable, or a part of one.
type VariableUse struct {
	// Name is what is read. It is empty if that is all the variables together.
	Name  gotemplate.Name
	Patch string
	// IsCondition is set for a use in the patch's enabledIf. Definition and Operation are then 0.
	IsCondition bool
	// Definition and Operation are the indexes of the operation whose value has the use.
	Definition int
	Operation  int
	// IsWhole is set if all that is in the value is used. Otherwise it is only tested, or its parts are read by name.
	IsWhole bool
}

// VariableUses returns the uses of variables in a class's inline patches, in the class's order.
// isComplete is false if a patch or a template does not parse.
func VariableUses(source *input.Class) (uses []VariableUse, isComplete bool) {
	c := newClass(engine.Run{Class: source})
	for s, reference := range c.references() {
		uses = append(uses, VariableUse{
			Name:        reference.Name,
			Patch:       s.patch.Name,
			IsCondition: s.isCondition,
			Definition:  s.definitionIndex,
			Operation:   s.operationIndex,
			IsWhole:     readsWholeValue(reference),
		})
	}
	return uses, c.hasAllSites
}

// Overlaps reports whether the use is of a name, of a part of it, or of something that it is part of.
func (u VariableUse) Overlaps(name gotemplate.Name) bool {
	return namesOverlap(u.Name, name)
}
