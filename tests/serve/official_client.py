"""Plays the replies on standard input with OpenEnv's own client. It runs in that package's environment."""

import json
import os
import sys

import requests
from openenv import GenericEnvClient
from openenv.core.env_server.types import EnvironmentMetadata, HealthResponse, SchemaResponse, State


def main():
    headers = {"Authorization": f"Bearer {os.environ['GYM_AGENTS_TOKEN']}"}
    http = requests.Session()
    http.trust_env = False
    results = []
    for url, seed, replies in json.load(sys.stdin):
        pages = {"health": HealthResponse, "metadata": EnvironmentMetadata, "schema": SchemaResponse}
        for page, model in pages.items():
            about = model.model_validate(http.get(f"{url}/{page}", headers=headers, timeout=60).json())
        (field,) = about.action["required"]
        with GenericEnvClient(base_url=url, headers=headers).sync() as client:
            try:
                client.reset(seed=seed)
                steps = [client.step({field: reply}) for reply in replies]
            except RuntimeError as error:
                results.append(str(error))
            else:
                count = State.model_validate(client.state()).step_count
                results.append([sum(step.reward for step in steps), steps[-1].done, count])
    print(json.dumps(results))


if __name__ == "__main__":
    main()
