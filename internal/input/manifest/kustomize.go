package manifest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/classcheck/classcheck/internal/model"
)

// kustomizeLock lets one build run at a time, because kustomize keeps its OpenAPI schema in a global.
var kustomizeLock sync.Mutex

// A builtKustomization is what kustomize has built, before any ${VAR} is replaced.
type builtKustomization struct {
	items []builtItem
	// files are those that it was built from.
	files []*File
}

// A builtItem is one object as `kustomize build` prints it.
type builtItem struct {
	printed chunk
	// source has no content, and is located where the item was written.
	source *Object
	isCRD  bool
	// isLiteral is set if the item disables substitution.
	isLiteral bool
}

// build builds the kustomization at the root of a file system, and then replaces the ${VAR}s in
// each object. That is the order in real use: a provider builds its release, and clusterctl substitutes it.
func (r *Reader) build(fileSystem *checkedFS, mode readMode) ([]*Object, error) {
	built, err := buildKustomization(fileSystem, mode)
	r.Included = slices.AppendSeq(r.Included, maps.Keys(fileSystem.filesRead))
	r.Texts = append(r.Texts, fileSystem.files...)
	if err != nil {
		return nil, err
	}
	return r.substituteBuilt(built, mode)
}

// buildKustomization builds the kustomization at the root of a file system, and keeps the items that a mode takes.
func buildKustomization(fileSystem *checkedFS, mode readMode) (*builtKustomization, error) {
	items, err := runKustomize(fileSystem)
	if err != nil {
		return nil, err
	}

	built := &builtKustomization{files: fileSystem.files}
	for _, item := range items {
		if !mode.wants(item.GetKind()) {
			continue
		}

		source := fileSystem.sourceOf(item)
		printed, err := printItem(item, source.File)
		if err != nil {
			return nil, err
		}
		built.items = append(built.items, builtItem{
			printed:   printed,
			source:    source,
			isCRD:     item.GetKind() == crdKind,
			isLiteral: builtDisablesSubstitution(item),
		})
	}
	return built, nil
}

// substituteBuilt replaces the ${VAR}s in each item, and decodes it. It does not change built.
func (r *Reader) substituteBuilt(built *builtKustomization, mode readMode) ([]*Object, error) {
	var objects []*Object
	var substitution problemLog
	for _, item := range built.items {
		source := item.source
		printed := item.printed
		isLiteral := r.NoSubstitute || item.isLiteral

		isSubstituted := mode == forEverything && !item.isCRD && !isLiteral
		var substituteErr error
		if isSubstituted {
			printed.text, substituteErr = r.substituter.substitute(printed.text, source.File, built.files...)
			substitution.add(substituteErr)
		}

		value, err := printed.decode()
		if err != nil {
			// If a value is missing, that is the likely cause.
			message := "the object is not valid YAML once its ${VAR}s are replaced; check their values" + orNoSubstitute
			return nil, cmp.Or(substituteErr, reject(source.Position(), message))
		}
		content, _ := value.(map[string]any)
		object := source.WithContent(&unstructured.Unstructured{Object: content})
		object.isLiteral = isLiteral
		if isSubstituted && substituteErr == nil && isPartOfTopology(object) {
			r.noteSupplied(item.printed.text, append([]*File{source.File}, built.files...)...)
		}
		objects = append(objects, object)
	}

	// A kustomization with no class, template or Cluster needs no values.
	if !slices.ContainsFunc(objects, isPartOfTopology) {
		return objects, nil
	}
	return objects, substitution.err()
}

// runKustomize does what `kustomize build --load-restrictor LoadRestrictionsNone` does.
func runKustomize(fileSystem *checkedFS) ([]*resource.Resource, error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone

	kustomizeLock.Lock()
	built, err := krusty.MakeKustomizer(options).Run(fileSystem, fileSystem.root)
	kustomizeLock.Unlock()

	// The file system's problems have lines, which kustomize's account of them lacks.
	if len(fileSystem.problems) > 0 {
		return nil, model.Reject(fileSystem.problems...)
	}
	if err != nil {
		return nil, fileSystem.explainBuildError(err)
	}
	return built.Resources(), nil
}

