"""Reaching a box through the system's own `ssh`, with the user's own configuration and hosts."""

import contextlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import msgspec

from hemlight.errors import HemlightError
from hemlight.station.updates.messages import PROTOCOL, Status, Verb
from hemlight.training.boxes.workstation import Box

_UNATTENDED = (
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "IdentitiesOnly=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=20",  # sshd answers none while a busy box opens the session
    # What a user's configuration may ask for on other hosts
    "ControlPath=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "RemoteCommand=none",
    "RequestTTY=no",
)
_SSH_FAILED = 255
_MOST_ANSWER_BYTES = 10_000_000
_CURES = {
    "Permission denied": "it does not know this workstation's key: pair it again",
    "Host key verification failed": "its host key is unknown or has changed: pair it again",
}


class UnreachableError(HemlightError):
    """ssh could not connect or log in, or lost the link."""


def ssh_command(box: Box, options: Sequence[str], command: str) -> list[str]:
    if (ssh := shutil.which("ssh")) is None:
        raise HemlightError("this needs the `ssh` command: install the OpenSSH client")
    port = ["-p", str(box.port)] if box.port else []
    return [ssh, *options, *port, "--", box.host, command]


def ask(box: Box, key_file: Path, verb: Verb, content: bytes = b"") -> Status:
    with session(box, key_file, verb, content) as answer:
        try:
            return msgspec.json.decode(answer.read(_MOST_ANSWER_BYTES), type=Status)
        except msgspec.DecodeError as error:
            raise HemlightError(f"its answer is not a Hemlight box's: {error}") from error


@contextlib.contextmanager
def session(box: Box, key_file: Path, verb: Verb, content: bytes) -> Iterator[IO[bytes]]:
    """Give the box's answer as it comes. If that makes no sense, ssh's complaint is the cause."""
    options = ["-i", str(key_file), "-l", box.account, *(f"-o{one}" for one in _UNATTENDED)]
    command = ssh_command(box, options, f"{PROTOCOL} {verb}")
    # Files, since a pipe that nobody is reading would fill.
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as complaints:
        request.write(content)
        request.seek(0)
        with subprocess.Popen(
            command, bufsize=2**16, stdin=request, stdout=subprocess.PIPE, stderr=complaints
        ) as ssh:
            assert ssh.stdout
            try:
                yield ssh.stdout
            except HemlightError as error:
                if ssh.stdout.read(1) or not ssh.wait():
                    raise
                complaints.seek(0)
                raise _complaint(ssh.returncode, complaints.read()) from error
            finally:
                ssh.kill()


def _complaint(status: int, text: bytes) -> HemlightError:
    lines = text.decode(errors="replace").strip().splitlines() or ["the link was lost"]
    last = lines[-1].removeprefix("hemlight: ").removeprefix("ssh: ")
    if status != _SSH_FAILED:
        return HemlightError(last)
    return UnreachableError(next((cure for sign, cure in _CURES.items() if sign in last), last))
