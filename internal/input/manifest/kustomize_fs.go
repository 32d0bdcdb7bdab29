package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/classcheck/classcheck/internal/model"
)

// A checkedFS is the file system that kustomize sees during one build. It hands a file to kustomize
// only after the same checks as any other input gets, and it keeps the parsed files, so that
// the built objects can be located in them. Its maps are by the paths that kustomize asks for.
type checkedFS struct {
	filesys.FileSystem
	// root is the canonical path of the outermost kustomization's folder.
	root string
	// displayRoot is the same folder as the user spelled it.
	displayRoot string
	budget      *budget

	// filesRead are the files that kustomize asked for.
	filesRead map[string]bool
	// isGeneratorInput marks the files that generators put into ConfigMaps and Secrets. They need not be YAML.
	isGeneratorInput map[string]bool
	// isPatch marks the files that a kustomization names as patches.
	isPatch map[string]bool
	// documents has the documents of each file that passed the checks.
	documents map[string][]document

	// files are the manifests that were opened, in the order of reading.
	files []*File
	// listedPaths are the paths that kustomizations name, in the order of reading.
	listedPaths []listedPath
	// patches are the patches, inline and in files, in the order of reading.
	patches []document
	// problems are those of the files that failed the checks.
	problems []model.Problem
}

// A listedPath is a path that a kustomization names, with the place where it does.
type listedPath struct {
	path string
	at   model.Position
}

// newCheckedFS returns a file system for building the kustomization in a folder.
func newCheckedFS(folder string, budget *budget) *checkedFS {
	return &checkedFS{
		FileSystem:       filesys.MakeFsOnDisk(),
		root:             canonicalPath(folder),
		displayRoot:      folder,
		budget:           budget,
		filesRead:        map[string]bool{},
		isGeneratorInput: map[string]bool{},
		isPatch:          map[string]bool{},
		documents:        map[string][]document{},
	}
}

// displayPath returns a path for messages, starting from the root as the user spelled it.
func (c *checkedFS) displayPath(path string) string {
	if relative, err := filepath.Rel(c.root, path); err == nil {
		return filepath.Join(c.displayRoot, relative)
	}
	return path
}

// ReadFile is what kustomize calls for every file that it loads.
func (c *checkedFS) ReadFile(path string) ([]byte, error) {
	c.filesRead[path] = true
	read := c.readChecked
	if c.isGeneratorInput[path] {
		read = c.readGeneratorInput
	}

	data, err := read(path)
	// Kustomize rewords or drops the error, so keep the problems.
	if rejection, ok := errors.AsType[*model.Rejection](err); ok {
		c.problems = append(c.problems, rejection.Problems...)
	}
	return data, err
}

// readGeneratorInput returns the bytes of a file as they are, and charges them to the budget.
func (c *checkedFS) readGeneratorInput(path string) ([]byte, error) {
	source, err := c.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close() //nolint:errcheck // It was only read.

	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if !c.budget.has(len(data)) {
		return nil, reject(model.Position{File: c.displayPath(path)}, tooLarge)
	}
	c.budget.spent += len(data)
	return data, nil
}

// readChecked parses and checks a file, keeps its documents, and returns the text for kustomize.
func (c *checkedFS) readChecked(path string) ([]byte, error) {
	file, err := openTextAs(path, c.displayPath(path))
	if err != nil {
		return nil, err
	}
	c.files = append(c.files, file)

	documents, problems := parseDocuments(file, file.Text, c.budget)
	if len(problems) > 0 {
		return nil, model.Reject(problems...)
	}

	c.documents[path] = documents
	if c.isPatch[path] {
		c.patches = append(c.patches, documents...)
	}

	if IsKustomizationName(path) && len(documents) > 0 {
		return c.prepareKustomization(filepath.Dir(path), documents)
	}
	return joinDocuments(documents), nil
}

// joinDocuments returns the documents with --- between them. Kustomize would miss one that is set apart in any other way.
func joinDocuments(documents []document) []byte {
	texts := make([]string, len(documents))
	for i, document := range documents {
		texts[i] = strings.TrimSuffix(document.text, "\n") + "\n"
		if document.isJSON {
			texts[i] = escapeForYAML(texts[i])
		}
	}
	return []byte(strings.Join(texts, "---\n"))
}

