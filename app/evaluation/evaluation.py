"""What `countersign evaluate` finds."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from app.domain.errors import Invalid
from app.domain.profiles.evidence import weigh
from app.domain.profiles.profile import FEWEST_REFERENCES
from app.domain.terms import Method
from app.evaluation.night import Nights
from app.evaluation.paper import PaperTables
from app.evaluation.progress import Track, silently
from app.evaluation.rates import Summary, summarise
from app.evaluation.trials import Trial, can_try, open_profile, try_writer
from app.evaluation.writers import Writer, by_set
from app.matching.calibration import Calibration
from app.matching.ladder import Thresholds


class Run(Summary):
    thresholds: dict[str, float]
    writers_left_out: int = Field(description="They have too few signatures for this many references and forgeries.")
    trials: list[Trial] = Field(exclude=True)


class Evaluation(BaseModel):
    method: Method
    method_version: str
    calibration: str
    writers: int
    signatures: int
    unusable: dict[str, str] = Field(description="Files that could not be read, and why. Each counts as rejected.")
    runs: list[Run] = []
    paper: PaperTables | None = None
    nights: list[Nights] = []

    @classmethod
    def on(cls, writers: Sequence[Writer], method: Method, calibration: Calibration) -> Evaluation:
        return cls(
            method=method,
            method_version=calibration.method,
            calibration=calibration.version,
            writers=len(writers),
            signatures=sum(len(writer.genuine) + len(writer.forged) for writer in writers),
            unusable={file.file: file.cause for writer in writers for file in writer.unusable},
        )


def check_references(references: int, method: Method) -> None:
    if references < FEWEST_REFERENCES[method]:
        raise Invalid("too_few_references", f"`{method}` needs at least {FEWEST_REFERENCES[method]} references.")


def run(
    writers: Sequence[Writer],
    references: int,
    forgeries: int,
    method: Method,
    calibration: Calibration,
    track: Track = silently,
) -> Run:
    check_references(references, method)
    sets, tried = by_set(writers), [writer for writer in writers if can_try(writer, references, forgeries)]
    if not tried:
        needed = f"more than {references} usable genuine signatures" + f" and {forgeries} forgeries" * bool(forgeries)
        raise Invalid("too_little_data", f"No writer has {needed}, so there is nothing to try.")
    trials = [
        trial
        for writer in track(tried, description=f"Trying {references} references")
        for trial in try_writer(writer, sets[writer.set], references, forgeries, method, calibration)
    ]
    thresholds = Thresholds(0, 0)
    if method == "strokes":  # Those of the first writer's channel, which is everybody's unless the files are mixed.
        thresholds = weigh(
            tried[0].genuine[-1].specimen, open_profile(tried[0], references, 0, calibration), calibration
        ).thresholds
    summary = dict(summarise(trials, references, forgeries))
    return Run(**summary, thresholds=thresholds._asdict(), writers_left_out=len(writers) - len(tried), trials=trials)
