"""Short names that are safe in a file's."""

import hashlib
import re


def slug(name: str) -> str:
    """As much of a name as is safe in a file's, on any system."""
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]


def digest(content: bytes) -> str:
    """A short name that only this content has."""
    return hashlib.sha256(content).hexdigest()[:12]
