"""A client of Search-R1's `/retrieve` protocol."""

import http.client
import json
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from gym_agents.core.errors import InfrastructureError, InputError
from gym_agents.core.records import Record
from gym_agents.envs.search.corpus import Paragraph, paragraph_of

_TIMEOUT_SECONDS = 60
_PAUSES = (0.0, 0.25, 1.0)
_MAX_REPLY_BYTES = 2**24
_CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}


class RemoteRetriever:
    def __init__(self, url: str) -> None:
        advice = "retriever must be a URL such as http://HOST:PORT/retrieve, with no user or password."
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port
        except ValueError:
            raise InputError(advice) from None
        is_plain = url.isascii() and url.isprintable() and " " not in url and "@" not in parts.netloc
        if parts.scheme not in _CONNECTIONS or not self._host or not is_plain:
            raise InputError(advice)
        path = parts.path if parts.path.strip("/") else "/retrieve"
        self._connect = _CONNECTIONS[parts.scheme]
        self._target = f"{path}?{parts.query}" if parts.query else path
        self._name = f"The retriever at {parts.scheme}://{parts.netloc}{path}"

    def search(self, query: str, count: int) -> list[Paragraph]:
        # Search-R1's server fails unless scores are asked for.
        reply = self._post(json.dumps({"queries": [query], "topk": count, "return_scores": True}))
        try:
            [hits] = json.loads(reply)["result"]
            if not isinstance(hits, list):
                raise TypeError
            documents = [{**hit.get("document", hit)} for hit in hits[:count]]
            return [paragraph_of(Record(Path(), "", fields), "") for fields in documents]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            expected = '{"result": [[{"document": {"id", "contents"}, "score"}]]}'
            raise InfrastructureError(f"{self._name} did not answer {expected}: {reply[:120]!r}") from None

    def _post(self, body: str) -> bytes:
        for pause in _PAUSES:
            time.sleep(pause)
            deadline = time.monotonic() + _TIMEOUT_SECONDS
            try:
                with closing(self._connect(self._host, self._port, timeout=_TIMEOUT_SECONDS)) as connection:
                    connection.request("POST", self._target, body, {"Content-Type": "application/json"})
                    with connection.getresponse() as response:
                        reply = _read(response, deadline)
            except (OSError, UnicodeError, http.client.HTTPException) as error:
                cause = str(error) or type(error).__name__
                continue
            if response.status == 200:
                return reply
            cause = f"HTTP status {response.status}"
            if response.status < 500 and response.status != 429:
                break
        raise InfrastructureError(f"{self._name} failed: {cause}.")


def _read(response: http.client.HTTPResponse, deadline: float) -> bytes:
    """A socket's timeout starts again with every byte, and a reply that is cut short raises nothing."""
    reply = bytearray()
    while len(reply) < _MAX_REPLY_BYTES:
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
        if part := response.read1(2**16):
            reply += part
        elif response.length:
            raise ConnectionError("its reply was cut short")
        else:
            break
    return bytes(reply)
