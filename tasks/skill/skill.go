// Package skill loads SKILL.md files and libraries of them, as people really write them.
package skill

import (
	"encoding/json"
	"maps"
	"sync"

	"skillslate/sandbox"
)

// FileName is a skill's main file.
const FileName = "SKILL.md"

// A Skill is a folder with a SKILL.md.
type Skill struct {
	ID          string // what an agent sees: the folder's name, qualified if the library has it twice
	Path        string // of the SKILL.md, if it is on disk
	Name        string // the front matter's, or else the folder's
	Description string
	Text        string   // all of SKILL.md, as UTF-8 with Unix line ends
	Body        string   // what follows the front matter
	Problems    []string // departures from the specification that did not stop it loading
	Manual      bool     // marked disable-model-invocation: only a person may call on it
	Uncut       bool     // a prompt shows all of its description

	// Files returns the whole folder. For a skill on disk it is read once, when first wanted.
	Files func() (sandbox.Tree, error)
	// Digest is the hash of Files, worked out when first wanted, however many slates have the skill.
	Digest func() (string, error)

	alone bool         // its folder has nothing else
	check func() error // reads a folder's other files once, and keeps none of them
}

// New makes a skill in memory. Its other files may be nil.
func New(name, description, body string, others sandbox.Tree) *Skill {
	quoted, _ := json.Marshal(description) // a string always encodes, and JSON is YAML
	s := &Skill{
		ID: name, Name: name, Description: description, Body: body,
		Text: "---\nname: " + name + "\ndescription: " + string(quoted) + "\n---\n\n" + body,
	}
	s.setFiles(func() (sandbox.Tree, error) { return others, nil })
	return s
}

func (s *Skill) setFiles(others func() (sandbox.Tree, error)) {
	s.Files = sync.OnceValues(func() (sandbox.Tree, error) {
		shared, err := others()
		files := make(sandbox.Tree, len(shared)+1)
		maps.Copy(files, shared)
		files[FileName] = sandbox.File{Data: s.Text}
		return files, err
	})
	s.Digest = sync.OnceValues(func() (string, error) {
		files, err := s.Files()
		return files.Digest(), err
	})
}

// Summary is the name and the description, which is what a search goes by.
func (s *Skill) Summary() string { return s.ID + ": " + s.Description }

// Tokens estimates the length of SKILL.md at four bytes a token.
func (s *Skill) Tokens() int { return (len(s.Text) + 3) / 4 }
