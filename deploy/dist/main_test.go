package main

import (
	"path"
	"regexp"
	"slices"
	"testing"
)

func TestTheManualHasAllThatItLinksTo(t *testing.T) {
	t.Chdir("../..")
	files, err := manual()
	if err != nil || len(files) < 10 {
		t.Fatal(len(files), err)
	}
	link := regexp.MustCompile(`\]\(([\w./-]+)[#)]`)
	for _, page := range files {
		for _, found := range link.FindAllSubmatch(page.data, -1) {
			target := path.Join(path.Dir(page.name), string(found[1]))
			if path.Ext(page.name) == ".md" && !slices.ContainsFunc(files, func(f file) bool { return f.name == target }) {
				t.Errorf("%s links to %s, which an archive lacks", page.name, target)
			}
		}
	}
}
