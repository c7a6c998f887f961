package main

import (
	"io"
	"io/fs"
	"strings"

	"skillslate/results/store"
	"skillslate/trainer/shipped"
)

// respellStart copies builtin:sft into dir, and replaces texts in its JSON files. They are given in pairs of old and new.
func respellStart(dir string, pairs ...string) {
	edit := strings.NewReplacer(pairs...)
	folder, _ := shipped.Folder(shipped.Start)
	check(store.WriteDir(dir, func(create store.Create) error {
		for _, file := range must(fs.ReadDir(folder.FS, ".")) {
			data := string(must(fs.ReadFile(folder.FS, file.Name())))
			if strings.HasSuffix(file.Name(), ".json") {
				data = edit.Replace(data)
			}
			check(create(file.Name(), func(w io.Writer) error {
				_, err := io.WriteString(w, data)
				return err
			}))
		}
		return nil
	}))
}
