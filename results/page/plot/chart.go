package plot

import (
	"fmt"
	"strings"
)

// A Point is a value, with its interval if it has one.
type Point struct {
	X, Y     float64
	Interval *[2]float64
}

func (p Point) extent() []float64 {
	if p.Interval == nil {
		return []float64{p.Y}
	}
	return []float64{p.Y, p.Interval[0], p.Interval[1]}
}

func (p Point) String() string {
	if p.Interval == nil {
		return strings.TrimSuffix(fmt.Sprintf("%#.3g", p.Y), ".")
	}
	return fmt.Sprintf("%.1f (%.1f to %.1f)", p.Y, p.Interval[0], p.Interval[1])
}

// A Series is points that are joined in their order.
type Series struct {
	Key
	Points []Point
}

// A Chart has series over two axes.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// mostDots is the length of series above which dots would hide its line.
const mostDots = 40

// SVG draws the chart. It is empty if there are no points.
func (c Chart) SVG() string {
	const left, right, top, bottom = 58.0, width - 20, 42.0, 232.0
	var xs, ys []float64
	for _, series := range c.Series {
		for _, p := range series.Points {
			xs, ys = append(xs, p.X), append(ys, p.extent()...)
		}
	}
	if xs == nil {
		return ""
	}
	svg, x, y := begin(c.Title), c.X.scale(xs, left, right), c.Y.scale(ys, bottom, top)
	for _, t := range y.ticks {
		svg.rule(left, y.at(t.value), right, y.at(t.value), gridOpacity(t))
		svg.faint(left-6, y.at(t.value)+4, "end", t.text)
	}
	svg.faint(0, 0, "middle", c.Y.Label).set("transform", fmt.Sprintf("translate(%.0f %.0f) rotate(-90)", margin+6, (top+bottom)/2))
	end := svg.footer(x, bottom, c.X.Label)
	var legend []Key
	for _, series := range c.Series {
		if len(series.Points) > 0 {
			series.draw(svg, x, y)
			legend = append(legend, series.Key)
		}
	}
	return svg.finish(end, legend)
}

func gridOpacity(t tick) string {
	if t.value == 0 {
		return ".45"
	}
	return ".12"
}

// footer marks a horizontal axis at y, and returns where it ends.
func (n *node) footer(x scale, y float64, label string) float64 {
	for _, t := range x.ticks {
		n.rule(x.at(t.value), y, x.at(t.value), y+4, ".45")
		n.faint(x.at(t.value), y+17, "middle", t.text)
	}
	n.faint((x.from+x.to)/2, y+34, "middle", label)
	return y + 40
}

func (s Series) draw(svg *node, x, y scale) {
	var path strings.Builder
	for _, p := range s.Points {
		fmt.Fprintf(&path, "%.1f,%.1f ", x.at(p.X), y.at(p.Y))
	}
	svg.add("polyline", "points", path.String(), "fill", "none", "stroke", s.Colour, "stroke-width", 1.6, "stroke-linejoin", "round").tip(s.Name)
	if len(s.Points) > mostDots {
		return
	}
	radius := 2.8
	if len(s.Points) == 1 {
		radius = 4.5
	}
	for _, p := range s.Points {
		if p.Interval != nil {
			svg.line(x.at(p.X), y.at(p.Interval[0]), x.at(p.X), y.at(p.Interval[1]), s.Colour).set("stroke-width", 1.6)
		}
		svg.add("circle", "cx", x.at(p.X), "cy", y.at(p.Y), "r", radius, "fill", s.Colour).tip(s.Name + ": " + p.String())
	}
}
