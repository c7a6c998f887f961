package docker

import (
	"strings"
	"testing"
)

const manyImages = `# syntax=docker/dockerfile:1
FROM --platform=linux/amd64 golang:1 AS Build
FROM build
FROM $BASE
FROM scratch
FROM debian:12 as last
COPY --chown=1 --from=ghcr.io/astral-sh/uv:0.9 /uv /bin/
COPY --from=build /a /a
COPY --from=0 /a /a
RUN --mount=type=bind,from=busybox,target=/b --network=none tool --from=nothing
`

func TestImagesThatADockerfileNeeds(t *testing.T) {
	for _, text := range []string{manyImages, strings.ReplaceAll(manyImages, "\n", "\r\n")} {
		if got := strings.Join(imagesNamed(text), " "); got != "golang:1 debian:12 docker/dockerfile:1 ghcr.io/astral-sh/uv:0.9 busybox" {
			t.Error(got)
		}
	}
}

func TestWhatNeedsBuildKit(t *testing.T) {
	for line, want := range map[string]bool{
		"ARG TARGETARCH": true, "FROM --platform=$BUILDPLATFORM a": true, "RUN <<EOF": true, "COPY --chmod=700 a /": true,
		"ARG TARGETARCH=amd64": false, "ARG TARGETOSX": false, "RUN cat <<<word": false, "COPY --from=a b /": false,
	} {
		if needsBuildKit.MatchString("FROM a\n"+line+"\n") != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func FuzzDockerfile(f *testing.F) {
	f.Add(manyImages)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range imagesNamed(text) {
			if name == "" || strings.ContainsAny(name, "$ \n") {
				t.Errorf("%q is no image's name", name)
			}
		}
	})
}
