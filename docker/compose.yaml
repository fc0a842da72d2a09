# docker compose --file docker/compose.yaml build                       builds both images
# docker compose --file docker/compose.yaml run --rm gym-agents         plays PythonTool-v0's oracle
# docker compose --file docker/compose.yaml run --rm gym-agents list    runs any other command
name: gym-agents

services:
  gym-agents:
    image: gym-agents
    build:
      context: ..
      dockerfile: docker/server.Dockerfile
      args:
        BASE: ${BASE:-debian:bookworm-slim}
    command: [eval, PythonTool-v0, --agent, oracle, --tasks, "10", --out, runs/python-tool]
    init: true
    # Set NETWORK=bridge to reach a model's server. The sandboxes have no network either way.
    network_mode: ${NETWORK:-none}
    volumes:
      - runs:/home/gym/runs
    cap_drop: [ALL]
    # bubblewrap makes namespaces and mounts its own /proc, which Docker's defaults forbid.
    # The container needs no capability, and never the engine's socket.
    security_opt:
      - no-new-privileges
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined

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
