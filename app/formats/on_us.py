"""The On-Us field of a cheque's MICR line, which each bank lays out as it chooses."""

import re

# [anything/]account/[serial], or the account alone. "/" stands for the MICR On-Us symbol.
DEFAULT_PATTERN = re.compile(r"(?:[^/]*/(?=[^/]+/))?(?P<account>[^/]+)(?:/(?P<serial>[^/]*))?")


def account_and_serial(on_us: str, pattern: re.Pattern[str]) -> tuple[str, str] | None:
    """Spaces and dashes only group the digits, so they are dropped. Leading zeros stay."""
    if (match := pattern.fullmatch(on_us.strip())) is None:
        return None
    account, serial = (re.sub(r"[ -]", "", match.groupdict().get(name) or "") for name in ("account", "serial"))
    return account, serial
