package render

import (
	"image"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	// MaxCompression is the most that a reply can ask for. The least is 1.
	MaxCompression = 5
	// lambda weighs the reward's compression term.
	lambda = 0.01
)

var compressionTag = regexp.MustCompile(`(?i)<compression>([^<]*)</compression>`)

// Compression returns what a reply's last tag asks for the next image. Without a number, that is 1.
func Compression(reply string) float64 {
	tags := compressionTag.FindAllStringSubmatch(reply, -1)
	if tags == nil {
		return 1
	}
	asked, err := strconv.ParseFloat(strings.TrimSpace(tags[len(tags)-1][1]), 64)
	if err != nil {
		return 1
	}
	return clamped(asked)
}

// WithoutCompression takes the tags out of a reply.
func WithoutCompression(reply string) string { return compressionTag.ReplaceAllString(reply, "") }

func clamped(compression float64) float64 {
	if math.IsNaN(compression) || math.IsInf(compression, 0) {
		return 1
	}
	return min(max(compression, 1), MaxCompression)
}

// Reward is that of a turn which asked for a compression. Only an episode that succeeded earns the term.
func Reward(taskReward float64, succeeded bool, compression float64) float64 {
	if !succeeded {
		return taskReward
	}
	return taskReward + lambda*math.Log(clamped(compression))
}

// Tokens is what Qwen2.5-VL makes of an image of this size, without its two delimiters. Other models count in other ways.
func Tokens(size image.Point) int {
	const patch, fewest = 28, 4
	width, height := float64(size.X), float64(size.Y)
	tokens := max(math.RoundToEven(width/patch), 1) * max(math.RoundToEven(height/patch), 1)
	if tokens < fewest { // its processor enlarges such an image
		scale := math.Sqrt(fewest * patch * patch / (width * height))
		tokens = math.Ceil(width*scale/patch) * math.Ceil(height*scale/patch)
	}
	return int(tokens)
}
