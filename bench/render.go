//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"strings"
	"time"

	"codeberg.org/go-fonts/dejavu/dejavusansmono"

	"skillslate/bench/side"
	"skillslate/harness/render"
)

// rendering times one thread from a text to its PNG file, with the font loaded, for a history of 20 turns.
func rendering(string) (rows []row) {
	rounds := 101
	if *small {
		rounds = 11
	}
	var history strings.Builder
	for turn := range 20 {
		fmt.Fprintf(&history, "%s: You arrive at shelf %d. On it, you see a candle %d, a soapbar 2, and a spraybottle 1. %s: go to shelf %d\n",
			render.Observation, turn+1, turn%3+1, render.Action, turn+2)
	}
	for _, compression := range []float64{1, 2} {
		var ours []float64
		for range rounds {
			started := time.Now()
			render.Small.Image(history.String(), compression)
			ours = append(ours, time.Since(started).Seconds())
		}
		peer := pillow(history.String(), compression, rounds)
		if drawn := render.Small.Image(history.String(), compression); drawn.Width != peer.Width || drawn.Height != peer.Height {
			log.Fatalf("our image is %dx%d, and Pillow's %dx%d", drawn.Width, drawn.Height, peer.Width, peer.Height)
		}
		name := fmt.Sprintf("history of 40 lines to PNG at compression %v, ms; Pillow", compression)
		rows = append(rows, against(name, 1000*side.Median(ours), 1000*side.Median(peer.Seconds), 2))
	}
	return rows
}

type pillowResult struct {
	Width, Height int
	Seconds       []float64
}

func pillow(text string, compression float64, rounds int) (result pillowResult) {
	cmd := exec.Command(python.path(), "bench/testdata/render.py", text, fmt.Sprint(compression), fmt.Sprint(rounds))
	cmd.Stdin = bytes.NewReader(dejavusansmono.TTF)
	check(json.Unmarshal([]byte(measure(cmd).stdout), &result))
	return result
}
