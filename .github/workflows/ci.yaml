name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    # Debian has the Chromium that the tests drive. Sandboxes and the tests' Docker engine need the privileges.
    container:
      image: python:3.11-bookworm
      options: --privileged --init --shm-size 2g
      # Docker cannot keep its images on the container's own overlay file system.
      volumes: [/engine]
    env:
      GYM_AGENTS_ENGINE_DIR: /engine
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # The container's root does not own the checkout.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install torch's CPU build, which is several gigabytes smaller
        run: |
          python -m venv .venv
          .venv/bin/pip install uv
          .venv/bin/uv pip install --no-deps --constraint constraints.txt --torch-backend cpu torch
      - name: Let bubblewrap make user namespaces, which Ubuntu's kernel forbids to unprivileged users
        run: |
          setting=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
          [ ! -e $setting ] || echo 0 >$setting
      - run: .ci/run

  # What a newcomer gets: another Python, and no browser, sandbox or outside data.
  bare:
    runs-on: ubuntu-24.04
    container: python:3.13-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Install torch's CPU build
        run: |
          python -m venv .venv
          .venv/bin/pip install uv
          .venv/bin/uv pip install --no-deps --constraint constraints.txt --torch-backend cpu torch
      - run: env -u CI make test
      - run: make bridges
