package record

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

func digest(text string, bytes int) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:bytes])
}

// Fingerprint is a hash of a run's suite, slates and protocol. Rows compare if their runs have the same one.
// It leaves out who played and how: the policies, the prompt, the seed of sampling, the sandbox and the shard.
func (r *Run) Fingerprint() string {
	s := r.Settings
	parts := []any{r.Suite, r.SuiteSeed, r.Split, r.Protocol, s.AsPublished, s.Reshuffle, s.MaxTurns, s.MaxTokens}
	for _, task := range r.Tasks {
		parts = append(parts, task.Name(), task.Repeats, task.Content, task.Slate)
	}
	return digest(JSON(parts), 6)
}

// FingerprintDifferences tells why two runs have different fingerprints.
func (r *Run) FingerprintDifferences(other *Run) Differences {
	d := r.TaskDifferences(other)
	d.note("max-turns", r.Settings.MaxTurns, other.Settings.MaxTurns)
	d.note("max-tokens", r.Settings.MaxTokens, other.Settings.MaxTokens)
	return d
}

// Digest is a hash of a transcript, the same before it is stored and after.
func Digest(messages []Message) string {
	// A byte that is not UTF-8 is written as this escape, and read back as the character.
	return digest(strings.ReplaceAll(JSON(messages), `\ufffd`, "\ufffd"), 8)
}
