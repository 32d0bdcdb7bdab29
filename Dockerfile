# The image of classcheck-pool.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags '-s -w' -o /classcheck-pool ./cmd/classcheck-pool

FROM scratch
COPY --from=build /classcheck-pool /classcheck-pool
USER 65532:65532
ENTRYPOINT ["/classcheck-pool"]
