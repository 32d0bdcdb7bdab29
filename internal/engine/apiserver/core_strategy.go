package apiserver

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"
)

// coreStrategy is the strategy for creating, updating and deleting objects of a core kind. Their validation lives in
// kube-apiserver, which cannot be imported. So it only moves a Secret's stringData into its data, and checks the keys.
type coreStrategy struct {
	runtime.ObjectTyper
	names.NameGenerator
	namespaced bool
}

func (s coreStrategy) NamespaceScoped() bool                                   { return s.namespaced }
func (coreStrategy) AllowCreateOnUpdate() bool                                 { return false }
func (coreStrategy) AllowUnconditionalUpdate() bool                            { return true }
func (coreStrategy) Canonicalize(runtime.Object)                               {}
func (coreStrategy) WarningsOnCreate(context.Context, runtime.Object) []string { return nil }

func (coreStrategy) WarningsOnUpdate(context.Context, runtime.Object, runtime.Object) []string {
	return nil
}

func (coreStrategy) PrepareForCreate(_ context.Context, object runtime.Object) {
	secret, isSecret := object.(*corev1.Secret)
	if !isSecret {
		return
	}
	for key, text := range secret.StringData {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[key] = []byte(text)
	}
	secret.StringData = nil
}

func (s coreStrategy) PrepareForUpdate(ctx context.Context, object, _ runtime.Object) {
	s.PrepareForCreate(ctx, object)
}

func (coreStrategy) Validate(_ context.Context, object runtime.Object) field.ErrorList {
	switch typed := object.(type) {
	case *corev1.Secret:
		return checkKeys("data", typed.Data)
	case *corev1.ConfigMap:
		return append(checkKeys("data", typed.Data), checkKeys("binaryData", typed.BinaryData)...)
	default:
		return nil
	}
}

func (s coreStrategy) ValidateUpdate(ctx context.Context, object, _ runtime.Object) field.ErrorList {
	return s.Validate(ctx, object)
}

// checkKeys returns an error for each key in a field of a Secret or a ConfigMap that Kubernetes refuses.
func checkKeys[Value any](name string, data map[string]Value) field.ErrorList {
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(data)) {
		for _, message := range validation.IsConfigMapKey(key) {
			errs = append(errs, field.Invalid(field.NewPath(name).Key(key), key, message))
		}
	}
	return errs
}
