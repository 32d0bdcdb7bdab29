package migrate

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/migrate/convert"
	"github.com/classcheck/classcheck/internal/migrate/yamledit"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A File is one of the user's files, before and after.
type File struct {
	Path     string `redact:"-"`
	Old, New string

	documents []*document
	// hasCRLF and hasBOM say how the file was saved. Its documents have neither.
	hasCRLF, hasBOM bool
}

const byteOrderMark = "\uFEFF"

// rareLineEnds end a line for the YAML parser too. Its line numbers would then not be those of the text.
const rareLineEnds = "\r\u0085\u2028\u2029"

// A document is one part of a file.
type document struct {
	*yamledit.Document
	file *File
	// written is its content with the ${VAR}s, and object that with their values. Both are nil if it is none of Cluster API's.
	written, object map[string]any
	// newText is what becomes of it.
	newText string
}

// mentionsOldVersion matches an API version that may be one to convert.
var mentionsOldVersion = regexp.MustCompile(`cluster\.x-k8s\.io/v1beta1\b`)

// readFile reads one of the input's files. It has documents only if there may be something to convert.
func (m *migration) readFile(path string) (*File, error) {
	data, err := os.ReadFile(path) //nolint:gosec // It is one of the user's inputs.
	if err != nil {
		return nil, err
	}

	f := &File{Path: path, Old: string(data), New: string(data)}
	text, _ := manifest.ReadText(path) // A file that is no text has nothing to convert.
	if !mentionsOldVersion.MatchString(text) {
		return f, nil
	}
	if !utf8.Valid(data) || filepath.Ext(path) == ".json" {
		m.problems = append(m.problems, model.Problem{Position: model.Position{File: path}, Message: "only YAML in UTF-8 can be edited; save the file as that"})
		return f, nil
	}

	if strings.ContainsAny(strings.ReplaceAll(f.Old, "\r\n", "\n"), rareLineEnds) {
		m.problems = append(m.problems, model.Problem{Position: model.Position{File: path}, Message: "a line ends in neither LF nor CRLF; save the file with one of those"})
		return f, nil
	}

	text, f.hasBOM = strings.CutPrefix(f.Old, byteOrderMark)
	f.hasCRLF = strings.Contains(text, "\r\n")
	for _, part := range yamledit.Split(strings.ReplaceAll(text, "\r\n", "\n")) {
		d := &document{Document: part, file: f, newText: part.Text}
		f.documents = append(f.documents, d)
		if mentionsOldVersion.MatchString(part.Text) {
			m.decode(d)
		}
	}
	return f, nil
}

// decode fills in the content of a document.
func (m *migration) decode(d *document) {
	written, err := manifest.ParseValue(d.Text)
	if err != nil || !d.IsMap() {
		m.fail(d, nil, "the document is no YAML map until its ${VAR}s are replaced; quote them, or convert it by hand")
		return
	}
	d.written, _ = written.(map[string]any)

	object, err := m.substituted(d.Text)
	if err != nil {
		// Nothing has asked for its values, so it may do without them.
		object = written
	}
	d.object, _ = object.(map[string]any)
}

// substituted returns the content of a text with the input's values for ${VAR}.
func (m *migration) substituted(text string) (any, error) {
	if !m.isLiteral {
		var err error
		text, err = manifest.NewReader(m.values, nil).Substitute(text)
		if err != nil {
			return nil, err
		}
	}
	return manifest.ParseValue(text)
}

// kind returns the document's kind, or "".
func (d *document) kind() string { return fieldpath.Keys("kind").Text(d.written) }

// problem returns a problem at a path in a document.
func (d *document) problem(path fieldpath.Path, message string) model.Problem {
	return model.Problem{Position: model.Position{File: d.file.Path, Line: d.LineOf(path)}, Field: path.String(), Message: message}
}

func (m *migration) fail(d *document, path fieldpath.Path, message string) {
	m.problems = append(m.problems, d.problem(path, message))
}

// convertDocument works out the new text of a document. A class comes after the templates, since its patches depend on those.
func (m *migration) convertDocument(d *document) {
	if !strings.HasSuffix(strings.Split(fieldpath.Keys("apiVersion").Text(d.object), "/")[0], "cluster.x-k8s.io") {
		return
	}

	result := convert.Object(d.object, d.written)
	if d.kind() == classKind && len(result.Problems) == 0 {
		convert.Patches(result, d.written, m.findTemplate)
	}
	if m.sabotage != nil {
		m.sabotage(result)
	}

	for _, remark := range result.Problems {
		m.fail(d, remark.Path, remark.Message)
	}
	for _, remark := range result.Notes {
		m.notices = append(m.notices, model.Notice{Kind: model.Warning, Problem: d.problem(remark.Path, remark.Message)})
	}
	if !model.Equal(result.Old, result.New) {
		d.newText = d.Rewrite(result.Old, result.New, result.Moves)
		m.checkText(d)
		m.checkVariables(d, result.Notes)
		m.warnOfLostComments(d)
	}
}

// checkText records a problem unless a document's new text has what Cluster API makes of the old.
// For an object that goes to no server, nothing else would tell. A class's patches are left to the proof.
func (m *migration) checkText(d *document) {
	content, err := m.substituted(d.newText)
	if _, oldErr := m.substituted(d.Text); oldErr != nil {
		content, err = manifest.ParseValue(d.newText)
	}
	object, _ := content.(map[string]any)
	if err != nil || (d.kind() != classKind && !convert.IsSame(d.object, object)) {
		m.fail(d, nil, "the document cannot be rewritten as it is laid out, as with an anchor or a ${VAR} for several fields; convert it by hand")
	}
}

// findTemplate returns the new content of the template of a kind and a name. Of several it takes the longest, since the others are patches of overlays.
func (m *migration) findTemplate(kind, name string) any {
	var best *document
	for _, d := range m.documents() {
		isNamed := fieldpath.Keys("metadata", "name").Text(d.written) == name || fieldpath.Keys("metadata", "name").Text(d.object) == name
		if d.kind() == kind && isNamed && (best == nil || len(d.Text) > len(best.Text)) {
			best = d
		}
	}
	if best == nil {
		return nil
	}
	content, _ := manifest.ParseValue(best.newText) // checkText has reported an error.
	return content
}

// join sets the file's new text from its documents.
func (f *File) join() {
	var text strings.Builder
	isChanged := false
	for _, d := range f.documents {
		text.WriteString(d.newText)
		isChanged = isChanged || d.newText != d.Text
	}
	if !isChanged {
		return
	}

	f.New = text.String()
	if f.hasCRLF {
		f.New = strings.ReplaceAll(f.New, "\n", "\r\n")
	}
	if f.hasBOM {
		f.New = byteOrderMark + f.New
	}
}
