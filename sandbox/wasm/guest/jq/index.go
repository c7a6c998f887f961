package jq

import (
	"fmt"

	"github.com/itchyny/gojq"
)

// mayBeNumber reports whether an index can pick an element, which gojq also does from a string.
func mayBeNumber(index *gojq.Index) bool {
	if index == nil || index.IsSlice || index.Start == nil {
		return false
	}
	key := index.Start.Term
	return key == nil || key.Type != gojq.TermTypeString || len(key.SuffixList) > 0
}

// rejectString passes on what is about to be indexed by args[0], unless it is a string.
func rejectString(v any, args []any) any {
	if _, isString := v.(string); isString && !isObject(args[0]) { // an object stands for a slice
		return fmt.Errorf("Cannot index string with %s", gojq.TypeOf(args[0])) //nolint:staticcheck // jq's words
	}
	return v
}
