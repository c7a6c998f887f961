# From the repository's root: docker build -f deploy/Dockerfile -t skillslate .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /harness ./harness

# The sandbox is in the program, so the image needs only certificates.
FROM gcr.io/distroless/static-debian12
COPY --from=build /harness /usr/local/bin/harness
USER 65532:65532
ENV XDG_CACHE_HOME=/tmp
ENTRYPOINT ["/usr/local/bin/harness"]
