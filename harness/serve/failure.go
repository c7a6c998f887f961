package serve

import (
	"fmt"
	"net/http"
)

// A failure is an error in the API's shape, and a handler that answers with it.
type failure struct {
	status               int
	code, param, message string
}

func failf(status int, code, format string, args ...any) *failure {
	return &failure{status: status, code: code, message: fmt.Sprintf(format, args...)}
}

func (f *failure) about(param string) *failure {
	f.param = param
	return f
}

func invalidf(param, format string, args ...any) *failure {
	return failf(http.StatusBadRequest, "invalid_value", "%s: %s", param, fmt.Sprintf(format, args...)).about(param)
}

func unsupported(param, advice string) *failure {
	return failf(http.StatusBadRequest, "unsupported_parameter", "%s is not supported: %s", param, advice).about(param)
}

func (f *failure) body() any {
	kind := "invalid_request_error"
	if f.status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return map[string]any{"error": map[string]any{"message": f.message, "type": kind, "param": orNull(f.param), "code": orNull(f.code)}}
}

func (f *failure) ServeHTTP(w http.ResponseWriter, _ *http.Request) { writeJSON(w, f.status, f.body()) }

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
