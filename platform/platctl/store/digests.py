"""Digests that show whether a finished record has changed."""

import hashlib
import json

from platctl.errors import Code, PlatctlError


def digest_of(*parts: object) -> str:
    """SHA-256 over bytes and JSON values, the same before and after they are stored."""
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else json.dumps(part, sort_keys=True).encode()
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()


def damaged(record: str) -> PlatctlError:
    return PlatctlError(
        f"{record} no longer matches its digest: the store was edited or damaged.",
        "Restore a backup, or train a new model.",
        code=Code.DAMAGED_RECORD,
    )
