# An environment server, or any other gym-agents command, with the tools that its sandboxes need:
#     DOCKER_BUILDKIT=1 docker build --file docker/server.Dockerfile --tag gym-agents .
# BASE may be any Debian or Ubuntu image with Python 3.11 or later. compose.yaml shows how to run it.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS system
RUN packages="python3 python3-venv python3-pytest bubblewrap git patch procps ca-certificates" \
    && if ! dpkg --status $packages >/dev/null 2>&1; then \
        apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages \
        && rm -rf /var/lib/apt/lists/*; \
    fi

FROM system AS build
ARG EXTRAS=docker,mcp,parquet
COPY pyproject.toml constraints.txt README.md /source/
COPY gym_agents /source/gym_agents
COPY trainers /source/trainers
# Not under /usr, which a sandbox can read: the package holds the generators, and so the answers.
RUN python3 -m venv /opt/gym-agents \
    && /opt/gym-agents/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]"

FROM system
COPY --from=build /opt/gym-agents /opt/gym-agents
RUN useradd --create-home --uid 1000 gym && install --directory --owner gym /home/gym/runs
ENV PATH=/opt/gym-agents/bin:$PATH
USER gym
WORKDIR /home/gym
EXPOSE 8000
ENTRYPOINT ["gym-agents"]
# A published port cannot reach the container's loopback, so this needs `--env GYM_AGENTS_TOKEN`.
CMD ["serve", "PythonTool-v0", "--host", "0.0.0.0", "--port", "8000"]
