// Package plot draws small charts as SVG. They have no style sheet, so that any program shows them alike,
// and their ink is the current colour, so that a page can show them in light and dark.
package plot

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"unicode/utf8"
)

const (
	width     = 440.0
	margin    = 12.0
	fontSize  = 12.0
	charWidth = 6.7 // a generous mean, since no font is at hand to measure
	lineStep  = 18.0
)

// palette is legible on white and on near-black.
var palette = []string{
	"#3b82d6", "#e0832b", "#1fa187", "#d6507c", "#8d6bd8", "#a39420", "#22a7c8", "#b0694b", "#7c8796", "#5aa83c",
	"#e14b3b", "#c65fd0", "#5560d8", "#e8a0b4", "#e3c04a", "#86cfb4",
}

// Colour is that of the nth series.
func Colour(n int) string { return palette[n%len(palette)] }

// A node is an element. The encoder escapes its text, and replaces what XML cannot hold.
type node struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []*node
}

// add appends a child, whose attributes are given as names and values in turn.
func (n *node) add(name string, attrs ...any) *node {
	child := &node{XMLName: xml.Name{Local: name}}
	n.Children = append(n.Children, child.set(attrs...))
	return child
}

func (n *node) set(attrs ...any) *node {
	for i := 0; i < len(attrs); i += 2 {
		value := fmt.Sprint(attrs[i+1])
		if number, ok := attrs[i+1].(float64); ok {
			value = strconv.FormatFloat(number, 'f', 1, 64)
		}
		n.Attrs = append(n.Attrs, xml.Attr{Name: xml.Name{Local: fmt.Sprint(attrs[i])}, Value: value})
	}
	return n
}

func (n *node) tip(text string) { n.add("title").Text = text }

func (n *node) line(x1, y1, x2, y2 float64, colour string) *node {
	return n.add("line", "x1", x1, "y1", y1, "x2", x2, "y2", y2, "stroke", colour)
}

func (n *node) rule(x1, y1, x2, y2 float64, opacity string) {
	n.line(x1, y1, x2, y2, "currentColor").set("stroke-opacity", opacity)
}

// label cuts text that is wider than room in its middle, and keeps the whole as a tooltip.
func (n *node) label(x, y float64, anchor, text string, room float64) *node {
	label := n.add("text", "x", x, "y", y, "text-anchor", anchor)
	label.Text = text
	if runes, fits := []rune(text), int(room/charWidth); len(runes) > fits {
		label.Text = string(runes[:fits/2]) + "…" + string(runes[len(runes)-(fits-1)/2:])
		label.tip(text)
	}
	return label
}

func (n *node) faint(x, y float64, anchor, text string) *node {
	return n.label(x, y, anchor, text, width).set("fill-opacity", ".72", "font-size", fontSize-1)
}

// A Key is an entry of a legend.
type Key struct{ Name, Colour string }

func begin(title string) *node {
	svg := &node{XMLName: xml.Name{Space: "http://www.w3.org/2000/svg", Local: "svg"}}
	svg.set("role", "img", "aria-label", title, "fill", "currentColor", "font-size", fontSize, "font-family", "Helvetica, Arial, sans-serif")
	svg.add("rect", "class", "paper", "width", "100%", "height", "100%", "fill", "#fff")
	svg.label(margin, 22, "start", title, width-5*margin).set("font-weight", "600", "font-size", fontSize+1)
	return svg
}

// finish sets a legend in columns below y, and encodes the chart.
func (n *node) finish(y float64, legend []Key) string {
	const swatch, gap = 14.0, 4.0
	longest := 0
	for _, key := range legend {
		longest = max(longest, utf8.RuneCountInString(key.Name))
	}
	columns := max(int((width-margin)/(swatch+charWidth*float64(longest)+gap)), 1)
	for i, key := range legend {
		x := margin + float64(i%columns)*(width-margin)/float64(columns)
		if i%columns == 0 {
			y += lineStep
		}
		n.add("circle", "cx", x+4, "cy", y-4, "r", 4.5, "fill", key.Colour)
		n.label(x+swatch, y, "start", key.Name, width-2*margin-swatch)
	}
	n.set("width", width, "height", y+margin, "viewBox", fmt.Sprintf("0 0 %.0f %.1f", width, y+margin))
	encoded, _ := xml.Marshal(n) // strings and fixed names always encode
	return string(encoded)
}
