"""Prometheus metrics: this server's requests, and the whole installation's decisions and queues."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from app.services.audit.overview import read_overview, read_totals
from app.services.installation.bank import Bank

_BUCKETS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 15)


class Metrics(Collector):
    def __init__(self, bank: Bank) -> None:
        self._bank, self._registry = bank, CollectorRegistry()
        self._latency = Histogram(
            "countersign_request_seconds",
            "Time to answer.",
            ["route", "status"],
            registry=self._registry,
            buckets=_BUCKETS,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._latency.labels(route, status).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        overview, (totals, jobs) = read_overview(self._bank.ledger, 1), read_totals(self._bank.ledger)
        decisions = CounterMetricFamily("countersign_decisions", "Validations on all servers.", labels=["decision"])
        for decision in ("accept", "review", "reject"):
            decisions.add_metric([decision], totals.get(decision, 0))
        yield decisions
        items = GaugeMetricFamily("countersign_items", "Items by their disposition now.", labels=["disposition"])
        for disposition in ("pay", "held", "return"):
            items.add_metric([disposition], totals.get(disposition, 0))
        yield items
        yield CounterMetricFamily(
            "countersign_jobs_abandoned", "Jobs given up after all their tries.", totals.get("job_abandoned", 0)
        )
        depth = GaugeMetricFamily("countersign_queue_depth", "What is waiting or in hand.", labels=["queue"])
        depth.add_metric(["compute"], self._bank.pool.depth)
        depth.add_metric(["jobs"], jobs)
        depth.add_metric(["reviews"], overview.open_reviews)
        depth.add_metric(["overdue_reviews"], overview.overdue_reviews)
        depth.add_metric(["proposals"], overview.pending_proposals)
        yield depth

    def text(self) -> bytes:
        return generate_latest(self._registry)
