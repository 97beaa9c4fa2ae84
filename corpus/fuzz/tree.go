package fuzz

import (
	"fmt"
	"reflect"

	"github.com/ptxtool/ptxtool/ast"
)

// treeDifference returns the path to the first place where two syntax trees
// differ in more than positions and the spelling of numbers, or "". go-cmp would
// take longer than all the other checks of a program together.
func treeDifference(a, b []ast.Stmt) string {
	return difference(reflect.ValueOf(a), reflect.ValueOf(b))
}

func difference(a, b reflect.Value) string {
	if a.IsValid() != b.IsValid() || a.IsValid() && a.Type() != b.Type() {
		return ", which is another kind of node"
	}
	switch a.Kind() {
	case reflect.Invalid:
	case reflect.Interface, reflect.Pointer:
		return difference(a.Elem(), b.Elem())
	case reflect.Slice:
		if a.Len() != b.Len() {
			return fmt.Sprintf(" from %d items to %d", a.Len(), b.Len())
		}
		for i := range a.Len() {
			if path := difference(a.Index(i), b.Index(i)); path != "" {
				return fmt.Sprintf("[%d]%s", i, path)
			}
		}
	case reflect.Struct:
		isNumber := a.Type() == reflect.TypeFor[ast.Int]() || a.Type() == reflect.TypeFor[ast.Float]()
		for i := 0; i < a.NumField() && a.Type() != reflect.TypeFor[ast.Span](); i++ {
			if isNumber && a.Field(i).Kind() == reflect.String {
				continue
			}
			if path := difference(a.Field(i), b.Field(i)); path != "" {
				return "." + a.Type().Field(i).Name + path
			}
		}
	default:
		if !a.Equal(b) {
			return fmt.Sprintf(" from %v to %v", a, b)
		}
	}
	return ""
}
