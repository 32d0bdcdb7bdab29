package input

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/classcheck/classcheck/internal/input/capiversion"
	"github.com/classcheck/classcheck/internal/input/clusterctl"
	"github.com/classcheck/classcheck/internal/input/manifest"
	"github.com/classcheck/classcheck/internal/model"
)

// Sources say what to load.
type Sources struct {
	// Files and CRDs are paths of files, folders, kustomizations and charts. From the paths in CRDs,
	// only the CRDs and webhook configurations are taken.
	Files, CRDs []string
	// CRDsFrom name providers' releases, as TYPE-NAME:VERSION. They are fetched with clusterctl, and read like CRDs.
	CRDsFrom []string
	// HelmValues and HelmSet go to `helm template` for each chart in Files, as its --values and --set.
	HelmValues, HelmSet []string
	// ParsedCRDs are CRDs and webhook configurations that have been read already.
	ParsedCRDs []*manifest.Object `json:"-"`
	// Objects come from Go. They are not substituted.
	Objects []*unstructured.Unstructured
	// Stdin is read for the path "-". It may be nil.
	Stdin io.Reader
	// Streams, if set, keeps the text of standard input and of pipes for other Sources that have the same Streams.
	Streams *manifest.Streams `json:"-"`

	// Env, EnvFiles and Environment give the values for ${VAR}. Env wins over EnvFiles,
	// of which the last wins, and those win over Environment.
	Env         map[string]string
	EnvFiles    []string
	Environment map[string]string
	// NoSubstitute takes every ${VAR} and $$ in Files as it is written.
	NoSubstitute bool

	// Namespace is for objects that name none, and for ${NAMESPACE} unless Env has it.
	Namespace string
	// AllowMissingCRDs lets a CRD without a schema stand in for one that the input lacks.
	AllowMissingCRDs bool
	// CAPIVersion is the management cluster's Cluster API, as in v1.12. It may be empty.
	CAPIVersion string
	// Extensions say where the external patches of the classes run.
	Extensions []Extension
	// SkipExternalPatches leaves out the external patches whose extensions are not among those.
	SkipExternalPatches bool
	// Providers are those whose managers are started for their webhooks.
	Providers []ProviderSource
	// Strict has the server refuse an unknown field, which it otherwise drops with a warning.
	Strict bool
	// MaxBootstrapSize is the most bytes of bootstrap data that a machine may get. It is 0 for no limit.
	MaxBootstrapSize int
	// FeatureGates are those of the management cluster that the user has stated.
	FeatureGates FeatureGates
	// PlainClusters says whether Clusters without a topology are judged.
	PlainClusters PlainClusters
	// AllObjects gives each class the input's other objects, and all its CRDs.
	AllObjects bool
	// Rename, if set, gives files the names by which the user knows them.
	Rename func(text string) string `json:"-"`
}

// Load reads the sources and resolves their classes and Clusters. Its error is a *model.Rejection
// or a *model.Incomplete, and comes with an Input that holds only notices.
func Load(sources Sources) (*Input, error) {
	input, objects, err := Read(sources)
	if err != nil {
		return input, err
	}

	catalog := NewCatalog(objects.CRDs(), sources.AllowMissingCRDs)
	input.Resolve(objects, catalog)
	if sources.AllObjects {
		input.resolveOthers(objects, catalog)
	}
	input.Unapplied = objects.Unused()
	input.Notices = append(input.Notices, objects.NotApplied(objects.All())...)
	return input, nil
}

