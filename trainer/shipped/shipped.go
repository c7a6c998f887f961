// Package shipped embeds very small models: a start that was trained from scratch on builtin:mini, and others that were made of it.
package shipped

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"skillslate/trainer/model"
)

//go:embed models
var files embed.FS

// Start is the model that the others were trained from.
const Start = "builtin:sft"

// Follower is that start, taught to follow a skill in its prompt. It is where SKILL0 starts, and knows builtin:mini-recurring alone.
const Follower = "builtin:follower"

// Names lists the models of builtin:mini, as --policy takes them.
var Names = []string{Start, "builtin:outcome", "builtin:skillgate"}

// About says what the models are, under their table.
const About = "builtin:sft is a decoder of 1.6 million parameters, trained from scratch on this suite's training split to imitate careless demonstrations. " +
	"builtin:outcome and builtin:skillgate are that model after GRPO, without and with the SkillGate masks. None was trained on office."

// Folder returns a model's files, if there is one of that name.
func Folder(name string) (_ model.Folder, found bool) {
	dir, err := fs.Sub(files, "models/"+strings.TrimPrefix(name, "builtin:"))
	return model.Folder{FS: dir, ID: name}, err == nil && (slices.Contains(Names, name) || name == Follower)
}
