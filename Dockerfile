# Both stages are one release of Debian, so the binary finds the C library that it was linked with.
FROM rust:1.95-bookworm AS build
WORKDIR /src
# Cargo reads every member of the workspace, and the binary embeds the JavaScript client and the SDKs.
COPY . .
RUN cargo build --release --locked --bin tickhost

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /src/target/release/tickhost /usr/local/bin/tickhost
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/tickhost --shell /usr/sbin/nologin tickhost \
    && install --directory --owner tickhost --group tickhost /var/lib/tickhost
# A number, since Kubernetes can't tell from a name that the user isn't root.
USER 10001:10001
WORKDIR /var/lib/tickhost
VOLUME /var/lib/tickhost
# The admin API has no TLS, so it stays inside the container unless TICKHOST_ADMIN_ADDR says otherwise.
ENV TICKHOST_ADDR=0.0.0.0:8080 TICKHOST_DATA=/var/lib/tickhost
EXPOSE 8080/tcp 8080/udp
ENTRYPOINT ["tickhost"]
CMD ["serve"]
