"""Why a request is refused. Each refusal has a stable code and a message that names the cause."""


class Refusal(Exception):
    def __init__(self, code: str, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.code, self.message, self.field = code, message, field


class Invalid(Refusal):
    """The input cannot be used."""


class TooLarge(Refusal):
    """The input is past a stated limit."""


class Unauthenticated(Refusal):
    """No valid key."""


class Forbidden(Refusal):
    """The key is valid, but this person may not do this."""


class NotFound(Refusal):
    def __init__(self, kind: str, name: str) -> None:
        super().__init__(f"{kind.replace(' ', '_')}_not_found", f"There is no {kind} {name!r}.")


class Conflict(Refusal):
    """It clashes with what is stored."""


class Busy(Refusal):
    """Nothing was done; the same request may succeed later."""


class Misconfigured(Exception):
    """The installation cannot start. The message tells the operator what to change."""


class Stale(Exception):
    """What was read before the image work changed before the write. The use case starts again."""
