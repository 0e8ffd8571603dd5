"""An evaluation as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Sequence
from importlib.resources import files

import numpy as np
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure
from scipy.special import ndtri

from app.evaluation.evaluation import Evaluation, Run
from app.evaluation.night import Nights
from app.evaluation.rates import scores, trade_off
from app.evaluation.trials import UNUSABLE_SCORE, Kind

_KINDS: dict[Kind, tuple[str, str]] = {
    "genuine": ("Genuine", "#0072b2"),
    "skilled": ("Skilled forgeries", "#d55e00"),
    "random": ("Other people", "#777777"),
}
_PERCENT_TICKS = np.array([0.1, 0.5, 1, 2, 5, 10, 20, 40, 60])


def html_report(evaluation: Evaluation) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["percent"] = lambda share: f"{100 * share:.2f}"
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return template.render(evaluation=evaluation, det_curves=_det_curves, histogram=_histogram, money=_money_stopped)


def _money_stopped(all_nights: Sequence[Nights]) -> str:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for nights in all_nights:
        held, stopped = np.transpose([(100 * one.held, 100 * one.stopped) for one in nights.budgets])
        axes.plot(held, stopped, marker="o", markersize=3, label=str(nights.references))
    axes.axvline(2, color="#999999", linestyle=":")
    axes.set(xlim=(0, 20), ylim=(0, 100), xlabel="Cheques that people look at, %", ylabel="Forged money stopped, %")
    axes.legend(title="References", loc="lower right")
    axes.grid(alpha=0.3)
    return _data_url(figure)


def _det_curves(runs: Sequence[Run], kind: Kind) -> str:
    """On normal-deviate axes, where normally distributed scores give a straight line."""
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes, ticks = figure.subplots(), ndtri(_PERCENT_TICKS / 100)
    for run in runs:
        genuine, forged = scores(run.trials, "genuine"), scores(run.trials, kind)
        if len(forged):
            axes.plot(*ndtri(np.clip(trade_off(genuine, forged), 1e-5, 1 - 1e-5)), label=str(run.references))
    if axes.lines:
        axes.legend(title="References")
    axes.axline((0, 0), slope=1, color="#999999", linestyle=":")
    labels, limits = [f"{tick:g}" for tick in _PERCENT_TICKS], (ticks[0] - 0.3, ticks[-1])
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=limits, ylim=limits, title=_KINDS[kind][0], xlabel="Accepted, %", ylabel="Genuine not accepted, %")
    axes.grid(alpha=0.3)
    return _data_url(figure)


def _histogram(run: Run) -> str:
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    axes = figure.subplots()
    scored = [trial for trial in run.trials if trial.score != UNUSABLE_SCORE]
    bins = np.histogram_bin_edges([trial.score for trial in scored], 80).tolist()
    for kind, (label, colour) in _KINDS.items():
        if len(values := scores(scored, kind)):
            axes.hist(values, bins, density=True, histtype="stepfilled", alpha=0.5, color=colour, label=label)
    for (name, level), style in zip(run.thresholds.items(), ("-", "--"), strict=True):
        axes.axvline(level, color="black", linestyle=style, linewidth=1, label=f"{name.title()} threshold")
    axes.set(xlabel="Score", yticks=[])
    axes.legend()
    return _data_url(figure)


def _data_url(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"
