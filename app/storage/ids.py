"""The ids that the service makes."""

import secrets
import time


def new_id(kind: str) -> str:
    """Sorted by time, so that ids serve as cursors and indexes grow at one end."""
    return f"{kind}_{time.time_ns() // 1000:014x}{secrets.token_hex(6)}"
