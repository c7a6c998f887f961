package render

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/draw"
	"pgregory.net/rapid"
)

func TestSizesAndTokens(t *testing.T) {
	for _, c := range []struct {
		style                 Style
		lines                 int
		compression           float64
		width, height, tokens int
	}{
		{Small, 40, 1, 402, 490, 252},
		{Small, 40, 2, 287, 349, 120},
		{Small, 40, 4, 206, 250, 63},
		{Small, 5, 1, 402, 70, 28},
		{Large, 20, 1.5, 467, 254, 153},
		{Small, 1, 4, 206, 38, 7},
		{Small, 0, 3, 38, 38, 9}, // the processor's own rounding enlarges it to 84x84
	} {
		text := strings.Repeat("[Action]: go to desk 1\n\n", c.lines)
		got := c.style.Image(text, c.compression)
		if got.Width != c.width || got.Height != c.height || got.Tokens != c.tokens {
			t.Errorf("%d lines at %v: %dx%d, %d tokens", c.lines, c.compression, got.Width, got.Height, got.Tokens)
		}
		if file, err := png.Decode(bytes.NewReader(got.PNG)); err != nil || !reflect.DeepEqual(file, c.style.Draw(text, c.compression)) {
			t.Errorf("%d lines at %v: the file has another image, or %v", c.lines, c.compression, err)
		}
	}
}

func TestALongHistoryIsShrunk(t *testing.T) {
	size := shrunk(image.Pt(392, 12_000), 1).Add(image.Pt(2*border, 2*border))
	if area := size.X * size.Y; area > maxArea || area < maxArea*99/100 {
		t.Error(size)
	}
}

func TestResizeAgreesWithPackageDraw(t *testing.T) {
	whole := Small.Draw(strings.Repeat("[Observation]: a WHITE mug, █ █ █ [Action]: take it\n", 2), 1)
	for _, size := range []image.Point{{284, 28}, {179, 15}, {402, 40}} {
		got, want := blank(image.Rectangle{Max: size}), blank(image.Rectangle{Max: size})
		resize(got, whole)
		(&draw.Kernel{Support: lobes, At: lanczos}).Scale(want, want.Rect, whole, whole.Rect, draw.Src, nil)
		apart := 0.0
		for i := range got.Pix {
			apart += math.Abs(float64(got.Pix[i])-float64(want.Pix[i])) / float64(len(got.Pix))
		}
		// Ours clips the overshoot between its two passes, as Pillow does.
		if apart > 0.5 || got.RGBAAt(size.X-1, size.Y-1) != (color.RGBA{255, 255, 255, 255}) {
			t.Errorf("%v: %.2f levels apart", size, apart)
		}
	}
}

func TestReward(t *testing.T) {
	for _, c := range []struct {
		task              float64
		succeeded         bool
		compression, want float64
	}{{10, true, 2, 10.006931}, {1, true, 9, 1.016094}, {0, false, 5, 0}, {1, true, 1, 1}, {0.5, false, 2, 0.5}} {
		if got := Reward(c.task, c.succeeded, c.compression); math.Abs(got-c.want) > 5e-7 {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestCompression(t *testing.T) {
	for asked, want := range map[string]float64{
		"2": 2, "\n1.5\n": 1.5, "9": 5, "0.3": 1, "-2": 1, "": 1, "two": 1, "NaN": 1, "inf": 1, "1e999": 1, "4</compression><compression>3": 3,
	} {
		if got := Compression("Next. <compression>" + asked + "</compression>"); got != want {
			t.Errorf("%q: %v", asked, got)
		}
	}
	if got := Compression("<compression>3"); got != 1 {
		t.Errorf("an open tag: %v", got)
	}
}

func FuzzCompression(f *testing.F) {
	f.Add("<compression>2.5</compression>")
	f.Fuzz(func(t *testing.T, reply string) {
		if got := Compression(reply); !(got >= 1 && got <= MaxCompression) {
			t.Fatal(got)
		}
	})
}

func wrapped(s Style, text string) (lines []string) {
	for _, line := range s.layOut(text) {
		var chars []rune
		for _, c := range line {
			chars = append(chars, c.char)
		}
		lines = append(lines, string(chars))
	}
	return lines
}

func TestLayout(t *testing.T) {
	narrow := Small
	narrow.columns = 10
	for text, want := range map[string]string{
		"one two three four":        "one two|three four",
		"a abcdefghijklmnop q":      "a|abcdefghij|klmnop q",
		"a\r\n \n\n  b\n\tc":        "a|  b|    c",
		"é中\x1b":                    `é\u4e2d\x1|b`,
		"                  far out": "far out",
	} {
		if got := strings.Join(wrapped(narrow, text), "|"); got != want {
			t.Errorf("%q: %q", text, got)
		}
	}
	long := wrapped(Small, strings.Repeat("old\n", maxLines+9)+"new")
	if len(long) != maxLines || long[0] != "[11 earlier lines are left out]" || long[maxLines-1] != "new" {
		t.Errorf("%d lines, from %q", len(long), long[0])
	}
}

// A history is drawn again in every turn, and the rasteriser is behind a lock.
func TestACharacterThatTheFontLacksIsLookedUpOnce(t *testing.T) {
	f := lazyFace(10)()
	first := f.mask('中')
	if f.outlines = nil; first != nil || f.mask('中') != nil {
		t.Error("it has a mask")
	}
}

func TestWrappingLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.StringMatching(`[a-zé<\[]{0,90}| {1,70}|\n|\t`)).Draw(t, "pieces"), "")
		lines := wrapped(Small, text)
		squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
		unfit := func(line string) bool { return len([]rune(line)) > Small.columns || squeezed(line) == "" }
		if squeezed(strings.Join(lines, "")) != squeezed(text) || slices.ContainsFunc(lines, unfit) {
			t.Fatalf("%q", lines)
		}
	})
}

// inkOf is the colour of the ink in a region. Each is white less some share of it.
func inkOf(page *image.RGBA, region image.Rectangle) color.RGBA {
	found := color.RGBA{255, 255, 255, 255}
	for y := region.Min.Y; y < region.Max.Y; y++ {
		for x := region.Min.X; x < region.Max.X; x++ {
			pixel := page.RGBAAt(x, y)
			found.R, found.G, found.B = min(found.R, pixel.R/255*255), min(found.G, pixel.G/255*255), min(found.B, pixel.B/255*255)
		}
	}
	return found
}

func TestOnlyMarkersAreColoured(t *testing.T) {
	for marker, want := range map[string]color.RGBA{
		"[Observation]": {B: 255, A: 255}, "<search>": {B: 255, A: 255}, "</search>": {B: 255, A: 255},
		"[Action]": {R: 255, A: 255}, "<information>": {R: 255, A: 255}, "</information>": {R: 255, A: 255}, "[Other]": {A: 255},
	} {
		page, end := Small.Draw(marker+": text", 1), border+Small.face().left(len(marker))
		if got := inkOf(page, image.Rect(0, 0, end, page.Rect.Dy())); got != want {
			t.Errorf("%s is %v", marker, got)
		}
		if got := inkOf(page, image.Rect(end, 0, page.Rect.Dx(), page.Rect.Dy())); got != (color.RGBA{A: 255}) {
			t.Errorf("the text after %s is %v", marker, got)
		}
	}
}
