"""Writes pictures with a seal, and replaces only a file whose seal is whole.

The seal is a digest of all the other bytes. So a report that embeds a plot has none, and neither
has a plot that someone edited.
"""

import hashlib
import os
import zlib
from pathlib import Path

from treebound_cli.refusal import Refusal

_PNG, _PNG_END = b"\x89PNG", 12
_LARGEST = 100_000_000  # bytes: far above any plot


def _seal(content: bytes) -> tuple[bytes, int]:
    """A comment in the picture's format, and how far from the end it goes."""
    text = b"Drawn by treebound " + hashlib.sha256(content).hexdigest().encode()
    if content.startswith(_PNG):
        chunk = b"tEXtComment\0" + text
        return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4), _PNG_END
    return b"%%%s\n" % text if content.startswith(b"%PDF") else b"<!-- %s -->\n" % text, 0


def _sealed(content: bytes) -> bytes:
    seal, from_end = _seal(content)
    place = len(content) - from_end
    return content[:place] + seal + content[place:]


def _is_sealed(content: bytes) -> bool:
    seal, from_end = _seal(content)
    place = len(content) - from_end
    return _sealed(content[: max(0, place - len(seal))] + content[place:]) == content


def check_free(path: str) -> None:
    target = Path(path)
    try:
        if not target.exists():
            return
        size = target.stat().st_size
        if target.is_file() and (not size or (size < _LARGEST and _is_sealed(target.read_bytes()))):
            return
    except OSError as error:
        raise Refusal(f"cannot write '{path}': {error.strerror}", "choose another name") from None
    cause = f"'{path}' exists, and is not a plot just as treebound drew it"
    raise Refusal(cause, "choose another name, or delete it first")


def write(path: str, content: bytes) -> None:
    """Through a second file, so that a full disk leaves an earlier plot whole."""
    check_free(path)
    target = Path(path).resolve()
    partial = target.with_name(f".treebound-{os.urandom(8).hex()}")
    try:
        partial.write_bytes(_sealed(content))
        partial.replace(target)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        fix = "give a path in a folder that exists and has room"
        raise Refusal(f"cannot write '{path}': {error.strerror}", fix) from None
