package plot

import "fmt"

// A Track is the stretches of time in which something held, each from its first step to its last.
type Track struct {
	Key
	Spans [][2]int
}

// Timeline draws tracks one below another, over so many steps. It is empty if there are none.
func Timeline(title, label string, steps int, tracks []Track) string {
	if len(tracks) == 0 {
		return ""
	}
	svg, x := begin(title), Axis{Whole: true}.scale([]float64{float64(steps)}, bandsLeft, bandsRight)
	for i, track := range tracks {
		svg.label(bandsLeft, bandTop(i)+12, "start", track.Name, bandsRight-bandsLeft)
		svg.rule(bandsLeft, bandTop(i)+23, bandsRight, bandTop(i)+23, ".12")
		for _, span := range track.Spans {
			left, right := x.at(float64(span[0]-1)), x.at(float64(span[1]))
			svg.add("rect", "x", left, "y", bandTop(i)+17, "width", right-left, "height", 12.0, "fill", track.Colour).
				tip(fmt.Sprintf("%s: %d to %d", track.Name, span[0], span[1]))
		}
	}
	return svg.finish(svg.footer(x, bandTop(len(tracks)), label), nil)
}
