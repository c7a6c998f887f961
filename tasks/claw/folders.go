package claw

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
)

// Limits of one folder.
const (
	maxFolderBytes = 128 << 20
	maxFolderFiles = 10_000
)

// A folder is one of the repository's, read once for all the tasks that use it.
type folder struct {
	name   string
	files  sandbox.Tree // by their paths in the repository
	digest string
}

// inputsAreAnswers are the public tasks whose checks compare with files that the agent was given. The format cannot say so.
var inputsAreAnswers = []string{"T100_reverse_decoder", "T102_xss_filter"}

func (r *Repository) folder(name string) (*folder, error) {
	if f := r.folders[name]; f != nil {
		return f, nil
	}
	root, err := os.OpenRoot(r.dir) // so that no link brings another file of the host into a container
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, err := readTree(root.FS(), name)
	if err != nil {
		return nil, err
	}
	r.folders[name] = &folder{name, files, files.Digest()}
	return r.folders[name], nil
}

// readTree leaves out hidden folders and Python's caches, which come and go.
func readTree(root fs.FS, dir string) (sandbox.Tree, error) {
	files, size := sandbox.Tree{}, int64(0)
	return files, fs.WalkDir(root, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return missing(name + "/ of the Claw-Eval repository")
		case err != nil:
			return err
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__"):
			return fs.SkipDir
		}
		info, err := fs.Stat(root, name)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		if size += info.Size(); size > maxFolderBytes || len(files) == maxFolderFiles {
			return fmt.Errorf("%s is over the limit of %d MiB in %d files", dir, maxFolderBytes>>20, maxFolderFiles)
		}
		data, err := fs.ReadFile(root, name)
		files[name] = sandbox.File{Data: string(data)}
		return err
	})
}

// gather reads all that a task uses. Its error may be [missing].
func (r *Repository) gather(d *driver) (err error) {
	m := d.manifest
	if err = r.include(d, d.home()); err == nil && len(m.Services) > 0 {
		err = r.include(d, servicesFolder)
	}
	if err == nil && d.python {
		err = r.include(d, packageFolder)
	}
	if err == nil {
		err = r.includeNamed(d, record.JSON([]any{m.Services, m.Files, m.GraderFiles})+d.serviceSources())
	}
	if err == nil {
		d.files, err = d.pick(m.Files)
	}
	if err != nil || !d.python {
		return err
	}
	if d.source(path.Join(d.home(), graderName)) == "" {
		return missing(graderName)
	}
	if err := r.includeGraders(d, d.id); err != nil {
		return err
	}
	names := m.GraderFiles
	if slices.Contains(inputsAreAnswers, d.id) {
		names = slices.Concat(names, m.Files)
	}
	d.graderFiles, err = d.pick(names)
	return err
}

func (r *Repository) include(d *driver, name string) error {
	f, err := r.folder(name)
	if err == nil && !slices.Contains(d.folders, f) {
		d.folders = append(d.folders, f)
	}
	return err
}

var word = regexp.MustCompile(`[\pL\pN_-]+`)

// named returns the tasks whose names are in a text. Services default to another task's fixtures, and graders inherit from another's.
func (r *Repository) named(text string) []string {
	return slices.DeleteFunc(word.FindAllString(text, -1), func(name string) bool { return !r.has(name) })
}

func (r *Repository) includeNamed(d *driver, text string) error {
	for _, id := range r.named(text) {
		if err := r.include(d, path.Join(tasksFolder, id)); err != nil {
			return err
		}
	}
	return nil
}

// includeGraders adds a task's grader, and in turn those that it names.
func (r *Repository) includeGraders(d *driver, id string) error {
	name := path.Join(tasksFolder, id, graderName)
	if slices.Contains(d.graders, name) {
		return nil
	}
	d.graders = append(d.graders, name)
	if err := r.include(d, path.Dir(name)); err != nil {
		return err
	}
	for _, peer := range r.named(d.source(name)) {
		if err := r.includeGraders(d, peer); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) home() string { return path.Join(tasksFolder, d.id) }

// source returns the text of a file in the task's folders, or nothing.
func (d *driver) source(name string) string {
	for _, f := range d.folders {
		if file, found := f.files[name]; found {
			return file.Data
		}
	}
	return ""
}

func (d *driver) serviceSources() string {
	var sources []string
	for _, s := range d.manifest.Services {
		for argument := range strings.FieldsSeq(s.Command) {
			sources = append(sources, d.source(path.Clean(argument)))
		}
	}
	return strings.Join(sources, "\n")
}

// pick returns files and folders as the workspace has them. A name is from the task's folder, or else from the repository's.
func (d *driver) pick(names []string) (sandbox.Tree, error) {
	all, picked := d.tree(), sandbox.Tree{}
	for _, name := range names {
		name = path.Clean(name)
		if !copyUnder(picked, name, all, path.Join(d.home(), name)) && !copyUnder(picked, name, all, name) {
			return nil, missing(name)
		}
	}
	return picked, nil
}

func copyUnder(to sandbox.Tree, target string, from sandbox.Tree, source string) (found bool) {
	if file, isFile := from[source]; isFile {
		to[target] = file
		return true
	}
	for name, file := range from {
		if inner, under := strings.CutPrefix(name, source+"/"); under {
			to[path.Join(target, inner)], found = file, true
		}
	}
	return found
}

// A missing file is an obstacle to one task, and no fault of the whole suite.
type missing string

func (m missing) Error() string { return string(m) + " is missing" }
