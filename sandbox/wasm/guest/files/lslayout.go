package files

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/screen"
)

// gutter is the room between two names on a line.
const gutter = 2

// show prints files with details that are padded wide enough for others too, as GNU ls does for its operands.
func (l *lister) show(files, others []listed) {
	var rows [][]string
	var widths []int
	for _, file := range slices.Concat(files, others) {
		row := l.details(file)
		if widths == nil {
			widths = make([]int, len(row))
		}
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
		rows = append(rows, row)
	}
	items := make([]string, len(files))
	for i, file := range files {
		for j, cell := range rows[i] {
			items[i] += strings.Repeat(" ", widths[j]-len(cell)) + cell + " "
		}
		if l.long {
			items[i] += l.stamp(file.ModTime) + " "
		}
		items[i] += l.label(file)
	}
	switch layout := l.opts.Last("1", "C", "x", "commas"); {
	case l.long || layout == "" || layout == "1" || len(items) == 0:
		for _, item := range items {
			l.Stdout.Print(item, "\n")
		}
	case layout == "commas":
		l.showWithCommas(items)
	default:
		l.showGrid(items, layout == "x")
	}
}

func (l *lister) showWithCommas(items []string) {
	l.Stdout.Print(items[0])
	column := screen.Width(items[0])
	for _, item := range items[1:] {
		separator := ", "
		if column += gutter + screen.Width(item); column >= l.width {
			separator, column = ",\n", screen.Width(item)
		}
		l.Stdout.Print(separator, item)
	}
	l.Stdout.Byte('\n')
}

// showGrid uses as many columns as fit, filled downwards or across.
func (l *lister) showGrid(items []string, across bool) {
	for columns := max(1, min(len(items), l.width/(1+gutter))); ; columns-- {
		grid, widths := arrange(items, columns, across)
		total := -gutter
		for _, width := range widths {
			total += width + gutter
		}
		if total >= l.width && columns > 1 {
			continue
		}
		for _, row := range grid {
			start := 0
			for i, item := range row[:len(row)-1] {
				end := start + widths[i] + gutter
				l.Stdout.Print(item, padding(start+screen.Width(item), end))
				start = end
			}
			l.Stdout.Print(row[len(row)-1], "\n")
		}
		return
	}
}

func arrange(items []string, columns int, across bool) (grid [][]string, widths []int) {
	grid, widths = make([][]string, (len(items)+columns-1)/columns), make([]int, columns)
	for i, item := range items {
		row, column := i%len(grid), i/len(grid)
		if across {
			row, column = i/columns, i%columns
		}
		grid[row], widths[column] = append(grid[row], item), max(widths[column], screen.Width(item))
	}
	return grid, widths
}

// padding leads from one column of the screen to another, with tabs where they save something.
func padding(from, to int) (blanks string) {
	for from < to {
		if to/screen.TabSize > (from+1)/screen.TabSize {
			blanks, from = blanks+"\t", screen.NextTab(from)
		} else {
			blanks, from = blanks+" ", from+1
		}
	}
	return blanks
}

func (l *lister) details(file listed) (row []string) {
	if l.opts.Has("i") {
		row = append(row, itoa(file.Inode))
	}
	if l.opts.Has("s") {
		row = append(row, l.blocks(attr.Usage(file.Info)))
	}
	if !l.long {
		return row
	}
	row = append(row, attr.Symbolic(file.Mode), itoa(file.Links))
	owner := attr.Owner
	if l.opts.Has("n") {
		owner = "0"
	}
	if !l.opts.Has("g") {
		row = append(row, owner)
	}
	if !l.opts.Has("o", "G") {
		row = append(row, owner)
	}
	return append(row, l.size(file.Size))
}

func (l *lister) quote(name string) string {
	if l.opts.Has("Q") {
		return fmt.Sprintf("%q", name)
	}
	return name
}

func (l *lister) label(file listed) string {
	label, info := l.quote(file.Name), file.Info
	if l.long && file.IsLink() {
		label += arrow(l.Proc, file.path, info, "")
		if info = (posix.Info{}); l.opts.Has("F") {
			info, _ = l.Stat(file.path) // a dangling link gets no mark
		}
	}
	if l.opts.Has("F") || l.opts.Has("p") && info.IsDir() {
		label += typeMark(info)
	}
	return label
}

// typeMark is what option -F puts after a name.
func typeMark(info posix.Info) string {
	switch {
	case info.IsDir():
		return "/"
	case info.IsLink():
		return "@"
	case info.Mode&0o111 != 0:
		return "*"
	}
	return ""
}
