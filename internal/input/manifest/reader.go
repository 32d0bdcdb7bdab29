package manifest

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/classcheck/classcheck/internal/model"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// StdinName is what messages call standard input.
const StdinName = "<stdin>"

// A Reader reads objects from files, folders and kustomizations. Its methods return what they
// could read and collect the problems of the rest, so call Err at the end.
type Reader struct {
	// stdin is nil if there is no standard input, or once it has been read.
	stdin       io.Reader
	substituter substituter
	budget      budget
	problems    problemLog
	// filesRead has the canonical paths of the files that were read without kustomize.
	filesRead map[string]bool
	// searches has what the searches of folders found, until reportSkipped has seen it.
	searches []folderContent

	// Streams, if set, lets the reader share with others what can be read only once.
	Streams *Streams
	// NoSubstitute has Read take every ${VAR} and $$ as it is written.
	NoSubstitute bool
	// Helm says how charts are rendered, and Charts are the folders of those that were.
	Helm   HelmOptions
	Charts []string
	// Supplied names the ${VAR}s that were not given, and got the value that clusterctl supplies.
	Supplied []string
	// Notices tell what was not read, and why.
	Notices []model.Notice
	// Included are the files that kustomizations and charts led to.
	Included []string
	// Texts are the manifests that were opened, those that do not parse too. Reports quote from them.
	Texts []*File
}

// A fileOrigin says how a file came to be read.
type fileOrigin int

const (
	namedByUser fileOrigin = iota
	foundInFolder
)

// NewReader returns a reader that takes the values of ${VAR}s from env. stdin may be nil.
func NewReader(env map[string]string, stdin io.Reader) *Reader {
	return &Reader{
		stdin:       stdin,
		substituter: substituter{values: env, used: map[string]string{}},
		filesRead:   map[string]bool{},
	}
}

// Set gives values to ${VAR}s, in place of any that they had.
func (r *Reader) Set(values map[string]string) {
	maps.Copy(r.substituter.values, values)
}

// Used returns the ${VAR}s that were replaced by a given value, with those values.
func (r *Reader) Used() map[string]string {
	return r.substituter.used
}

// Fail records an error for Err. It ignores nil.
func (r *Reader) Fail(err error) {
	r.problems.add(err)
}

// Err returns a *model.Rejection if any input is at fault, or else a *model.Incomplete if any is missing.
func (r *Reader) Err() error {
	return r.problems.err()
}

// Read returns the objects in files, folders, kustomizations and charts, with ${VAR}s replaced.
func (r *Reader) Read(paths ...string) []*Object {
	return r.readAll(paths, forEverything)
}

// ReadUnsubstituted returns the objects in files as they are written.
// Of a kustomization it returns only the CRDs and the webhook configurations.
func (r *Reader) ReadUnsubstituted(paths ...string) []*Object {
	return r.readAll(paths, forCRDs)
}

// ReadCRDs returns only the CRDs and the webhook configurations in files, folders and kustomizations.
// It warns of a path that has neither.
func (r *Reader) ReadCRDs(paths ...string) []*Object {
	var objects []*Object
	for _, path := range paths {
		objects = append(objects, r.readWanted(path, forCRDs)...)
	}
	return objects
}

// ReadProvider is ReadCRDs for a provider's manifests. It returns the Deployments too.
func (r *Reader) ReadProvider(path string) []*Object {
	return r.readWanted(path, forProvider)
}

// readWanted returns those of the objects at a path that a mode takes, and warns if there are none.
func (r *Reader) readWanted(path string, mode readMode) []*Object {
	problemsBefore := r.problems.count()
	found := r.readAll([]string{path}, mode)
	found = slices.DeleteFunc(found, func(object *Object) bool { return !mode.wants(object.GetKind()) })

	// A problem with the path already explains why nothing was found.
	if len(found) == 0 && r.problems.count() == problemsBefore {
		r.warnf(path, "there is no CRD here")
	}
	return found
}

// Substitute replaces the ${VAR}s in a text that is no file, such as one argument of a Deployment.
func (r *Reader) Substitute(text string) (string, error) {
	// The values are not counted as used, since they go into no object.
	alone := substituter{values: r.substituter.values, used: map[string]string{}}
	return alone.substitute(text, &File{Text: text})
}

// ReadOwn reads a file in one of classcheck's own formats, such as a suite.
// The file must hold one object, and no ${VAR} in it is replaced.
func ReadOwn(path string) (*Object, error) {
	file, err := openText(path)
	if err != nil {
		return nil, err
	}

	objects, err := decodeObjects(file, file.Text, new(budget))
	if err != nil {
		return nil, err
	}
	if len(objects) != 1 {
		return nil, reject(model.Position{File: path}, fmt.Sprintf("the file must hold one document, not %d", len(objects)))
	}
	return objects[0], nil
}

// Rename rewrites the names of files in objects, and in the reader's problems and notices.
// It lets files that were read from a temporary folder appear under names that the user knows.
func (r *Reader) Rename(objects []*Object, rename func(text string) string) {
	for _, object := range objects {
		object.File.Name = rename(object.File.Name)
		for _, patch := range object.patches {
			patch.file.Name = rename(patch.file.Name)
		}
	}

	for _, file := range r.Texts {
		file.Name = rename(file.Name)
	}

	renameIn := func(problem *model.Problem) {
		problem.File = rename(problem.File)
		problem.Message = rename(problem.Message)
		problem.Hint = rename(problem.Hint)
	}
	for i := range r.problems.rejected {
		renameIn(&r.problems.rejected[i])
	}
	for i := range r.problems.missing {
		renameIn(&r.problems.missing[i])
	}
	for i := range r.Notices {
		renameIn(&r.Notices[i].Problem)
	}
}

