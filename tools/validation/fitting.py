"""Least squares on the logarithms of times, with few simulations.

Each round simulates one step in each parameter, and then searches a local model: a time is a sum of
parts, each in proportion to one parameter or to its inverse.
"""

import math
from collections.abc import Callable

from measurements import Row
from preset import Values
from simulator import Simulator

PROBE = 1.15  # the factor of a step
REACH = 2.5  # of the local model, as a factor
LEAST_GAIN = 0.02  # of the misfit, that is worth another round
# Draws a parameter that the rows leave open to the middle of its range, wherever the fit started.
PULL = 0.02

Slowness = list[float]  # of each row: the simulated time over the measured one


def slowness(simulator: Simulator, rows: list[Row], values: Values) -> Slowness:
    figures = simulator.figures(rows, values, short=True)
    return [
        row.value / figure if row.metric.is_rate else figure / row.value
        for row, figure in zip(rows, figures, strict=True)
    ]


def with_value(values: Values, index: int, value: float) -> Values:
    return (*values[:index], value, *values[index + 1 :])


class Fit:
    def __init__(self, simulator: Simulator, rows: list[Row]) -> None:
        self.simulator = simulator
        self.rows = rows
        self.preset = simulator.preset
        self.middles = [math.sqrt(each.lowest * each.highest) for each in self.preset.parameters]

    def run(self, rounds: int) -> Values:
        values = self.preset.values
        for _ in range(rounds):
            before = self.simulated_misfit(values)
            model = self.local_model(values)
            for reach in (REACH, REACH**0.25):
                trial = self.preset.rounded(self.search(model, values, reach))
                if self.misfit(model(trial), trial) > (1 - LEAST_GAIN) * before:
                    return values
                if self.simulated_misfit(trial) < before:
                    values = trial
                    break
            else:
                break
        return values

    def nearby_best(self) -> Values:
        """The local model's best, for rows that the preset's own values nearly fit."""
        start = self.preset.values
        return self.preset.rounded(self.search(self.local_model(start), start, REACH))

    def misfit(self, ratios: Slowness, values: Values) -> float:
        errors = [
            math.log(max(ratio, 1e-3)) / row.tolerance
            for row, ratio in zip(self.rows, ratios, strict=True)
        ]
        drifts = [math.log(v / middle) for v, middle in zip(values, self.middles, strict=True)]
        return sum(error**2 for error in errors) + PULL * sum(drift**2 for drift in drifts)

    def simulated_misfit(self, values: Values) -> float:
        return self.misfit(slowness(self.simulator, self.rows, values), values)

    def local_model(self, around: Values) -> Callable[[Values], Slowness]:
        base = slowness(self.simulator, self.rows, around)
        terms = []
        for index, (value, middle) in enumerate(zip(around, self.middles, strict=True)):
            step = max(value * (PROBE - 1), float(self.preset.parameters[index].is_whole))
            probe = with_value(around, index, value - step if value > middle else value + step)
            probe = self.preset.rounded(probe)
            if probe[index] == value:
                continue
            moved = slowness(self.simulator, self.rows, probe)
            power = 1 if (sum(moved) > sum(base)) == (probe[index] > value) else -1
            growth = (probe[index] / value) ** power - 1
            parts = [(after - before) / growth for before, after in zip(base, moved, strict=True)]
            terms.append((index, power, parts))

        def model(values: Values) -> Slowness:
            ratios = base
            for index, power, parts in terms:
                growth = (values[index] / around[index]) ** power - 1
                ratios = [ratio + growth * part for ratio, part in zip(ratios, parts, strict=True)]
            return ratios

        return model

    def search(self, model: Callable[[Values], Slowness], start: Values, reach: float) -> Values:
        """One parameter at a time, in ever smaller steps."""
        values, factor = start, reach
        while factor > 1.001:
            trials = [values]
            for index, parameter in enumerate(self.preset.parameters):
                lowest = max(parameter.lowest, start[index] / reach)
                highest = min(parameter.highest, start[index] * reach)
                trials.append(with_value(values, index, min(values[index] * factor, highest)))
                trials.append(with_value(values, index, max(values[index] / factor, lowest)))
            best = min(trials, key=lambda trial: self.misfit(model(trial), trial))
            if best == values:
                factor = math.sqrt(factor)
            values = best
        return values
