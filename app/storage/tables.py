"""The schema. The migrations in alembic/ build it, and a test holds the two equal."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    false,
)


class Moment(TypeDecorator[datetime]):
    """Always UTC. SQLite keeps no zone, and PostgreSQL answers in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


Id = String().with_variant(String(collation="C"), "postgresql")  # Byte order, so that a prefix is a range.
Serial = BigInteger().with_variant(Integer(), "sqlite")


def _disposed() -> list[Column[str]]:
    """A validation, its review and its batch item each hold a copy. `queries/dispositions.py` changes all at once."""
    return [
        Column("disposition", Text, nullable=False, server_default="held"),
        Column("disposition_cause", Text, nullable=False, server_default="decision"),
        Column("disposed_by", Text),
        Column("return_reason", Text),
    ]


def _stake() -> list[Column[Any]]:
    return [
        Column("risk", Float, nullable=False, server_default="0"),
        Column("attention", Text, nullable=False, server_default="always"),
    ]


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

data_keys = Table(
    "data_keys",
    metadata,
    Column("owner", Id, primary_key=True),  # A signatory, a batch, a kept cheque, or the installation itself.
    Column("wrapped", LargeBinary, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Id, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("person", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("revoked_at", Moment),
)

signatories = Table(
    "signatories",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text),
    Column("enrolled_at", Moment, nullable=False),
    Column("erased_at", Moment),
    Column("legal_hold", Boolean, nullable=False, default=False),
    Column("profile_version", Integer, nullable=False),
    Column("newest_reference_at", Moment, nullable=False, index=True),
    Column("presented", Integer, nullable=False, default=0),  # The ordinal of their latest signature.
    Column("learned_through", Integer, nullable=False, default=0),  # The last ordinal considered for learning.
    Column("recent_reviews", BigInteger, nullable=False, default=0),  # One bit for each recent verdict.
    Column("often_in_review", Boolean, nullable=False, default=False),
    Column("resembles", Id, index=True),
    Column("lockout", JSON, nullable=False, default=dict),
    Column("image_recipe", Text, nullable=False, server_default=""),  # The one that all their images are under.
    Column("history", JSON, nullable=False, server_default="[]"),  # Of undisputed scores, for their own scale.
    Column("scaled_through", Integer, server_default="0"),  # The last ordinal considered for it. Null once it is full.
    Column("scaled_on", Date),  # The day of its latest signature.
    Index(None, "often_in_review", "id"),
)

# Signatories who sign alike, in both directions. A copy is looked for among the other's signatures too.
look_alikes = Table(
    "look_alikes",
    metadata,
    Column("signatory_id", Id, primary_key=True),
    Column("other_id", Id, primary_key=True),
)

# Derived from the samples, encrypted, and rebuilt when `recipe` is not the running one.
profiles = Table(
    "profiles",
    metadata,
    Column("signatory_id", ForeignKey(signatories.c.id), primary_key=True),
    Column("version", Integer, nullable=False),
    Column("recipe", Text, nullable=False, index=True),
    Column("codes", LargeBinary, nullable=False),
    Column("derived", LargeBinary, nullable=False),
)

images = Table(
    "images",
    metadata,
    Column("id", Id, primary_key=True),  # Of the sample, result or proposal that it shows.
    Column("signatory_id", ForeignKey(signatories.c.id), nullable=False),
    Column("ordinal", Integer),  # Among the signatures that this person presented for validation.
    # The next five serve to find copies.
    Column("original_id", Id),  # The sample or validation that first showed this ink.
    Column("fingerprint", LargeBinary, index=True),
    Column("shelf", Text, key="remembered_as"),
    Column("landmarks", LargeBinary),
    Column("recipe", Text, nullable=False, server_default=""),
    Column("bitmap", LargeBinary, nullable=False),
    Index(None, "signatory_id", "ordinal", unique=True),
    Index(None, "signatory_id", "remembered_as", "ordinal"),
)

samples = Table(
    "samples",
    metadata,
    Column("id", ForeignKey(images.c.id), primary_key=True),
    Column("signatory_id", ForeignKey(signatories.c.id), nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("vouched_by", Text, nullable=False),
    Column("approved_by", Text),
    Column("confirmed_by", Text),  # The second person to say that a card's odd reference is the signatory's.
    Column("made_by", Text),  # Who drew a clerk forgery.
    Column("source_id", Id, index=True),  # The proposal, validation or ex-customer that it came from.
    Column("added_at", Moment, nullable=False),
    Column("retired_at", Moment),
    Column("radius", Integer),
    Column("redundant", Boolean, nullable=False, default=False),
    Column("rival_distance", Integer),
    Column("usefulness", Integer, nullable=False, default=0),
    Column("last_useful_at", Moment),
)

accounts = Table(
    "accounts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("method", Text, nullable=False),
    Column("mandates", JSON, nullable=False),  # Every version, in the order approved.
    Column("lockout", JSON, nullable=False, default=dict),
    Column("opened_at", Moment, nullable=False),
    Column("opened_by", Text, nullable=False),
    Column("closed_at", Moment),
    Column("arrangements", JSON, nullable=False, server_default="{}"),
)

authorities = Table(
    "authorities",
    metadata,
    Column("account_id", ForeignKey(accounts.c.id), primary_key=True),
    Column("signatory_id", ForeignKey(signatories.c.id), primary_key=True, index=True),
    Column("ends_at", Moment),  # When a new mandate, or closing, takes it away.
)

validations = Table(
    "validations",
    metadata,
    Column("id", Id, primary_key=True),
    Column("account_id", ForeignKey(accounts.c.id), nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("decision", Text, nullable=False),
    Column("detail", Text, nullable=False),  # The answer as JSON, less its results.
    Column("transaction_id", Text),
    *_disposed(),
    Index(None, "account_id", "id"),
    Index(None, "account_id", "transaction_id", "id"),
    Index(None, "account_id", "decision", "id"),
)

results = Table(
    "results",
    metadata,
    Column("id", Id, primary_key=True),
    Column("validation_id", ForeignKey(validations.c.id), nullable=False, index=True),
    Column("signatory_id", ForeignKey(signatories.c.id), nullable=False),
    Column("position", Integer, nullable=False),
    Column("detail", Text, nullable=False),
)

reviews = Table(
    "reviews",
    metadata,
    Column("id", Id, primary_key=True),  # Its validation's, unless it is a batch item that failed.
    Column("account_id", Id),
    Column("batch_id", Id),
    Column("reason", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("deadline", Moment, nullable=False),
    Column("claimed_by", Text),
    Column("claimed_until", Moment),
    Column("resolution", Text),
    Column("note", Text),
    Column("resolved_by", Text),
    Column("resolved_at", Moment),
    Column("created_at", Moment),
    Column("position", Integer),
    Column("transaction_id", Text),
    Column("amount", Text),
    Column("size", Float),  # The amount again, to filter by.
    Column("currency", Text),
    Column("message", Text),
    Column("chosen_reason", Text),  # To return it with.
    Column("released_by", Text),
    Column("released_as", Text),
    Column("sampled", Boolean, nullable=False, server_default=false()),
    *_stake(),
    *_disposed(),
    Index(None, "status", "risk", "id"),
    Index(None, "batch_id", "status", "risk", "id"),
    Index(None, "reason", "status", "risk", "id"),
    Index(None, "sampled", "status", "risk", "id"),
    Index(None, "status", "deadline", "id"),
    Index(None, "account_id", "status", "deadline"),
    Index(None, "batch_id", "status", "deadline"),
)

# A held item's whole images, under a key of their own.
kept_cheques = Table(
    "kept_cheques",
    metadata,
    Column("id", Id, primary_key=True),  # Its review's.
    Column("account_id", Id, index=True),
    Column("kept_at", Moment, nullable=False),
    Column("settled_at", Moment, index=True),
    Column("sides", JSON, nullable=False),
    Column("page", Integer),
    Column("front", LargeBinary),
    Column("back", LargeBinary),
)

# Everything that takes a second person: contests and changes.
proposals = Table(
    "proposals",
    metadata,
    Column("id", Id, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("account_id", Id, index=True),
    Column("signatory_id", Id, index=True),
    Column("validation_id", Id, index=True),
    Column("exclusive", Id, unique=True),  # What no second live proposal may be about.
    Column("content", JSON, nullable=False),
    Column("note", Text),
    Column("proposed_by", Text, nullable=False),
    Column("proposed_at", Moment, nullable=False),
    Column("decided_by", Text),
    Column("decided_at", Moment),
    Column("decision_note", Text),
    Index(None, "status", "id"),
)

policies = Table(
    "policies",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("content", Text, nullable=False),
    Column("approved_at", Moment, nullable=False),
)

audit_events = Table(
    "audit_events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("sequence", BigInteger, unique=True),  # With `chain`, set by the sealer once the event is committed.
    Column("at", Moment, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("account_id", Id),
    Column("subject_id", Id),
    Column("detail", Text, nullable=False),
    Column("mac", LargeBinary, nullable=False),
    Column("chain", LargeBinary),
    Index(None, "account_id", "sequence"),
    Index(None, "subject_id", "sequence"),
)

# One row: where the chain ends, signed, so that nobody without the key can have it sealed again from an earlier point.
audit_head = Table(
    "audit_head",
    metadata,
    Column("sequence", BigInteger, primary_key=True, autoincrement=False),
    Column("chain", LargeBinary, nullable=False),
    Column("mac", LargeBinary, nullable=False),
)

daily_totals = Table(
    "tallies",
    metadata,
    Column("day", Date, primary_key=True),
    Column("name", Id, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("payload", LargeBinary, nullable=False),
    Column("resource_id", Id, nullable=False),
    Column("created_at", Moment, nullable=False, index=True),
)

batches = Table(
    "batches",
    metadata,
    Column("id", Id, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("submitted_by", Text, nullable=False),
    Column("submitted_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("findings", JSON, nullable=False),
    Column("total", Integer, nullable=False),
    *(Column(outcome, Integer, nullable=False, default=0) for outcome in ("accept", "review", "reject", "failed")),
    Column("shadow", Boolean, nullable=False, server_default=false()),
    Column("last_done_at", Moment),  # A retry must not spend the budget again on what was held by then.
    Column("live_id", Id),  # For a shadow: the batch in which the same file has gone live already.
    Column("proposed_policy", Id),
    Column("proposed_calibration", Text),  # Its version.
    Column("calibration", Text),  # Its file.
    Column("extra_columns", JSON, nullable=False, server_default="[]"),
)

batch_items = Table(
    "batch_items",
    metadata,
    Column("batch_id", ForeignKey(batches.c.id), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("outcome", Text, nullable=False),  # pending, a decision, failed or cancelled.
    Column("record", Text, nullable=False),
    Column("account_id", Text),
    Column("transaction_id", Text),
    Column("amount", Text),
    Column("currency", Text),
    Column("document", Text),
    Column("validation_id", Id),
    Column("re_presented", Id),
    Column("score", Float),
    Column("code", Text),
    Column("message", Text),
    Column("in_lockout", Boolean, nullable=False, server_default=false()),
    Column("tries", Integer, nullable=False, server_default="0"),  # Those that ended with the process.
    *(Column(name, Text) for name in ("routing_number", "sequence_number", "serial_number")),
    Column("remotely_created", Boolean, nullable=False, server_default=false()),
    Column("extra", JSON, nullable=False, server_default="{}"),
    Column("misread", Boolean, nullable=False, server_default=false()),  # Its fault is in the file itself.
    Column("review_id", Id),
    Column("exposure", Float, nullable=False, server_default="0"),
    *_stake(),
    *_disposed(),
    # A shadow remembers nothing, so it is told which earlier item is the same cheque, and which has the same image.
    Column("same_cheque_as", Integer),
    Column("same_image_as", Integer),
    # For a shadow that tries a proposal: the same item without it.
    *(Column(f"{name}_in_force", Text) for name in ("outcome", "attention", "disposition")),
    Column("risk_in_force", Float),
    Index(None, "batch_id", "outcome", "position"),
    Index(None, "batch_id", "risk", "position"),
)

# A batch's images, encrypted, until each is validated.
batch_uploads = Table(
    "batch_uploads",
    metadata,
    Column("batch_id", ForeignKey(batches.c.id), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),  # Empty before it is sealed, if the file had no front.
    Column("back", LargeBinary),
)

# The job queue on SQLite. On PostgreSQL, procrastinate has tables of its own.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("name", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("tries", Integer, nullable=False, server_default="0"),
    Index(None, "priority", "due_at"),
    sqlite_autoincrement=True,  # Or a process that finishes a job late would delete a new one with the same id.
)
