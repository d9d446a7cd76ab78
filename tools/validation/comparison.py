"""Each published row beside its simulation, as fitted and as predicted."""

from dataclasses import dataclass

from fitting import Fit
from measurements import Row
from simulator import Simulator


@dataclass(frozen=True)
class Comparison:
    row: Row
    fitted: float  # by the preset as it is shipped
    predicted: float  # by a fit without any row of this model

    def error(self, *, predicted: bool) -> float:
        return (self.predicted if predicted else self.fitted) / self.row.value - 1


def compare(simulator: Simulator, rows: list[Row]) -> list[Comparison]:
    comparisons: list[Comparison] = []
    for model in dict.fromkeys(row.model for row in rows):
        own = [row for row in rows if row.model == model]
        others = [row for row in rows if row.model != model]
        fitted = simulator.figures(own, simulator.preset.values)
        predicted = simulator.figures(own, Fit(simulator, others).nearby_best())
        comparisons += map(Comparison, own, fitted, predicted)
    return comparisons
