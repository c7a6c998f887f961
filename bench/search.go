//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"skillslate/tasks/builtin/library"
)

// skillSearch times whole processes, loading included, in turns and with the files in the page cache.
func skillSearch(scratch string) []row {
	dir, count := filepath.Join(scratch, "library"), 20_000
	if *small {
		count = 200
	}
	wanted, query := writeLibrary(dir, count)
	ours, peer := inTurns([]string{"skills", "search", dir, query, "--format", "csv"}, []string{"bench/testdata/bm25.py", dir, query}, func(ours, peers string) {
		if !strings.Contains(ours, wanted) || !strings.Contains(peers, wanted) {
			log.Fatalf("%s is not among the best:\n%s\n%s", wanted, ours, peers)
		}
	})
	return []row{against(fmt.Sprintf("search of %d skills, s; rank_bm25", count), ours, peer, 10)}
}

// writeLibrary makes skills of the mean size of 1,302 from the community, and returns one's name and a query for it.
func writeLibrary(dir string, count int) (name, query string) {
	const descriptionBytes, bodyBytes = 258, 7340
	const format = "---\nname: %s\ndescription: %q\nlicense: MIT\nmetadata:\n  version: 1.0.0\n  tags: [%s]\n---\n%s"
	pool := library.Generate(0, false).Skills
	for i := range count {
		s := pool[i%len(pool)]
		name, query = fmt.Sprintf("%s-%d", s.ID, i), fmt.Sprintf("help me with %s number %d", s.ID, i)
		description := s.Description
		for next := i / len(pool); len(description) < descriptionBytes; next++ {
			description += " " + pool[(i+next+1)%len(pool)].Description
		}
		body := strings.Repeat(s.Body, 1+bodyBytes/len(s.Body))[:bodyBytes]
		text := fmt.Sprintf(format, name, description[:descriptionBytes], strings.ReplaceAll(s.ID, "-", ", "), body)
		check(os.MkdirAll(filepath.Join(dir, name), 0o755))
		check(os.WriteFile(filepath.Join(dir, name, "SKILL.md"), []byte(text), 0o644))
	}
	return name, query
}
