package classcheck

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/classcheck/classcheck/internal/engine/driver"
	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// Sources say where the classes, templates, Clusters and CRDs are.
type Sources struct {
	// Files are files, folders, kustomizations and Helm charts. They may hold CRDs too.
	Files []string
	// CRDs are files, folders and kustomizations of which only the CRDs and webhook configurations are read.
	CRDs []string
	// CRDsFrom names providers' releases, such as "infrastructure-docker:v1.14.2". Their CRDs
	// are fetched with the clusterctl on PATH, and kept in the user's cache folder.
	CRDsFrom []string
	// HelmValues are files of values, and HelmSet has values as KEY=VALUE. The helm on PATH renders each chart in Files with them.
	HelmValues, HelmSet []string
	// Objects are read in addition to the files. They are copied, and ${VAR} in them
	// stays as it is. A typed object of a provider's kind must have its apiVersion and kind set.
	Objects []client.Object

	// Env has the values for ${VAR}. The process's environment is never read.
	Env map[string]string
	// EnvFiles have further values. Env wins over them, and a later file over an earlier one.
	// Each is a file of KEY=VALUE lines, a clusterctl.yaml or an e2e configuration file.
	EnvFiles []string
	// NoSubstitute takes every ${VAR} and $$ in the files as it is written, as Helm and kubectl do.
	NoSubstitute bool
	// Namespace is the namespace of objects that name none. It is also the value of ${NAMESPACE},
	// unless Env has one. If it is empty, a Cluster without a namespace is in "default", and
	// a class without one is in the namespace where its Cluster looks for it.
	Namespace string
	// AllowMissingCRDs puts a schemaless CRD in place of each missing one, with a warning.
	AllowMissingCRDs bool
	// CAPIVersion is the Cluster API of the management cluster, such as "v1.12". What that minor
	// would refuse or drop is then rejected. If it is empty, the release that classcheck links is meant.
	CAPIVersion string
	// Extensions are the Runtime Extensions that may be called. A class that needs any other cannot be judged.
	Extensions []Extension
	// SkipExternalPatches leaves out the patches that need any other, with a warning, so that the rest of the class is judged.
	SkipExternalPatches bool
	// Managers are started for their providers' webhooks, once for each [Env].
	Managers []Manager

	// AllObjects also sends the objects that belong to no class or Cluster, and serves all CRDs of the input. Those objects have
	// the role other/KIND/NAME. The input then needs no Cluster, so a provider can test its webhooks on objects of their own.
	// An object that has no CRD is not sent, unless it is a Secret or a ConfigMap. AllObjects does not work on [Existing].
	AllObjects bool

	// Strict refuses an unknown field in a class, a template or a Cluster, as kubectl does.
	// Otherwise the field is dropped, with a warning.
	Strict bool
	// FeatureGates sets some of the management cluster's gates. The others keep classcheck's values, which let a class use
	// all that the API has. Cluster API keeps its gates for the whole process, so a case that needs others than the first fails.
	FeatureGates map[string]bool
}

// An Input holds the classes, templates, Clusters and CRDs that [Load] has read.
// It never changes, so any number of cases can use it at once.
type Input struct{ loaded *input.Input }

// Load reads the sources. If they are at fault, the error is a [*RejectedError].
func Load(sources Sources) (*Input, error) {
	internal, err := sources.toInternal()
	if err != nil {
		return nil, err
	}

	loaded, err := input.Load(internal)
	if err != nil {
		return nil, publicError(loaded.Secrets, err, loaded.Notices)
	}
	loaded.Notices = append(loaded.Notices, notAppliedWarnings(loaded, sources.AllObjects)...)
	return &Input{loaded: loaded}, nil
}

// check returns an error for an input that does not come from Load. what names the argument that it was given as.
func (in *Input) check(what string) error {
	if in == nil || in.loaded == nil {
		return errors.New(what + " is nil or empty; get one from Load")
	}
	return nil
}

// notAppliedWarnings returns a warning for each object of the input that goes to no server.
// It leaves out Secrets, which are mostly there so that their values are hidden.
func notAppliedWarnings(loaded *input.Input, sendsAll bool) []model.Notice {
	cause := "no class or Cluster uses it; Sources.AllObjects sends it too"
	if sendsAll {
		cause = "the input has no CRD for its kind"
	}

	var warnings []model.Notice
	for _, object := range loaded.Unapplied {
		if object.GetAPIVersion() != "v1" || object.GetKind() != "Secret" {
			warnings = append(warnings, model.Notice{Kind: model.Warning, Problem: object.Problem("", nil, "not applied: "+cause)})
		}
	}
	return warnings
}

// toInternal checks the objects and the extensions, and converts the sources.
func (s Sources) toInternal() (input.Sources, error) {
	internal := input.Sources{
		Files:               s.Files,
		CRDs:                s.CRDs,
		CRDsFrom:            s.CRDsFrom,
		HelmValues:          s.HelmValues,
		HelmSet:             s.HelmSet,
		Env:                 s.Env,
		EnvFiles:            s.EnvFiles,
		NoSubstitute:        s.NoSubstitute,
		Namespace:           s.Namespace,
		AllowMissingCRDs:    s.AllowMissingCRDs,
		SkipExternalPatches: s.SkipExternalPatches,
		AllObjects:          s.AllObjects,
		Strict:              s.Strict,
		FeatureGates:        maps.Clone(s.FeatureGates),
		CAPIVersion:         s.CAPIVersion,
	}

	for i, object := range s.Objects {
		converted, err := toUnstructured(object)
		if err != nil {
			return input.Sources{}, fmt.Errorf("reading Sources.Objects[%d]: %w", i, err)
		}
		internal.Objects = append(internal.Objects, converted)
	}

	for _, manager := range s.Managers {
		internal.Providers = append(internal.Providers, input.ProviderSource{Path: manager.Path, Command: slices.Clone(manager.Command)})
	}

	for _, extension := range s.Extensions {
		converted, err := extension.toInternal()
		if err != nil {
			return input.Sources{}, err
		}
		internal.Extensions = append(internal.Extensions, converted)
	}
	return internal, nil
}

// toUnstructured returns a copy of an object that has its apiVersion and kind set.
func toUnstructured(object client.Object) (*unstructured.Unstructured, error) {
	if value := reflect.ValueOf(object); object == nil || (value.Kind() == reflect.Pointer && value.IsNil()) {
		return nil, errors.New("it is nil")
	}
	kind, err := kindOf(object)
	if err != nil {
		return nil, err
	}

	// The copy goes through JSON, because an unstructured object that was written by hand may hold any Go type.
	plain, err := model.Plain(object)
	if err != nil {
		return nil, err
	}

	content, _ := plain.(map[string]any)
	converted := &unstructured.Unstructured{Object: content}
	converted.SetGroupVersionKind(kind)
	return converted, nil
}

// kindOf returns an object's apiVersion and kind. Typed objects often leave them empty. Then they
// come from the Go type, which has to be one of Kubernetes' or Cluster API's that classcheck knows.
func kindOf(object client.Object) (schema.GroupVersionKind, error) {
	kind := object.GetObjectKind().GroupVersionKind()
	if kind.Kind != "" && kind.Version != "" {
		return kind, nil
	}

	kind, err := apiutil.GVKForObject(object, driver.Scheme())
	if err != nil {
		return schema.GroupVersionKind{}, fmt.Errorf("%T has no apiVersion and kind: %w", object, err)
	}
	return kind, nil
}
