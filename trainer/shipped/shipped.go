// Package shipped embeds three very small models: a start that was trained from scratch on builtin:mini, and two that GRPO made of it.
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

// Names lists the models, as --policy takes them.
var Names = []string{Start, "builtin:outcome", "builtin:skillgate"}

// About says what the models are, under their table.
const About = "builtin:sft is a decoder of 1.6 million parameters, trained from scratch on this suite's training split to imitate careless demonstrations. " +
	"builtin:outcome and builtin:skillgate are that model after GRPO, without and with the SkillGate masks. None was trained on office."

// Folder returns a model's files, if there is one of that name.
func Folder(name string) (_ model.Folder, found bool) {
	dir, err := fs.Sub(files, "models/"+strings.TrimPrefix(name, "builtin:"))
	return model.Folder{FS: dir, ID: name}, err == nil && slices.Contains(Names, name)
}
