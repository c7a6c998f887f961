package plot

import "fmt"

// A band is a name, with its marks on the line below, where a long name leaves them their room.
const (
	bandsTop, bandHeight = 36.0, 34.0
	bandsLeft            = margin + 6
	bandsRight           = width - margin - 6
)

func bandTop(n int) float64 { return bandsTop + bandHeight*float64(n) }

// An Estimate is a named value. Its X is not used.
type Estimate struct {
	Key
	Point
}

// Forest draws estimates one below another. It is empty if there are none.
func Forest(title, label string, estimates []Estimate) string {
	const figureRoom = 130.0
	var values []float64
	for _, e := range estimates {
		values = append(values, e.extent()...)
	}
	if values == nil {
		return ""
	}
	svg, x, bottom := begin(title), Axis{}.scale(values, bandsLeft, bandsRight), bandTop(len(estimates))
	for i, e := range estimates {
		y := bandTop(i) + 23
		svg.label(bandsLeft, y-11, "start", e.Name, bandsRight-bandsLeft-figureRoom)
		svg.faint(bandsRight, y-11, "end", e.String())
		svg.rule(bandsLeft, y, bandsRight, y, ".12")
		svg.rule(x.at(0), y-6, x.at(0), y+6, ".45")
		if e.Interval != nil {
			svg.line(x.at(e.Interval[0]), y, x.at(e.Interval[1]), y, e.Colour).set("stroke-width", 2.4)
		}
		svg.add("circle", "cx", x.at(e.Y), "cy", y, "r", 4.5, "fill", e.Colour)
	}
	svg.rule(bandsLeft, bottom, bandsRight, bottom, ".45")
	return svg.finish(svg.footer(x, bottom, label), nil)
}

// A Stack is a whole, as a percentage for each of some parts.
type Stack struct {
	Name   string
	Shares []float64
}

// Stacks draws wholes one below another. It is empty if there are none.
func Stacks(title, label string, parts []Key, stacks []Stack) string {
	if len(stacks) == 0 {
		return ""
	}
	svg, x := begin(title), Axis{}.scale([]float64{100}, bandsLeft, bandsRight)
	for i, stack := range stacks {
		svg.label(bandsLeft, bandTop(i)+12, "start", stack.Name, bandsRight-bandsLeft)
		sum := 0.0
		for part, share := range stack.Shares {
			svg.add("rect", "x", x.at(sum), "y", bandTop(i)+17, "width", x.at(sum+share)-x.at(sum), "height", 12.0, "fill", parts[part].Colour).
				tip(fmt.Sprintf("%s: %.1f%%", parts[part].Name, share))
			sum += share
		}
	}
	return svg.finish(svg.footer(x, bandTop(len(stacks)), label), parts)
}
