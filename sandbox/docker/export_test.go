//go:build real

package docker

import (
	"time"

	"skillslate/sandbox"
)

// SetPatience changes that of a sandbox which has started.
func SetPatience(started sandbox.Sandbox, patience time.Duration) {
	started.(*box).main.link.patience = patience
}