// printItem returns what `kustomize build` prints for an object, without the annotation that tells its origin.
// A CRD is large and is not substituted, so it is printed as JSON, which is quicker to decode.
func printItem(item *resource.Resource, file *File) (chunk, error) {
	if err := item.SetOrigin(nil); err != nil {
		return chunk{}, err
	}

	cannotPrint := reject(model.Position{File: file.Name}, "kustomize cannot print "+item.GetKind()+" "+item.GetName())
	data, err := item.MarshalJSON()
	if err != nil {
		return chunk{}, cannotPrint
	}
	if item.GetKind() == crdKind {
		return chunk{text: string(data), isJSON: true}, nil
	}

	data, err = printYAML(data)
	if err != nil {
		return chunk{}, cannotPrint
	}
	return chunk{text: string(data)}, nil
}

// quotedDocument matches the inline patches and values that kustomize's errors quote whole. They may hold secrets.
var quotedDocument = regexp.MustCompile(`(?s)\[patch: ".*"\]|"[^"]*\\n(\\.|[^"\\])*"|\n.*`)

// generatorValues matches what kustomize quotes of a generator's literals and env files.
var generatorValues = regexp.MustCompile(`(?s)(literal sources) \[.*(, expected key=value)|line \[[\d ]*\] (has invalid utf8 bytes).*`)

// needsProgram matches the errors with which kustomize declines to run another program.
var needsProgram = regexp.MustCompile(`external plugins disabled|must specify --enable-helm`)

// explainBuildError turns an error of kustomize into a problem with a position.
func (c *checkedFS) explainBuildError(err error) error {
	// The commonest cause is a path that does not exist, and the line that names it is known.
	for _, listed := range c.listedPaths {
		if _, statErr := os.Stat(listed.path); statErr != nil {
			return model.Lack(readProblem(listed.at, c.displayPath(listed.path)+" does not exist"))
		}
	}

	if needsProgram.MatchString(err.Error()) {
		message := "the kustomization needs a plugin or helm, which classcheck does not run; build it with kustomize, and judge the output"
		return model.Lack(readProblem(model.Position{File: kustomizationFile(c.displayRoot)}, message))
	}

	cause := generatorValues.ReplaceAllString(err.Error(), "$1$2$3")
	cause = quotedDocument.ReplaceAllString(cause, "…")
	cause = strings.ReplaceAll(cause, c.root, c.displayRoot)
	return reject(model.Position{File: kustomizationFile(c.displayRoot)}, "kustomize: "+cause)
}

// sourceOf returns an object without content that is located where a built item was written.
// If that is not known, as for a generated item, the object is located at the outermost kustomization.
func (c *checkedFS) sourceOf(item *resource.Resource) *Object {
	source := &Object{File: &File{Name: kustomizationFile(c.displayRoot)}}
	origin, err := item.GetOrigin()
	if err != nil || origin == nil {
		return source
	}

	// The origin names only the file, which may hold several objects of the kind.
	bestScore := -1
	for _, document := range c.documents[canonicalPath(filepath.Join(c.root, origin.Path))] {
		for _, node := range objectNodes(document.root) {
			if score := matchScore(node, item); score > bestScore {
				bestScore = score
				source = &Object{File: document.file, node: node, lineOffset: document.lineOffset(), patches: c.patches}
			}
		}
	}
	return source
}

// objectNodes returns the nodes of a document that can be objects: its root and, in a List, the items.
func objectNodes(root *yaml.Node) []*yaml.Node {
	nodes := []*yaml.Node{root}
	if _, items := findEntry(root, "items"); items != nil {
		nodes = append(nodes, items.Content...)
	}
	return nodes
}

// matchScore rates a written object as the source of a built item. Another kind scores -1. Kustomize may
// have added a prefix or a suffix to the name, so the longest name that is part of the item's scores highest.
func matchScore(written *yaml.Node, item *resource.Resource) int {
	if scalarAt(written, "kind") != item.GetKind() {
		return -1
	}
	name := scalarAt(written, "metadata", "name")
	if !strings.Contains(item.GetName(), name) {
		return 0
	}
	return len(name)
}
