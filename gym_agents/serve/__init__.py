"""Environments as a service: OpenEnv and MCP."""
