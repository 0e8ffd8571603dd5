"""Find the installation's encryption key, prove it right, and replace it."""

import os
from contextlib import suppress
from pathlib import Path

from app.domain.errors import Misconfigured
from app.domain.roles import Actor
from app.settings import Settings
from app.storage.audit_log import AuditLog
from app.storage.database import Connection, Database
from app.storage.ledger import Ledger
from app.storage.schema import setting_up
from app.storage.vault import INSTALLATION, Cipher, Vault, has_keys, new_key


def unlock(database: Database, settings: Settings) -> tuple[Vault, Cipher]:
    """The vault and the installation's own cipher. A new database takes the key that it is first opened with."""
    with setting_up(database) as connection:
        if settings.encryption_key:
            vault = Vault(settings.encryption_key.get_secret_value())
        elif not settings.self_contained:
            raise Misconfigured("PostgreSQL needs COUNTERSIGN_ENCRYPTION_KEY. Make one: `countersign encryption new`.")
        else:
            path = _key_file(settings)
            _finish_rotation(connection, path)
            if not path.exists() and has_keys(connection):
                raise Misconfigured(f"{path} is missing. Restore it, or set COUNTERSIGN_ENCRYPTION_KEY to that key.")
            if not path.exists():
                _write_secret(path, new_key())
            vault = Vault(path.read_text(encoding="utf-8"))
        if (cipher := vault.unlock(connection)) is None:
            vault.keep(connection, INSTALLATION, cipher := Cipher())
            AuditLog(database, cipher).begin(connection)
    return vault, cipher


def rotate_key(ledger: Ledger, settings: Settings, actor: Actor, key: str | None) -> int:
    """Wrap every data key under `key`, or under a generated one where the key lives in the data folder."""
    in_file = settings.encryption_key is None
    if key is None and not in_file:
        raise Misconfigured("Set COUNTERSIGN_NEW_ENCRYPTION_KEY to the new key, after storing it safely.")
    key = key or new_key()
    successor, path = Vault(key), _key_file(settings)
    pending = path.with_suffix(".new")
    with ledger.write(patient=True) as connection:
        count = ledger.vault.rotate(connection, successor)
        ledger.record(connection, actor, "encryption.rotated", data_keys=count)
        if in_file:  # On disk before the commit, so that a crash cannot leave data with no key.
            _write_secret(pending, key)
        ledger.jobs.enqueue(connection, "purge")
    if in_file:
        with suppress(FileNotFoundError):  # A process that started just now has done it.
            pending.replace(path)
    ledger.database.forget_deleted()
    return count


def _finish_rotation(connection: Connection, path: Path) -> None:
    """A rotation that was cut off after its commit has left the right key beside the old one."""
    with suppress(FileNotFoundError, Misconfigured):  # There was none, or it was cut off before its commit.
        pending = path.with_suffix(".new")
        if Vault(pending.read_text(encoding="utf-8")).unlock(connection):
            pending.replace(path)


def _key_file(settings: Settings) -> Path:
    return settings.data_dir / "encryption.key"


def _write_secret(path: Path, secret: str) -> None:
    with open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secret + "\n")
        file.flush()
        os.fsync(file.fileno())
    if os.name == "posix":  # Or a power cut could lose the file's name.
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
