FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built

FROM debian:bookworm-slim
# Debian keeps only the newest version of each package, so a pinned one would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates default-jre-headless openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 typehop \
 && install --directory --owner typehop --group typehop /var/lib/typehop /data
COPY --from=build /built/bin/typehop /usr/local/bin/
COPY scripts/container-entry-point /usr/local/bin/

ENV TYPEHOP_HOME=/var/lib/typehop LC_ALL=C.UTF-8
USER 1000
WORKDIR /data
# A container's first process ignores the signals that it has no handler for, so tini takes that place.
ENTRYPOINT ["tini", "-g", "--", "container-entry-point"]
CMD ["--help"]
