"""A small web server on loopback, and the ways in which a reply can go wrong."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec

WALL = "<!doctype html><title>One moment</title><script src='/.within.website/x/main.mjs'></script>"
LOGIN = "<HTML><TITLE>Private archive</TITLE><FORM><INPUT TYPE='password' NAME='password'></FORM></HTML>"


class Request(NamedTuple):
    method: str
    target: str
    headers: Message

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))


class Reply(NamedTuple):
    """A body that is neither text nor bytes is sent piece by piece, and ends with the connection."""

    body: str | bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict = {}  # noqa: RUF012

    @property
    def data(self):
        return self.body.encode() if isinstance(self.body, str) else self.body


MISSING = Reply("Not found", 404)


def json(value, **headers):
    return Reply(msgspec.json.encode(value), 200, headers)


def cut(reply):
    """Half of what it promises."""
    return Reply([reply.data[: len(reply.data) // 2]], reply.status, {"Content-Length": str(len(reply.data))})


def held(gate, reached=None):
    """A fault that sends half of a reply, and the rest once the `gate` is set."""

    def fault(reply):
        def pieces():
            yield reply.data[: len(reply.data) // 2]
            if reached:
                reached.set()
            gate.wait()
            yield reply.data[len(reply.data) // 2 :]

        return Reply(pieces(), reply.status, {"Content-Length": str(len(reply.data))})

    return fault


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.site.serve(Request(self.command, self.path, self.headers))
        whole = isinstance(reply.data, bytes)
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (reply.headers | ({"Content-Length": len(reply.data)} if whole else {})).items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [reply.data] if whole else reply.data:
                self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Site:
    """Serves its `files`, or whatever a subclass's `answer` gives."""

    def __init__(self):
        self.files, self.requests, self.faults = {}, [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"

    def start(self, context=None):
        if context:
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
            self.root = self.root.replace("http:", "https:")
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        return self.files.get(request.path, MISSING)

    def fail(self, part, fault, times=1000):
        """Spoil the next replies to requests with this `part`: give another `Reply`, or pass theirs to a function."""
        self.faults.append([part, fault, times])

    def serve(self, request):
        self.requests.append(request)
        reply = self.answer(request)
        for entry in self.faults:
            part, fault, times = entry
            if times and part in unquote(request.target):
                entry[2] -= 1
                return fault(reply) if callable(fault) else fault
        return reply

    def asked(self, part=""):
        """The requests with this part since the last call."""
        requests, self.requests = self.requests, []
        return [request for request in requests if part in unquote(request.target)]
