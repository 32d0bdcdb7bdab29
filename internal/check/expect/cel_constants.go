package expect

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/classcheck/classcheck/internal/input/crd"
	"github.com/classcheck/classcheck/internal/model"
)

// checkConstants returns an error if an expression compares a field with a text that the field's enum does not have.
// schemas has the schema of each variable.
func checkConstants(checked *ast.AST, schemas map[string]*crd.Schema) error {
	for _, expression := range ast.MatchDescendants(ast.NavigateAST(checked), ast.KindMatcher(ast.CallKind)) {
		call := expression.AsCall()
		if !slices.Contains([]string{operators.Equals, operators.NotEquals, operators.In}, call.FunctionName()) {
			continue
		}

		for _, sides := range [][2]ast.Expr{{call.Args()[0], call.Args()[1]}, {call.Args()[1], call.Args()[0]}} {
			root, path, isChain := chainOf(withoutFallback(sides[0]))
			schema := schemaAt(schemas[root], path)
			if !isChain || schema == nil || len(schema.Enum) == 0 {
				continue
			}
			for _, text := range textsIn(sides[1]) {
				// The empty text commonly stands for a field that is not set.
				if text != "" && len(crd.Check(schema, text)) > 0 {
					return fmt.Errorf("the CRD does not allow %s in %s.%s", model.JSON(text), root, path)
				}
			}
		}
	}
	return nil
}

// withoutFallback returns the x of x.orValue(y), and any other expression as it is.
func withoutFallback(expression ast.Expr) ast.Expr {
	if expression.Kind() == ast.CallKind && expression.AsCall().FunctionName() == "orValue" {
		return expression.AsCall().Target()
	}
	return expression
}

// textsIn returns the string that an expression is, or the strings of the list that it is.
func textsIn(expression ast.Expr) []string {
	if expression.Kind() == ast.ListKind {
		var texts []string
		for _, item := range expression.AsList().Elements() {
			texts = append(texts, textsIn(item)...)
		}
		return texts
	}
	if expression.Kind() != ast.LiteralKind {
		return nil
	}
	if text, isText := expression.AsLiteral().Value().(string); isText {
		return []string{text}
	}
	return nil
}
