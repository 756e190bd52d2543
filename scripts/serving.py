"""A server on a free loopback port, for as long as a measurement needs it."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def await_url(log: Path, server: "subprocess.Popen[bytes]") -> str:
    while server.poll() is None:
        for line in log.read_text().splitlines(keepends=True):
            if '"listening"' in line and line.endswith("\n"):
                return str(json.loads(line)["url"])
        time.sleep(0.002)
    sys.exit(log.read_text())


@contextmanager
def serve(turnwise: str, *flags: str) -> Iterator[tuple[str, int]]:
    """Yields the server's URL and its process id."""
    with tempfile.NamedTemporaryFile() as log:
        server = subprocess.Popen([turnwise, "serve", "--listen", "127.0.0.1:0", *flags], stderr=log)
        try:
            yield await_url(Path(log.name), server), server.pid
        finally:
            server.terminate()
            server.wait()
