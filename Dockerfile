FROM rust:1.95 AS build
WORKDIR /source
COPY . .
# Linked statically, and taking random bytes from the kernel, so that it needs no other file: not even /dev/urandom.
# Naming a target keeps these flags from build scripts.
RUN RUSTFLAGS='-C target-feature=+crt-static --cfg getrandom_backend="linux_getrandom"' \
    cargo install --locked --path . --target host-tuple --root out

FROM scratch
COPY --from=build /source/out/bin/timekeeper-mcp /timekeeper-mcp
USER 65532:65532
# The system's zone, which LOCAL_TIMEZONE and --local-timezone both override.
ENV TZ=UTC
ENTRYPOINT ["/timekeeper-mcp"]
