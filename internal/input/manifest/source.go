package manifest

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/redact"
)

// A Source is a file, a kustomization or a chart that has been read once, and whose ${VAR}s
// can then be given any values. To build it again for each set of values would be slow.
type Source struct {
	// Files are the canonical paths of all that it was read from.
	Files []string
	// Texts are the manifests among those files. Reports quote from them.
	Texts []*File

	// Exactly one of these is set.
	file  *File
	built *builtKustomization
	chart []*Object
}

// Open reads the file, builds the kustomization or renders the chart at a path.
func Open(path string, helm HelmOptions) (*Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	reader := NewReader(nil, nil)
	reader.Helm = helm

	if folder, ok := kustomizationFolder(path, info); ok {
		fileSystem := newCheckedFS(folder, &reader.budget)
		built, err := buildKustomization(fileSystem, forEverything)
		return &Source{Files: slices.Sorted(maps.Keys(fileSystem.filesRead)), Texts: fileSystem.files, built: built}, err
	}
	if folder, ok := chartFolder(path, info); ok {
		objects, err := reader.readChart(folder)
		return &Source{Files: slices.Compact(slices.Sorted(slices.Values(reader.Included))), Texts: reader.Texts, chart: objects}, err
	}

	file, err := openText(path)
	source := &Source{Files: []string{canonicalPath(path)}, file: file}
	if file != nil {
		source.Texts = []*File{file}
	}
	return source, err
}

// Text returns the text in which ${VAR}s are replaced. It is empty for a chart.
func (s *Source) Text() string {
	if s.file != nil {
		return s.file.Text
	}
	if s.built == nil {
		return ""
	}

	var text strings.Builder
	for _, item := range s.built.items {
		if !item.isCRD && !item.isLiteral {
			text.WriteString(item.printed.text)
		}
	}
	return text.String()
}

// Content is what a Source gives for one set of values.
type Content struct {
	Objects []*Object
	Notices []model.Notice
	// Secrets hides the values of the Secrets among the objects.
	Secrets redact.Redactor
}

// Read returns the objects with their ${VAR}s replaced or, with noSubstitute, as they are written.
// It returns those that are valid, even with an error. It is safe for concurrent use.
func (s *Source) Read(values map[string]string, noSubstitute bool) (Content, error) {
	reader := NewReader(values, nil)
	reader.NoSubstitute = noSubstitute

	objects := s.chart
	var err error
	switch {
	case s.file != nil:
		objects, err = reader.readFile(s.file, forEverything, namedByUser)
	case s.built != nil:
		objects, err = reader.substituteBuilt(s.built, forEverything)
	}
	return Content{Objects: objects, Notices: reader.Notices, Secrets: reader.Redactor(objects)}, err
}

// ReadText returns the text of a file, in whichever encoding it was saved.
func ReadText(path string) (string, error) {
	file, err := openText(path)
	if err != nil {
		return "", err
	}
	return file.Text, nil
}

// A Kustomization is what can be told of one without building it.
type Kustomization struct {
	// IsComponent is set if it is not meant to be built alone.
	IsComponent bool
	// IsBroken is set if it does not parse, or includes a local path that is not there.
	IsBroken bool
	// Missing are those local paths.
	Missing []string
	// PatchesClusterAPI is set if its own text has a patch for an object of Cluster API or of a provider.
	PatchesClusterAPI bool
	// Includes are the canonical paths of its resources and components. Uses are those of the other files that it reads.
	Includes, Uses []string
}

// PeekKustomization describes the kustomization in a folder. It returns false if there is none.
func PeekKustomization(folder string) (Kustomization, bool) {
	if kustomizationFile(folder) == "" {
		return Kustomization{}, false
	}

	written := peekKustomization(folder)
	paths := generatorInputs(written)
	patchesClusterAPI := false
	for _, patch := range slices.Concat(written.Patches, written.PatchesJson6902) { //nolint:staticcheck // Users still write it.
		paths = append(paths, patch.Path)
		hasTarget := patch.Target != nil && (strings.HasSuffix(patch.Target.Group, "cluster.x-k8s.io") || clusterAPIKind.MatchString(patch.Target.Kind))
		patchesClusterAPI = patchesClusterAPI || hasTarget || mentionsClusterAPI.MatchString(patch.Patch)
	}
	for _, patch := range written.PatchesStrategicMerge { //nolint:staticcheck // The same.
		paths = append(paths, string(patch))
	}

	kustomization := Kustomization{
		IsComponent:       written.Kind == types.ComponentKind,
		IsBroken:          written.CheckEmpty() != nil,
		PatchesClusterAPI: patchesClusterAPI,
		Includes:          includedPaths(folder),
	}
	for _, path := range slices.Concat(written.Resources, written.Components) {
		if _, err := os.Stat(pathFrom(folder, path)); err != nil && !remotePath.MatchString(path) {
			kustomization.IsBroken = true
			kustomization.Missing = append(kustomization.Missing, path)
		}
	}
	if written.CheckEmpty() != nil {
		kustomization.Includes = listedPaths(folder)
	}
	for _, path := range paths {
		if path != "" {
			kustomization.Uses = append(kustomization.Uses, canonicalPath(pathFrom(folder, path)))
		}
	}
	return kustomization, true
}

var (
	// clusterAPIKind matches the kinds that only Cluster API has, and that overlays commonly patch.
	clusterAPIKind = regexp.MustCompile(`^(Kubeadm\w+|ClusterClass|Machine(Deployment|Pool|HealthCheck))$`)
	// listedWord captures a list item that is one word.
	listedWord = regexp.MustCompile(`(?m)^[ \t]*- +["']?([\w./-]+)["']?[ \t]*$`)
)

// listedPaths returns what a kustomization that does not parse seems to include.
func listedPaths(folder string) []string {
	text, _ := ReadText(kustomizationFile(folder)) // What cannot be read lists nothing.

	var paths []string
	for _, match := range listedWord.FindAllStringSubmatch(text, -1) {
		paths = append(paths, canonicalPath(pathFrom(folder, match[1])))
	}
	return paths
}

// CanonicalPath returns a path as Source and Kustomization spell it: absolute, and with its links resolved.
func CanonicalPath(path string) string { return canonicalPath(path) }
