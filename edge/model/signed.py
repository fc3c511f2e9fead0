"""A signed bundle: a fixed header, a signed manifest and the bundle. See docs/bundle-format.md.

It is no archive itself, so that a box can check all of it before it parses any of it.
"""

import base64
import hashlib
import struct
from collections.abc import Collection
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from hemlight.model.bundle import MAX_MEGABYTES, RefusedError

FORMAT = 1
MAX_BYTES = MAX_MEGABYTES * 1_000_000

_MAGIC = b"HEMLIGHT"
_HEADER = struct.Struct(">8sI32sI")
"""The magic, the format, the signer's public key, and the manifest's length."""
_SIGNATURE_BYTES = 64


class Manifest(msgspec.Struct, frozen=True):
    name: str
    sequence: int
    formats: dict[str, int]
    """Of the bundle, and of each of its sections."""
    size: int
    sha256: str


class Signed(msgspec.Struct, frozen=True):
    signer: str
    """The key's fingerprint."""
    manifest: Manifest
    bundle: bytes


def sign(
    bundle: bytes, name: str, sequence: int, formats: dict[str, int], key: Ed25519PrivateKey
) -> bytes:
    digest = hashlib.sha256(bundle).hexdigest()
    manifest = msgspec.json.encode(Manifest(name, sequence, formats, len(bundle), digest))
    header = _HEADER.pack(_MAGIC, FORMAT, key.public_key().public_bytes_raw(), len(manifest))
    return header + key.sign(header + manifest) + manifest + bundle


def verify(path: Path, trusted: Collection[str]) -> Signed:
    """Read a file that one of the keys with these fingerprints signed, just as it was signed."""
    check_size(path.stat().st_size)
    with path.open("rb") as file:

        def take(count: int) -> bytes:
            if len(content := file.read(min(count, MAX_BYTES))) < count:
                raise RefusedError("cut_short", "it ends too soon: copy or push it again")
            return content

        if not _MAGIC.startswith(file.read(len(_MAGIC))):
            raise RefusedError("unsigned", "it is not signed: send it with `hemlight push`")
        file.seek(0)
        _, version, raw_key, length = _HEADER.unpack(header := take(_HEADER.size))
        if version != FORMAT:
            raise RefusedError(
                "incompatible", f"it is signed in format {version}, and this box reads {FORMAT}"
            )
        key = Ed25519PublicKey.from_public_bytes(raw_key)
        if (signer := fingerprint(key)) not in trusted:
            raise RefusedError("untrusted", f"this box is not paired with its signer, {signer}")
        signature, text = take(_SIGNATURE_BYTES), take(length)
        try:
            key.verify(signature, header + text)
        except InvalidSignature as error:
            raise RefusedError("altered", "its manifest is not the one that was signed") from error
        manifest = msgspec.json.decode(text, type=Manifest)
        bundle = take(manifest.size)
        if file.read(1) or hashlib.sha256(bundle).hexdigest() != manifest.sha256:
            raise RefusedError("altered", "its content is not what was signed")
    return Signed(signer, manifest, bundle)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise RefusedError("oversized", f"it is larger than the limit of {MAX_MEGABYTES} MB")


def as_openssh(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def fingerprint(key: Ed25519PublicKey) -> str:
    """As `ssh-keygen -l` prints it."""
    digest = hashlib.sha256(base64.b64decode(as_openssh(key).split()[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"
