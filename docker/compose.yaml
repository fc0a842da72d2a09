# docker compose --file docker/compose.yaml build                       builds the images
# docker compose --file docker/compose.yaml up server                   serves PythonTool-v0 at 127.0.0.1:8000
# docker compose --file docker/compose.yaml run --rm gym-agents         plays PythonTool-v0's oracle
# docker compose --file docker/compose.yaml run --rm gym-agents list    runs any other command
name: gym-agents

x-gym-agents: &gym-agents
  image: gym-agents
  build:
    context: ..
    dockerfile: docker/server.Dockerfile
    args:
      BASE: ${BASE:-debian:bookworm-slim}
  init: true
  cap_drop: [ALL]
  # bubblewrap makes namespaces and mounts its own /proc, which Docker's defaults forbid.
  # The container needs no capability, and never the engine's socket.
  security_opt:
    - no-new-privileges
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

services:
  # SERVED_ENV, SPLIT and PORT change what is served and where.
  server:
    <<: *gym-agents
    image: gym-agents-server
    command: [serve, "${SERVED_ENV:-PythonTool-v0}", --split, "${SPLIT:-train}", --host, 0.0.0.0, --port, "8000"]
    # Taken from your shell. Other containers can reach this one, so without it the server refuses to start.
    environment: [GYM_AGENTS_TOKEN]
    # Without the address, Docker would open the port to the network, past the host's firewall.
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python3, -c, "import socket; socket.create_connection(('127.0.0.1', 8000), 5)"]
      interval: 10s
      start_period: 60s
    stop_grace_period: 20s

  gym-agents:
    <<: *gym-agents
    command: [eval, PythonTool-v0, --agent, oracle, --tasks, "10", --out, runs/python-tool]
    # Set NETWORK=bridge to reach a model's server. The sandboxes have no network either way.
    network_mode: ${NETWORK:-none}
    volumes:
      - runs:/home/gym/runs

  # Only its image is wanted: gym-agents on the host starts the containers.
  sandbox:
    image: gym-agents-sandbox
    build:
      context: .
      dockerfile: sandbox.Dockerfile
      args:
        BASE: ${BASE:-debian:bookworm-slim}
    command: ["true"]
    network_mode: none

volumes:
  runs:
