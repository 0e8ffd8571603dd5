"""Name the signer from the signature alone. It is audited, and never authorises a payment."""

from typing import Literal

from pydantic import BaseModel, Field

from app.domain.roles import Actor
from app.imaging.ink import Reading
from app.matching.search.directed import Measure
from app.services.examiner import Examiner
from app.services.identification.searches import by_enumeration, by_hausdorff, by_shortlist
from app.services.images.reading import read_sample
from app.storage.ids import new_id
from app.storage.ledger import Ledger
from app.storage.queries import accounts, signatories

Search = Literal["shortlist", "hausdorff", "directed"]


class Candidate(BaseModel):
    signatory_id: str
    name: str | None
    account_ids: list[str]
    score: float = Field(description="Higher is nearer: the `strokes` score, or the negated distance.")
    sample_id: str = Field(description="The nearest reference.")
    distance: float = Field(description="To that reference, in the search's own measure.")
    inside_ball: bool | None = Field(description="With `hausdorff`: one of this person's balls holds the signature.")


class Identification(BaseModel):
    id: str
    search: Search
    matched: bool = Field(description="False for a stranger: the first candidate is then merely the least unlike.")
    threshold: float | None = Field(
        description="With `shortlist`: the score that a match needs in a gallery of this size, with this runner-up."
    )
    candidates: list[Candidate] = Field(description="Best first.")
    references_checked: int
    references_total: int


def identify(
    ledger: Ledger, examiner: Examiner, actor: Actor, data: bytes, reading: Reading, search: Search, measure: Measure
) -> Identification:
    specimen = read_sample(data, reading, "image")
    # Whichever search ranks the candidates, only `strokes` can tell a customer from a stranger.
    found = by_strokes = by_shortlist(examiner, specimen)
    if search != "shortlist":
        found = (
            by_hausdorff(examiner, specimen.pattern)
            if search == "hausdorff"
            else by_enumeration(examiner, specimen, measure)
        )
    matches = [hit.signatory_id for hit in by_strokes.hits[:1] if hit.score >= (by_strokes.threshold or 0)]
    ranked = [hit.signatory_id for hit in found.hits]
    with ledger.write() as connection:
        names = {one.id: one.name for one in signatories.among(connection, ranked).values() if not one.erased_at}
        account_ids = accounts.of_signatories(connection, ranked, ledger.now())
        identification = Identification(
            id=new_id("idn"),
            search=search,
            matched=any(name in names and name in matches for name in ranked[:1]) and not specimen.mixed_with_print,
            threshold=found.threshold,
            candidates=[
                Candidate(**hit._asdict(), name=names[hit.signatory_id], account_ids=account_ids[hit.signatory_id])
                for hit in found.hits
                if hit.signatory_id in names
            ],
            references_checked=found.checked,
            references_total=found.references,
        )
        detail = {"search": search, "matched": identification.matched, "candidates": ranked}
        ledger.record(connection, actor, "identification.made", None, identification.id, **detail)
    return identification
