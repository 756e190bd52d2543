"""What any back end must do: check each request's signature, and act only once on a form that is delivered twice."""

import hashlib
import hmac
import json
import os
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

OLDEST_SIGNATURE = 300


def is_signed(secret: str, header: str, body: bytes) -> bool:
    seconds, _, signature = header.removeprefix("t=").partition(",v1=")
    expected = hmac.new(secret.encode(), f"{seconds}.".encode() + body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(signature.encode(), expected.encode()) and time.time() - int(seconds) < OLDEST_SIGNATURE


def serve(port: int, secret_env: str, answer: Callable[[Json], Json], delay: float = 0, instead: str | None = None) -> None:
    """`delay` and `instead` are for trying a back end that is slow or broken."""
    secret = os.environ[secret_env]
    results: dict[str, Json] = {}
    lock = threading.Lock()

    def answer_once(request: Json, key: str) -> Json:
        with lock:
            if "lookup" in request:
                return answer(request)
            if key not in results:
                results[key] = answer(request)
            return results[key]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            if not is_signed(secret, self.headers.get("turnwise-signature", ""), body):
                self.send_error(401)
                return
            time.sleep(delay)
            reply = (instead or json.dumps(answer_once(json.loads(body), self.headers["idempotency-key"]))).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()