// note adds a note about a path.
func (r *Reader) note(path, message string) {
	r.Notices = append(r.Notices, model.Notef(model.Position{File: path}, "%s", message))
}

// warnf adds a warning about a path.
func (r *Reader) warnf(path, format string, args ...any) {
	r.Notices = append(r.Notices, model.Warningf(model.Position{File: path}, format, args...))
}

// readAll reads each path and records its error.
func (r *Reader) readAll(paths []string, mode readMode) []*Object {
	var objects []*Object
	for _, path := range paths {
		toldBefore := r.problems.count() + len(r.Notices)
		found, err := r.readPath(path, mode)
		r.Fail(err)

		isUnexplained := len(found) == 0 && r.problems.count()+len(r.Notices) == toldBefore
		if isUnexplained && mode == forEverything {
			r.reportEmpty(path)
		}
		objects = append(objects, found...)
	}
	r.reportSkipped(mode)
	return objects
}

// readPath reads one path that the user named, whichever kind it is.
func (r *Reader) readPath(path string, mode readMode) ([]*Object, error) {
	if path == Stdin {
		return r.readStdin(mode)
	}

	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if folder, ok := kustomizationFolder(path, info); ok {
		return r.build(newCheckedFS(folder, &r.budget), mode)
	}
	if folder, ok := chartFolder(path, info); ok && mode == forEverything {
		return r.readChart(folder)
	}
	if info.IsDir() {
		return r.readFolder(path, mode)
	}

	file, err := r.Streams.open(path)
	if err != nil {
		return nil, err
	}
	if IsStream(path) {
		return r.readStream(file, mode)
	}
	return r.readFile(file, mode, namedByUser)
}

// readStdin reads standard input, which can be done only once.
func (r *Reader) readStdin(mode readMode) ([]*Object, error) {
	if file := r.Streams.Kept(Stdin); file != nil {
		return r.readStream(file, mode)
	}
	if r.stdin == nil {
		return nil, errors.New("standard input is not available, or was already read")
	}

	file, err := readText(StdinName, r.stdin)
	r.stdin = nil
	if err != nil {
		return nil, err
	}
	r.Streams.keep(Stdin, file)
	return r.readStream(file, mode)
}

// readFile substitutes and decodes a file. It returns the objects that are valid, even with an error.
func (r *Reader) readFile(file *File, mode readMode, origin fileOrigin) ([]*Object, error) {
	r.filesRead[canonicalPath(file.Name)] = true
	r.Texts = append(r.Texts, file)
	if IsMiscasedKustomization(file.Name) {
		r.warnf(file.Name, "not built: kustomize looks only for the name kustomization.yaml, in lower case")
		return nil, nil
	}
	if mode != forEverything {
		return decodeObjects(file, file.Text, &r.budget)
	}
	if r.NoSubstitute {
		objects, err := decodeObjects(file, file.Text, &r.budget)
		for _, object := range objects {
			object.isLiteral = true
		}
		return objects, err
	}
	return r.readSubstituted(file, origin)
}

// readSubstituted is readFile for a file whose ${VAR}s are replaced, except in the objects that disable that.
func (r *Reader) readSubstituted(file *File, origin fileOrigin) ([]*Object, error) {
	literal, err := literalLines(file)
	if err != nil {
		return nil, err
	}

	// clusterctl works on a whole file, so it gets one in which the literal objects' lines are empty.
	rest := withoutLines(file, literal)
	text, substituteErr := r.substituter.substitute(rest.Text, rest)
	isChanged := text != rest.Text
	if isChanged {
		file = &File{Name: file.Name, Text: file.Text, originalLines: r.substituter.originalLines(rest.Text)}
	}

	objects, decodeErr := decodeObjects(file, restoreLines(text, file, literal), &r.budget)
	for _, object := range objects {
		object.isLiteral = disablesSubstitution(object.node)
	}
	if substituteErr == nil && slices.ContainsFunc(objects, isPartOfTopology) {
		r.noteSupplied(rest.Text, rest)
	}

	switch {
	case substituteErr == nil && decodeErr != nil && isChanged:
		return objects, blameSubstitution(decodeErr, file)
	case substituteErr == nil:
		return objects, decodeErr
	case decodeErr == nil && needsNoValues(objects, origin):
		return objects, nil
	case decodeErr != nil && isDamagedDump(file):
		// The file was substituted only because it could not be recognised as a dump.
		return objects, decodeErr
	default:
		// If decoding failed too, the missing value is the likely cause.
		return objects, substituteErr
	}
}

// blameSubstitution adds a hint to the problems of decoding a substituted file, if the file decodes as it is written.
func blameSubstitution(decodeErr error, file *File) error {
	if _, err := decodeObjects(file, file.Text, new(budget)); err != nil {
		return decodeErr
	}

	problems := model.ProblemsIn(decodeErr)
	for i, problem := range problems {
		problems[i] = problem.WithHint(" (only once the ${VAR}s are replaced; check their values" + orNoSubstitute + ")")
	}
	return model.Reject(problems...)
}

// needsNoValues reports whether a file's ${VAR}s may stay without values. They may if the file has
// no class, template or Cluster, and is either a provider's components or was only found in a folder.
func needsNoValues(objects []*Object, origin fileOrigin) bool {
	if slices.ContainsFunc(objects, isPartOfTopology) {
		return false
	}
	return origin == foundInFolder || slices.ContainsFunc(objects, IsCRD)
}
