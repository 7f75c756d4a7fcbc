# For workers and the server. From the repository's root: docker build -f deploy/Dockerfile -t panga .

# BASE needs a glibc at least as new as BUILDER's, and apt unless PACKAGES is empty.
ARG BUILDER=rust:1.100-slim-bookworm
ARG BASE=debian:bookworm-slim

FROM ${BUILDER} AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM ${BASE}
# What jobs need besides their shipments. Fast Downward's driver is written in Python.
ARG PACKAGES="ca-certificates python3"
RUN if [ -n "$PACKAGES" ]; then \
        apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $PACKAGES \
        && rm -rf /var/lib/apt/lists/*; \
    fi \
    && echo 'panga:x:10001:10001::/nonexistent:/bin/false' >> /etc/passwd \
    && echo 'panga:x:10001:' >> /etc/group \
    && install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /installed/bin/panga /usr/local/bin/panga

# Jobs need a real file system: on fuse-overlayfs, the disk limit misses files without a name.
VOLUME /tmp
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENTRYPOINT ["panga"]
CMD ["worker"]
