package shell

import (
	"slices"
	"strings"
)

// glob returns in order the files that match a pattern.
func (sh *shell) glob(shape string) []string {
	names := sh.appendMatches(nil, "", shape)
	slices.Sort(names)
	return slices.Compact(names)
}

// appendMatches looks for shape below dir, which is empty or ends in a slash.
func (sh *shell) appendMatches(names []string, dir, shape string) []string {
	first, rest, deeper := strings.Cut(shape, "/")
	switch {
	case first == "**" && sh.has(globStar):
		return sh.appendTree(sh.appendExisting(names, dir, !deeper), dir, rest, deeper)
	case sh.isPattern(first):
		for _, name := range sh.matchingEntries(dir, first) {
			if deeper {
				names = sh.appendMatches(names, dir+name+"/", rest)
			} else {
				names = append(names, dir+name)
			}
		}
		return names
	case deeper:
		return sh.appendMatches(names, dir+withoutBackslashes.Replace(first)+"/", rest)
	}
	return sh.appendExisting(names, dir+withoutBackslashes.Replace(first), true)
}

func (sh *shell) appendExisting(names []string, name string, wanted bool) []string {
	if !wanted || name == "" {
		return names
	}
	probe := name
	if strings.HasSuffix(name, "/") {
		probe += "."
	}
	if _, err := sh.proc.Lstat(probe); err != nil {
		return names
	}
	return append(names, name)
}

// appendTree matches ** at dir, and then rest if the pattern goes deeper. It follows no links.
func (sh *shell) appendTree(names []string, dir, rest string, deeper bool) []string {
	if deeper {
		names = sh.appendMatches(names, dir, rest)
	}
	for _, name := range sh.matchingEntries(dir, "*") {
		if !deeper {
			names = append(names, dir+name)
		}
		if info, err := sh.proc.Lstat(dir + name); err == nil && info.IsDir() {
			names = sh.appendTree(names, dir+name+"/", rest, deeper)
		}
	}
	return names
}

func (sh *shell) matchingEntries(dir, shape string) (names []string) {
	sh.proc.Checkpoint()
	fold := func(text string) string { return text }
	if sh.has(noCaseGlob) {
		fold = strings.ToLower
	}
	match := sh.matcher(fold(shape), sh.has(extGlob))
	showsHidden := sh.has(dotGlob) || strings.HasPrefix(strings.TrimPrefix(shape, `\`), ".")
	entries, _ := sh.proc.ReadDir(dir + ".") // what cannot be read has no matches
	for _, entry := range entries {
		if (showsHidden || entry.Name[0] != '.') && match(fold(entry.Name)) {
			names = append(names, entry.Name)
		}
	}
	return names
}
