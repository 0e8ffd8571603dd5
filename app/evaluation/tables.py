"""Results as plain text, for a terminal."""

from collections.abc import Iterator, Mapping

from app.evaluation.night import Nights
from app.evaluation.paper import PaperTables
from app.evaluation.rates import Estimate, Summary

_COLUMNS = {
    "skilled_eer": "EER",
    "genuine_accepted": "genuine accepted",
    "genuine_rejected": "genuine rejected",
    "skilled_accepted": "forged accepted",
    "random_accepted": "others accepted",
}


def night_lines(nights: Nights) -> Iterator[str]:
    yield f"\nReferences: {nights.references}"
    yield f"{nights.genuine} genuine: {nights.genuine_accepted:.1%} accepted, {nights.genuine_rejected:.1%} rejected"
    yield f"{nights.forged} forged: {nights.forged_accepted:.2%} accepted"
    yield "  budget     held   forged money stopped   by risk alone   expected loss        loss"
    for one in nights.budgets:
        shares = f"{one.share:8.1%}{one.held:9.1%}{one.stopped:23.1%}{one.stopped_by_risk:16.1%}"
        yield f"{shares}{one.expected_loss:16,.0f}{one.loss:12,.0f}"


def summary_lines(summary: Summary) -> Iterator[str]:
    rows: dict[str, Mapping[str, float]] = {
        name: {field: figure.value for field, figure in figures if isinstance(figure, Estimate)}
        for name, figures in summary.sets.items()
    }
    if len(rows) > 1:
        rows["mean of sets"] = summary.mean_of_sets
    width = max(map(len, rows))
    yield f"\nReferences: {summary.references}; clerk forgeries: {summary.forgeries}; in percent"
    yield " " * width + "".join(f"{title:>18}" for title in _COLUMNS.values())
    for name, row in rows.items():
        cells = (f"{100 * row[field]:.2f}" if field in row else "-" for field in _COLUMNS)
        yield name.ljust(width) + "".join(f"{cell:>18}" for cell in cells)


def paper_lines(tables: PaperTables) -> Iterator[str]:
    for title, rows in ("1, one account at a time", tables.one_at_a_time), ("2, all at once", tables.all_at_once):
        yield f"\nTable {title}: P(T1), P(T2) and reliability"
        yield f"true false{'published':>22}{'literal rules':>22}{'our rules':>22}"
        for row in rows:
            cells = (
                f"{o.type_1:.3f} {o.type_2:.3f} {o.reliability:.3f}" for o in (row.published, row.literal, row.ours)
            )
            yield f"{row.references:4}{row.forgeries:6}" + "".join(f"{cell:>22}" for cell in cells)
