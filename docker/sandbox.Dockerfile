# The default image for sandbox=docker:
#     docker build --file docker/sandbox.Dockerfile --tag gym-agents-sandbox docker
# BASE may be any Debian or Ubuntu image. One that has these packages builds with no network.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN packages="python3 python3-pytest git patch procps" \
    && if ! dpkg --status $packages >/dev/null 2>&1; then \
        apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages \
        && rm -rf /var/lib/apt/lists/*; \
    fi

# The system is read-only in a sandbox, so nothing could be compiled there for the next start.
RUN python3 -m compileall -q /usr/lib/python3* >/dev/null || true

USER 65534:65534
CMD ["bash"]