// Read is the first step of Load, for a caller that changes the objects before it calls Resolve.
// The Input has no classes or Clusters yet, and is returned with an error too.
func Read(sources Sources) (*Input, *ObjectSet, error) {
	reader := manifest.NewReader(map[string]string{}, sources.Stdin)
	reader.Streams = sources.Streams
	reader.NoSubstitute = sources.NoSubstitute
	reader.Helm = manifest.HelmOptions{Values: sources.HelmValues, Set: sources.HelmSet, Namespace: sources.Namespace}
	sources.setVariables(reader)
	reader.Fail(sources.FeatureGates.Validate())
	minor, err := capiversion.Parse(sources.CAPIVersion)
	reader.Fail(err)

	// Without a readable env file, every ${VAR} in it would be reported as missing too.
	var objects, crds, providerCRDs []*manifest.Object
	var providers []*Provider
	if reader.Err() == nil {
		objects = reader.Read(sources.Files...)
		crds = slices.Concat(reader.ReadCRDs(sources.CRDs...), ReadReleases(reader, sources.CRDsFrom), sources.ParsedCRDs)
		providers, providerCRDs = readProviders(reader, sources.Providers)
	}
	if len(reader.Charts) == 0 && len(sources.HelmValues)+len(sources.HelmSet) > 0 {
		reader.Notices = append(reader.Notices, model.Warningf(model.Position{}, "the values for Helm have no effect, since the input has no chart"))
	}
	if sources.Rename != nil {
		reader.Rename(objects, sources.Rename)
	}
	for _, object := range sources.Objects {
		objects = append(objects, manifest.Built(object.DeepCopy(), ""))
	}

	input := &Input{
		Notices:     reader.Notices,
		Secrets:     reader.Redactor(objects),
		Substituted: reader.Used(),
		Supplied:    reader.Supplied,
		Included:    reader.Included,
		Texts:       reader.Texts,
	}
	if err := reader.Err(); err != nil {
		return input, nil, err
	}

	// A webhook configuration that does not decode is not ours to judge, as long as we start no manager for it.
	webhooks, _ := webhooksIn(slices.Concat(objects, crds))
	crds = slices.DeleteFunc(crds, func(object *manifest.Object) bool { return !manifest.IsCRD(object) })

	set, err := newObjectSet(slices.Concat(objects, crds, providerCRDs), sources.Namespace)
	if err != nil {
		return input, nil, err
	}
	set.minor = minor
	set.addProviders(providers, webhooks)
	set.plainClusters = sources.PlainClusters
	set.strict = sources.Strict
	set.maxBootstrapSize = sources.MaxBootstrapSize
	set.featureGates = sources.FeatureGates
	set.skipsExternalPatches = sources.SkipExternalPatches
	if err := set.addExtensions(sources.Extensions); err != nil {
		return input, nil, err
	}
	return input, set, nil
}

// ReadReleases returns the CRDs and webhook configurations of providers' releases. The reader gets the problems.
func ReadReleases(reader *manifest.Reader, names []string) []*manifest.Object {
	var objects []*manifest.Object
	for _, name := range names {
		release, err := clusterctl.Parse(name)
		if err != nil {
			reader.Fail(err)
			continue
		}
		path, err := release.Components()
		if err != nil {
			reader.Fail(err)
			continue
		}

		// Where the cache is says nothing to the user, and differs between machines.
		components := reader.ReadCRDs(path)
		reader.Rename(components, strings.NewReplacer(path, name).Replace)
		objects = append(objects, components...)
	}
	return objects
}

// setVariables gives the reader the values for ${VAR}, from the weakest source to the strongest.
func (s Sources) setVariables(reader *manifest.Reader) {
	reader.Set(s.Environment)
	for _, name := range s.EnvFiles {
		values, err := s.Streams.ReadEnvFile(name)
		reader.Fail(err)
		reader.Set(values)
	}
	if s.Namespace != "" {
		reader.Set(map[string]string{manifest.NamespaceVariable: s.Namespace})
	}
	reader.Set(s.Env)
}

// Resolve is the second step of Load. It fills in the classes and Clusters, by following each
// Cluster's reference to its class, and each class's references to its templates and their CRDs.
func (in *Input) Resolve(objects *ObjectSet, catalog *Catalog) {
	catalog.mu.Lock()
	defer catalog.mu.Unlock()

	target, notices := capiversion.NewTarget(objects.minor, catalog.sources)
	in.Notices = append(in.Notices, notices...)

	// A class that names no namespace is resolved once for each namespace in which it is used.
	classes := map[Key]*Class{}
	resolveClass := func(object *manifest.Object, namespace string) *Class {
		key := Key{Kind: classKind, Namespace: namespace, Name: object.GetName()}
		if classes[key] == nil {
			classes[key] = newClass(object, namespace, objects, catalog)
			classes[key].setTarget(target)
		}
		return classes[key]
	}

	for _, object := range objects.OfKind(ClusterKind) {
		if !hasTopology(object) {
			continue
		}
		cluster := NewCluster(objects.Use(object, objects.NamespaceOf(object)))
		classKey := cluster.ClassKey()
		if class := objects.Find(classKey); class != nil {
			cluster.Class = resolveClass(class, classKey.Namespace)
		} else {
			cluster.Problems = append(cluster.Problems, cluster.missingClassProblem(objects))
		}
		in.Clusters = append(in.Clusters, cluster)
	}

	for _, object := range objects.OfKind(classKind) {
		if !objects.used[object] {
			resolveClass(object, objects.NamespaceOf(object))
		}
	}

	for _, flavor := range in.resolveFlavors(objects, catalog) {
		flavor.setTarget(target)
	}

	in.Classes = slices.SortedFunc(maps.Values(classes), func(a, b *Class) int { return compareNames(a.Object, b.Object) })
	slices.SortFunc(in.Clusters, func(a, b *Cluster) int { return compareNames(a.Object, b.Object) })
	for _, cluster := range in.Clusters {
		cluster.classes = in.Classes
	}
}

// compareNames orders objects by namespace, then name.
func compareNames(a, b *manifest.Object) int {
	return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}
