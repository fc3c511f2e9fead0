"""The workstations that a box is paired with. One key both opens the gate and signs bundles."""

import re
import shlex
import sys
from dataclasses import dataclass

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file
from hemlight.model.signed import as_openssh, fingerprint
from hemlight.station.site import Folder

_KEY = re.compile(r"(ssh-ed25519 [A-Za-z0-9+/]+)(?: +([^\r\n]*))?\s*")
_OURS = re.compile(rf'restrict,command=".*" ({_KEY.pattern})')


@dataclass(frozen=True)
class Key:
    text: str
    fingerprint: str
    owner: str


def parse_key(line: str) -> Key:
    """From a line of an OpenSSH `.pub` file."""
    match = _KEY.fullmatch(line)
    try:
        key = load_ssh_public_key(match[1].encode()) if match else None
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not (match and isinstance(key, Ed25519PublicKey)):
        raise HemlightError("that is not a workstation's key: make one with `hemlight pair`")
    owner = re.sub(r"[^\w.@-]+", "-", (match[2] or "").strip())[:80]
    return Key(as_openssh(key), fingerprint(key), owner)


class Keys:
    """sshd's own file is the only list, so removing a key ends both of its powers."""

    def __init__(self, folder: Folder) -> None:
        self._root, self._path = folder.root.resolve(), folder.keys

    def paired(self) -> dict[str, Key]:
        """By fingerprint."""
        return {key.fingerprint: key for key in map(_key_in, self._lines()) if key}

    def add(self, key: Key) -> None:
        gate = [sys.executable, "-P", "-m", "hemlight", "gate", "--data", str(self._root)]
        command = shlex.join(gate).replace('"', r"\"")
        self._replace(key.fingerprint, f'restrict,command="{command}" {key.text} {key.owner}')

    def remove(self, fingerprint: str) -> None:
        if fingerprint not in self.paired():
            raise HemlightError(f"this box is not paired with {fingerprint}")
        self._replace(fingerprint)

    def _lines(self) -> list[str]:
        content = read_file(self._path, 1) if self._path.exists() else b""
        return content.decode(errors="replace").splitlines()

    def _replace(self, fingerprint: str, *added: str) -> None:
        kept = [
            line
            for line in self._lines()
            if not ((key := _key_in(line)) and key.fingerprint == fingerprint)
        ]
        write_file(self._path, "".join(f"{line}\n" for line in [*kept, *added]).encode())
        # sshd ignores keys that anyone else could have written.
        self._path.parent.chmod(0o700)
        self._path.chmod(0o600)


def _key_in(line: str) -> Key | None:
    try:
        return parse_key(match[1]) if (match := _OURS.fullmatch(line)) else None
    except HemlightError:
        return None
