# The server as a small image that runs without root.
FROM rust:1.100-bookworm AS build
WORKDIR /turnwise
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=target \
    cargo build --release --locked && cp target/release/turnwise /usr/local/bin/

FROM debian:bookworm-slim
# Certificates for Postgres and webhooks; zones for callers' dates.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner=10001 --group=10001 /data
COPY --from=build /usr/local/bin/turnwise /usr/local/bin/
USER 10001:10001
# Without a DATABASE_URL, the SQLite file goes here.
WORKDIR /data
# On this address the server does not start without keys.
ENV TURNWISE_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["turnwise"]
CMD ["serve"]
