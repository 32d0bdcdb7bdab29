package html

import (
	"crypto/sha256"
	"fmt"
	"html/template"

	"github.com/classcheck/classcheck/internal/model/redact"
)

// A view is the data that the templates get.
type view struct {
	Page
	Policy   string
	Style    template.CSS
	Script   template.JS
	Clusters []cluster

	sources      *sources
	explanations *explanations
	// targets has the ID of each entry, subject and highlight that is on the page.
	targets map[string]bool
}

// view prepares the page for the templates, and hides its secrets.
func (p Page) view() (view, error) {
	p.Sections = redact.Copy(p.Secrets, p.Sections)
	p.Form = redact.Copy(p.Secrets, p.Form)
	live := p.Form != nil

	v := view{
		Page:         p,
		Policy:       Policy(live),
		Style:        template.CSS(style),       //nolint:gosec // It is our own embedded file.
		Script:       template.JS(script(live)), //nolint:gosec // It is our own embedded file.
		sources:      newSources(p),
		explanations: &explanations{isKnown: map[string]bool{}},
		targets:      p.targets(),
	}
	for _, subject := range p.Subjects {
		links := linker{Subject: subject, sources: v.sources, explanations: v.explanations, secrets: p.Secrets}
		shown, err := newCluster(subject, p.Chosen, links)
		if err != nil {
			return v, err
		}
		v.Clusters = append(v.Clusters, shown)
	}
	return v, nil
}

// targets returns the IDs that a row or a remark can link to.
func (p Page) targets() map[string]bool {
	targets := map[string]bool{}
	for _, section := range p.Sections {
		for _, entry := range section.Entries {
			targets[entry.ID] = true
		}
	}
	for _, subject := range p.Subjects {
		targets[subject.ID] = true
		for _, h := range subject.Highlights {
			targets[h.ID] = true
		}
	}
	delete(targets, "")
	return targets
}

// elementID turns any text into the ID of an element. The same text always gives the
// same ID, by which a live page knows an element again after a render.
func elementID(text string) string {
	return fmt.Sprintf("id-%.8x", sha256.Sum256([]byte(text)))
}

// ElementOf returns the ID of a target's element, or "" if the target is not on the page.
func (v view) ElementOf(target string) string {
	if !v.targets[target] {
		return ""
	}
	return elementID(target)
}

// Linked splits a message into its positions, which become links, and the text between them.
func (v view) Linked(text string) []link { return v.sources.linksIn(text) }

// Explanations returns those that the cells of all grids open.
func (v view) Explanations() []explanation { return v.explanations.list }

// Excerpts returns the excerpts that were linked to so far, so the template calls it last.
func (v view) Excerpts() []*excerpt { return v.sources.excerpts }
