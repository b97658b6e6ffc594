"""The socket to Gauntlet."""

from __future__ import annotations

import _socket
import fcntl
import io
import json
import os
import resource
import select
from pathlib import Path


def private_file(descriptor: int, mode: str) -> io.FileIO:
    """Copies a descriptor to a high number, which no file gets by chance after a test has closed it.

    The object's methods also still work while tests have patched `os` or `socket`.
    """
    lowest = min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2, 500)
    return io.FileIO(fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, lowest), mode, closefd=False)


class Channel:
    def __init__(self, folder: Path) -> None:
        # A socket's address has at most 108 bytes, and the folder's path may have more.
        opened = os.open(folder, os.O_PATH)
        connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            connection.setblocking(True)
            connection.connect(f"/proc/self/fd/{opened}/socket")
            self._file = private_file(connection.fileno(), "r+")
        finally:
            connection.close()
            os.close(opened)
        self._errors = private_file(2, "w")
        self._poll = select.poll()
        self._poll.register(self._file, select.POLLIN)
        self._encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
        self._getpid = os.getpid
        self._exit = os._exit
        self._pid = os.getpid()
        self._unsent: list[str] = []
        self._received = b""

    def end_if_forked(self, code: int) -> None:
        """A child that a test has forked may find its way back into pytest, and must not report."""
        if self._getpid() != self._pid:
            self._exit(code)

    def add(self, *message: object) -> None:
        """It leaves with the next `send`."""
        self._unsent.append(self._encode(message))

    def send(self, *message: object) -> None:
        self.end_if_forked(1)
        self.add(*message)
        data = ("\n".join(self._unsent) + "\n").encode("utf-8", "replace")
        self._unsent.clear()
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError:
            self._end_without_socket()

    def has_order(self) -> bool:
        return bool(self._received or self._poll.poll(0))

    def next_order(self) -> list[bytes]:
        while b"\n" not in self._received:
            if self._received:
                self.send("more")
            try:
                block = self._file.read(1 << 18)
            except OSError:
                block = b""
            if not block:
                self._end_without_socket()
            self._received += block
        line, _, self._received = self._received.partition(b"\n")
        return line.split()

    def _end_without_socket(self) -> None:
        try:
            self._errors.write(b"\npytest has lost its socket to Gauntlet. A test may have closed its descriptor.\n")
        finally:
            self._exit(3)