// prepareKustomization checks the kustomization of a folder, records what it names, and returns the text for kustomize.
func (c *checkedFS) prepareKustomization(folder string, documents []document) ([]byte, error) {
	if len(documents) > 1 {
		extra := documents[1]
		return nil, model.Reject(extra.problem(extra.root, "a kustomization is one document"))
	}

	source := documents[0]
	var kustomization types.Kustomization
	if err := kustomization.Unmarshal([]byte(source.text)); err != nil {
		return nil, model.Reject(invalidKustomization(source, err))
	}

	scanner := kustomizationScanner{fileSystem: c, folder: folder, source: source}
	if err := scanner.scan(source.root, ""); err != nil {
		return nil, err
	}
	for _, path := range generatorInputs(kustomization) {
		c.isGeneratorInput[pathFrom(folder, path)] = true
	}

	// Have the outermost kustomization annotate each object with its file, which sourceOf needs.
	if folder == c.root && !slices.Contains(kustomization.BuildMetadata, types.OriginAnnotations) {
		kustomization.BuildMetadata = append(kustomization.BuildMetadata, types.OriginAnnotations)
	}

	data, err := printYAML([]byte(model.JSON(kustomization)))
	if err != nil {
		return nil, fmt.Errorf("preparing %s: %w", source.file.Name, err)
	}
	return data, nil
}

// A kustomizationScanner goes through the YAML of one kustomization. It records the paths and
// the inline patches in the file system, with their lines, and it refuses downloads.
type kustomizationScanner struct {
	fileSystem *checkedFS
	// folder is where the kustomization is, and source its text.
	folder string
	source document
}

// scan goes through all below a node. section is the top-level field that the node is in, or "" for the root.
func (k kustomizationScanner) scan(node *yaml.Node, section string) error {
	for i, child := range node.Content {
		// The content of a map alternates between keys and values.
		key := ""
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		childSection := cmp.Or(section, key)

		// A field holds either one value or a list of them.
		values := append([]*yaml.Node{child}, child.Content...)
		for _, value := range values {
			if err := k.scanValue(value, key, childSection); err != nil {
				return err
			}
		}

		if err := k.scan(child, childSection); err != nil {
			return err
		}
	}
	return nil
}

// scanValue records a value of the field with the given key, if it is an inline patch or a path.
func (k kustomizationScanner) scanValue(value *yaml.Node, key, section string) error {
	if value.Kind != yaml.ScalarNode {
		return nil
	}

	path := withoutGeneratorKey(value.Value)
	isInline := strings.Contains(path, "\n")
	isPatch := strings.HasPrefix(section, "patches")
	if isPatch && (key == "patch" || isInline) {
		return k.addInlinePatch(value)
	}
	if isInline || !slices.Contains(pathFields, key) {
		return nil
	}

	if remotePath.MatchString(value.Value) || remotePath.MatchString(path) {
		problem := readProblem(k.source.position(value), "classcheck downloads nothing; pipe `kustomize build` into -f - or --crds - instead")
		problem.Reason = model.ReasonRemoteResource
		return model.Reject(problem)
	}
	listed := listedPath{path: pathFrom(k.folder, path), at: k.source.position(value)}
	k.fileSystem.listedPaths = append(k.fileSystem.listedPaths, listed)
	k.fileSystem.isPatch[listed.path] = isPatch
	return nil
}

// addInlinePatch checks and records a patch that is written as a string in the kustomization.
// If it does not parse, kustomize reports that.
func (k kustomizationScanner) addInlinePatch(value *yaml.Node) error {
	for _, part := range split(value.Value) {
		root, _ := parseNode(part.text)
		if root == nil {
			continue
		}

		// The text of a block starts on the line after its |.
		part.line += value.Line + k.source.lineOffset()
		patch := document{chunk: part, file: k.source.file, root: root}
		if problems := patch.check(k.fileSystem.budget); len(problems) > 0 {
			return model.Reject(problems...)
		}
		k.fileSystem.patches = append(k.fileSystem.patches, patch)
	}
	return nil
}
