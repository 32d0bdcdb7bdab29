package html

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/classcheck/classcheck/internal/check/explain"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// sources cuts excerpts from the user's files as the page links to them.
// It knows only the files that the command has read as its input, and opens none itself.
type sources struct {
	// texts has the text of each file, by the file's name.
	texts map[string]string
	// names are those of the files, the longest first.
	names      []string
	secrets    redact.Redactor
	byPosition map[model.Position]*excerpt
	// excerpts are in the order of their first links.
	excerpts []*excerpt
}

// A link opens an excerpt. Without an ID it is only text.
type link struct {
	ID   string
	Text string
}

// newSources gathers the files of a page and of its subjects.
func newSources(p Page) *sources {
	files := slices.Concat(p.Texts, p.Files)
	for _, subject := range p.Subjects {
		files = append(files, input.Files(nil, []*input.Cluster{subject.Cluster})...)
	}

	s := &sources{
		texts:      map[string]string{},
		secrets:    p.Secrets.ByLine(),
		byPosition: map[model.Position]*excerpt{},
	}
	for _, file := range files {
		if file.Text != "" {
			s.texts[file.Name] = file.Text
		}
	}
	s.names = slices.SortedFunc(maps.Keys(s.texts), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return s
}

// link returns a link that reads "file:line".
func (s *sources) link(at model.Position) link {
	return s.namedLink(at.String(), at)
}

// namedLink returns a link to a position, and cuts the excerpt if this is the first link to it.
func (s *sources) namedLink(text string, at model.Position) link {
	// A value that a suite sets has the suite's "file:line" in place of a file's name.
	if found := s.positionsIn(at.String()); at.Line == 0 && len(found) == 1 {
		at = found[0].Position
	}

	if s.byPosition[at] == nil {
		lines := strings.Split(strings.TrimSuffix(s.texts[at.File], "\n"), "\n")
		// A parser that misses the end of a bracket blames the line after the last.
		if s.texts[at.File] == "" || at.Line < 1 || at.Line > len(lines)+1 {
			return link{Text: text}
		}
		s.byPosition[at] = newExcerpt(at, lines, s.secrets)
		s.excerpts = append(s.excerpts, s.byPosition[at])
	}
	return link{ID: s.byPosition[at].ID, Text: text}
}

// linksIn splits a message into links for the positions in it, and the pieces of text between them.
func (s *sources) linksIn(message string) []link {
	var pieces []link
	done := 0
	for _, found := range s.positionsIn(message) {
		pieces = append(pieces, link{Text: message[done:found.start]}, s.link(found.Position))
		done = found.end
	}
	return append(pieces, link{Text: message[done:]})
}

// A mention is a position as it is written in a message, between the offsets start and end.
type mention struct {
	model.Position
	start, end int
}

var (
	// lineSuffix matches what follows a file's name in a position.
	lineSuffix = regexp.MustCompile(`:([1-9][0-9]{0,8})\b`)
	// beforeName matches a text after which a file's name may start. It keeps class.yaml from being found in old/class.yaml.
	beforeName = regexp.MustCompile(`(^|[\s(\["])$`)
)

// positionsIn finds each "file:line" in a message whose file is one of the page's.
func (s *sources) positionsIn(message string) []mention {
	var found []mention
	done := 0
	for _, match := range lineSuffix.FindAllStringSubmatchIndex(message, -1) {
		for _, name := range s.names {
			before, endsInName := strings.CutSuffix(message[done:match[0]], name)
			if !endsInName || !beforeName.MatchString(before) {
				continue
			}

			line, _ := strconv.Atoi(message[match[2]:match[3]]) // It is a few digits.
			found = append(found, mention{Position: model.Position{File: name, Line: line}, start: done + len(before), end: match[1]})
			done = match[1]
			break
		}
	}
	return found
}

// A linker makes the links of one subject: those into its files, and those to its explanations.
type linker struct {
	explain.Subject
	*sources
	explanations *explanations
	secrets      redact.Redactor
}

// patch returns a link to the patch of that name in the subject's class.
func (l linker) patch(name string) link {
	class := l.Cluster.Class
	path, _ := fieldpath.Keys("spec", "patches").Find(class.Object.Object, "name", name)
	return l.namedLink(name, class.Locate(path))
}
