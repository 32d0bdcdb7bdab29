package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/suggest"
)

// pathFields are the fields of a kustomization, at any depth, that name what to load.
var pathFields = []string{
	"resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
	"patchesStrategicMerge", "path", "files", "envs", "env",
}

// remotePath matches a path that kustomize would download: a URL or the address of a git repository.
var remotePath = regexp.MustCompile(`^([a-z+]+://|git::|[\w.-]+@[\w.-]+:|github\.com[/:])`)

// IsKustomizationName reports whether a file has one of the names that kustomize looks for.
func IsKustomizationName(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// IsMiscasedKustomization reports whether a file is named like a kustomization but with wrong capitals, as in Kustomization.yaml.
func IsMiscasedKustomization(path string) bool {
	return !IsKustomizationName(path) && IsKustomizationName(strings.ToLower(path))
}

// kustomizationFile returns the path of a folder's kustomization, or "" if it has none.
func kustomizationFile(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

// kustomizationFolder returns the folder to build if a path is a kustomization, or a folder that has one.
func kustomizationFolder(path string, info fs.FileInfo) (string, bool) {
	if info.IsDir() {
		return path, kustomizationFile(path) != ""
	}
	return filepath.Dir(path), IsKustomizationName(path)
}

// peekKustomization reads what it can of a folder's kustomization. It ignores errors, which the build reports.
func peekKustomization(folder string) types.Kustomization {
	var kustomization types.Kustomization
	if file, err := openText(kustomizationFile(folder)); err == nil {
		_ = kustomization.Unmarshal([]byte(file.Text))
	}
	kustomization.FixKustomization() // This moves the deprecated bases into resources.
	return kustomization
}

// isComponent reports whether a folder's kustomization is a Component, which is not meant to be built alone.
func isComponent(folder string) bool {
	return peekKustomization(folder).Kind == types.ComponentKind
}

// includedPaths returns the canonical paths of the resources and components of a folder's kustomization.
func includedPaths(folder string) []string {
	kustomization := peekKustomization(folder)
	paths := slices.Concat(kustomization.Resources, kustomization.Components)
	for i, path := range paths {
		paths[i] = canonicalPath(pathFrom(folder, path))
	}
	return paths
}

// pathFrom returns the path that the kustomization in a folder means by one that it names.
func pathFrom(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// generatorInputs returns the files that a kustomization's generators read, relative to its folder.
func generatorInputs(kustomization types.Kustomization) []string {
	var generators []types.GeneratorArgs
	for _, generator := range kustomization.ConfigMapGenerator {
		generators = append(generators, generator.GeneratorArgs)
	}
	for _, generator := range kustomization.SecretGenerator {
		generators = append(generators, generator.GeneratorArgs)
	}

	var paths []string
	for _, generator := range generators {
		for _, source := range slices.Concat(generator.FileSources, generator.EnvSources, []string{generator.EnvSource}) {
			paths = append(paths, withoutGeneratorKey(source))
		}
	}
	return paths
}

// withoutGeneratorKey returns the path in a generator's source, which is written as PATH or KEY=PATH.
func withoutGeneratorKey(source string) string {
	if _, path, hasKey := strings.Cut(source, "="); hasKey {
		return path
	}
	return source
}

// unknownField captures the field's name in the error of a strict JSON decoder.
var unknownField = regexp.MustCompile(`unknown field "([^"]+)"`)

// invalidKustomization returns the problem for a kustomization that kustomize cannot decode.
// An unknown top-level field is reported at its line, with the field that was probably meant.
func invalidKustomization(source document, err error) model.Problem {
	match := unknownField.FindStringSubmatch(err.Error())
	if match == nil {
		return source.problem(source.root, err.Error())
	}

	name := match[1]
	key, _ := findEntry(source.root, name)
	if key == nil {
		return source.problem(source.root, err.Error())
	}
	return source.problem(key, "a kustomization has no field "+name+suggest.Hint(name, kustomizationFields()))
}

// kustomizationFields lists the top-level fields of a kustomization.
func kustomizationFields() []string {
	var names []string
	for field := range reflect.TypeFor[types.Kustomization]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}
