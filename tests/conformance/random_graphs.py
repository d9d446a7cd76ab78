"""Graphs without tokens that reuse, slice and overwrite tensors at random, and their values."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
ROWS = 40
WIDTH = 32
LAYERS = 2


@dataclass(frozen=True)
class Piece:
    tensor: str
    rows: range
    cols: range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.cols)

    @property
    def index(self) -> Any:
        return np.ix_(self.rows, self.cols)

    def text(self) -> str:
        rows, cols = self.rows, self.cols
        return f"{self.tensor}[{rows.start}:{rows.stop}:{rows.step}, {cols.start}:{cols.stop}]"


def normalised(x: Array) -> Any:
    return x / np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-5)


def attention(queries: Array, keys: Array, values: Array) -> Any:
    q, k, v = (x.reshape(ROWS, -1, 16).swapaxes(0, 1) for x in (queries, keys, values))
    scores = q @ k.swapaxes(1, 2) / 4
    shares = np.exp(scores - scores.max(axis=2, keepdims=True))
    return (shares / shares.sum(axis=2, keepdims=True) @ v).swapaxes(0, 1).reshape(ROWS, -1)


@dataclass
class Step:
    keys: dict[str, Any]
    inputs: list[Piece]
    function: Callable[..., Any]  # of the inputs, and then the weights
    weights: tuple[int, ...] = ()  # their shape
    cols: int = 0  # of the result, if it cannot replace an input


class RandomGraph:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._normal = np.random.default_rng(seed).standard_normal
        self.input = self._normal((ROWS, 2 * WIDTH), dtype=np.float32)
        self.weights: dict[str, Array] = {"unused": self.input}
        self._shapes = {"x": (ROWS, 2 * WIDTH)}
        self._last = Piece("x", range(ROWS), range(2 * WIDTH))
        self._read = {"x"}
        before, block, after = (
            [self._add(loops) for _ in range(6)] for loops in (False, True, False)
        )
        self._run = [(step, 0) for step in before]
        self._run += [(step, layer) for layer in range(LAYERS) for step in block]
        self._run += [(step, 0) for step in after]
        self._outputs = [
            name
            for name in list(self._shapes)[1:]
            if name not in self._read or name == self._last.tensor or self._random.random() < 0.1
        ]
        tensors = [
            {"name": name, "rows": rows, "cols": cols, "input": name == "x"}
            | {"output": name in self._outputs}
            for name, (rows, cols) in self._shapes.items()
        ]
        lines = [[step.keys for step, _ in steps] for steps in (before, block, after)]
        operators = [*lines[0], {"repeat": LAYERS, "operators": lines[1]}, *lines[2]]
        self.section = {"rows": ROWS, "tensors": tensors, "operators": operators}

    def outputs(self) -> dict[str, Array]:
        values = {name: np.zeros(shape) for name, shape in self._shapes.items()}
        values["x"][:] = self.input
        for (step, out), layer in self._run:
            operands = [values[piece.tensor][piece.index] for piece in step.inputs]
            if step.weights:
                operands.append(self.weights[step.keys["weights"].format(layer=layer)])
            values[out.tensor][out.index] = step.function(*operands)
        return {name: values[name] for name in self._outputs}

    def _piece(self, rows: int, cols: int, steps: bool = True) -> Piece | None:
        names = [name for name, has in self._shapes.items() if has[0] >= rows and has[1] >= cols]
        if not names:
            return None
        name = self._random.choice(names[-4:])
        height, width = self._shapes[name]
        step = self._random.choice([1, height // rows]) if steps else 1
        top = self._random.choice([0, height - rows * step])
        left = self._random.choice([0, width - cols])
        return Piece(name, range(top, top + rows * step, step), range(left, left + cols))

    def _step(self, a: Piece) -> Step:
        rows, cols = a.shape
        b, c = (self._piece(rows, cols) or a for _ in range(2))
        wide = self._random.choice([WIDTH, 2 * WIDTH])
        first = {"in": a.text()}
        matmul = Step({"op": "matmul", **first}, [a], lambda x, w: x @ w.T, (wide, cols), wide)
        steps = [
            *[matmul] * 4,
            Step({"op": "add", **first, "with": b.text()}, [a, b], np.add),
            Step({"op": "add", "in": b.text(), "with": a.text()}, [b, a], np.add),
            Step({"op": "mul", **first}, [a], np.multiply, (cols,)),
            Step({"op": "relu", **first}, [a], lambda x: np.maximum(x, 0)),
            Step({"op": "convert", **first, "scale": 0.5, "offset": 1}, [a], lambda x: x / 2 + 1),
            Step({"op": "rms_norm", **first}, [a], lambda x, w: normalised(x) * w, (cols,)),
            Step(
                {"op": "silu", **first, "times": b.text()},
                [a, b],
                lambda x, y: x * (1 + np.tanh(x / 2)) / 2 * y,
            ),
        ]
        if a.shape == (ROWS, WIDTH):
            named = {"queries": a.text(), "keys": b.text(), "values": c.text(), "head_dim": 16}
            steps.append(Step({"op": "attention", **named}, [a, b, c], attention, cols=cols))
        return self._random.choice(steps)

    def _target(self, step: Step) -> Piece:
        shape = step.inputs[0].shape[0], step.cols or step.inputs[0].shape[1]
        old = self._random.choice([step.inputs[0], self._piece(*shape, steps=False), None])
        if old and old.tensor != "x" and old.shape == shape and old.rows.step == 1:
            rivals = [each for each in step.inputs if step.cols or each != old]
            if not any(
                each.tensor == old.tensor and set(each.cols) & set(old.cols) for each in rivals
            ):
                return old
        name = f"t{len(self._shapes)}"
        self._shapes[name] = shape
        return Piece(name, range(shape[0]), range(shape[1]))

    def _add(self, loops: bool) -> tuple[Step, Piece]:
        rows = ROWS if loops or self._random.random() < 0.7 else ROWS // 2
        other = self._piece(rows, self._random.choice([WIDTH, 2 * WIDTH]))
        goes_on = self._random.random() < 0.6 and (not loops or self._last.shape[0] == ROWS)
        step = self._step(self._last if goes_on or not other or len(self._shapes) == 1 else other)
        self._read |= {piece.tensor for piece in step.inputs}
        self._last = self._target(step)
        step.keys["out"] = self._last.text()
        if step.weights:
            name = step.keys["weights"] = f"w{len(self.weights)}" + (".{layer}" if loops else "")
            for layer in range(LAYERS):
                values = self._normal(step.weights, dtype=np.float32)
                scale = step.weights[-1] ** -0.5 if step.cols else 1
                self.weights[name.format(layer=layer)] = values * scale
        return step, self._last
