package crd

import (
	"context"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// RuleCounter compiles the CEL rules of a schema. The function that it returns
// counts the rules that a value breaks once it has its defaults, as a server would.
func RuleCounter(schema *Schema) (func(context.Context, any) int, error) {
	internal, err := toInternal(schema)
	if err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(internal)
	if err != nil {
		return nil, err
	}

	validator := cel.NewValidator(structural, false, celconfig.PerCallLimit)
	return func(ctx context.Context, value any) int {
		defaulted := runtime.DeepCopyJSONValue(value)
		defaulting.Default(defaulted, structural)
		broken, _ := validator.Validate(ctx, nil, structural, defaulted, nil, celconfig.RuntimeCELCostBudget)
		return len(broken)
	}, nil
}
