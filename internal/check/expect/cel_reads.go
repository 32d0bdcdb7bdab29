package expect

import (
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	celparser "github.com/google/cel-go/parser"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/model/fieldpath"
)

// A read is a chain of fields in an expression, such as self.spec.replicas, with the value that it last had.
type read struct {
	text  string
	value ref.Val
	// root is the variable that it starts from, and path leads on from there as far as that is known without the value.
	root string
	path fieldpath.Path
	// isPresenceTest is set for has(...).
	isPresenceTest bool
}

// reads are those that an evaluation got to, in the order of the expression.
type reads []read

// readsOf returns the longest chains of fields in an expression. In a loop, a value is that of the last round, which is the one that decided.
func readsOf(checked *ast.AST, state interpreter.EvalState) reads {
	var found reads
	var visit func(expression ast.NavigableExpr)
	visit = func(expression ast.NavigableExpr) {
		root, path, isChain := chainOf(expression)
		if !isChain {
			for _, child := range expression.Children() {
				visit(child)
			}
			return
		}

		value, wasReached := state.Value(expression.ID())
		text, err := celparser.Unparse(expression, checked.SourceInfo())
		isRepeat := slices.ContainsFunc(found, func(other read) bool { return other.text == text })
		// A loop keeps its result in a variable of its own, which is none of the user's.
		isInternal := strings.HasPrefix(root, "@") || strings.HasPrefix(root, "__")
		if wasReached && value != nil && err == nil && !isRepeat && !isInternal {
			isPresenceTest := expression.Kind() == ast.SelectKind && expression.AsSelect().IsTestOnly()
			found = append(found, read{text: text, value: value, root: root, path: path, isPresenceTest: isPresenceTest})
		}
	}
	visit(ast.NavigateAST(checked))
	return found
}

// chainOf returns the variable and the path of an expression that only selects fields and items by constants.
func chainOf(expression ast.Expr) (root string, path fieldpath.Path, isChain bool) {
	switch expression.Kind() {
	case ast.IdentKind:
		return expression.AsIdent(), nil, true
	case ast.SelectKind:
		root, path, isChain = chainOf(expression.AsSelect().Operand())
		return root, path.Child(expression.AsSelect().FieldName()), isChain
	case ast.CallKind:
		call := expression.AsCall()
		selectors := []string{operators.Index, operators.OptIndex, operators.OptSelect}
		if !slices.Contains(selectors, call.FunctionName()) || call.Args()[1].Kind() != ast.LiteralKind {
			return "", nil, false
		}

		root, path, isChain = chainOf(call.Args()[0])
		key := call.Args()[1].AsLiteral().Value()
		if index, isIndex := key.(int64); isIndex {
			return root, path.Item(int(index)), isChain
		}
		name, _ := key.(string)
		return root, path.Child(name), isChain
	default:
		return "", nil, false
	}
}

// describe returns the values as the end of a message.
func (r reads) describe() string {
	var parts []string
	for _, each := range r {
		parts = append(parts, each.text+" is "+describeValue(each.value))
	}
	if len(parts) == 0 {
		return ""
	}
	return "; " + strings.Join(parts, ", ")
}

// describeValue returns a value as JSON, or says that there is none.
func describeValue(value ref.Val) string {
	if optional, isOptional := value.(*types.Optional); isOptional {
		value = optional.GetValue()
	}
	native, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	converted, isJSON := native.(*structpb.Value)
	if err != nil || !isJSON {
		return "not set"
	}
	return model.Brief(converted.AsInterface())
}

// pathsInSelf returns the places in self whose values were read.
func (r reads) pathsInSelf() []fieldpath.Path {
	var paths []fieldpath.Path
	for _, each := range r {
		if each.root == selfVariable && !each.isPresenceTest {
			paths = append(paths, each.path)
		}
	}
	return paths
}
