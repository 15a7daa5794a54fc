"""From a Gymnasium observation to a row of codes. Each number in it is one sensor."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces

from evorules.agents.names import checked_names
from evorules.data.attributes import FIRST_VALUE, Attribute
from evorules.data.binning import edges_between
from evorules.data.encoding import Encoding
from evorules.errors import InputError
from evorules.jit import kernel
from evorules.limits import MAX_CATEGORIES, check_limit
from evorules.parameters import whole

Form = list[Any]
"""["array", shape], ["tuple", [form, ...]] or ["dict", [[key, form], ...]]."""

# Some environments write "unbounded" as the largest float.
_NO_BOUND = 1e30
_NOTHING = np.empty(0, np.int64)


class Sensor(NamedTuple):
    name: str
    kind: str  # "category", "integer" or "real"
    low: Any
    high: Any


def describe(space: Any, name: str = "") -> tuple[Form, list[Sensor]]:
    """How a space's observations nest, and their sensors in order."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        is_dict = isinstance(space, spaces.Dict)
        keys: list[Any] = list(space.spaces) if is_dict else list(range(len(space)))
        stem = name or ("" if is_dict else "sensor")
        parts = [describe(space[key], f"{stem}_{key}" if stem else str(key)) for key in keys]
        forms = [form for form, _ in parts]
        pairs = [[key, form] for key, form in zip(keys, forms, strict=True)]
        sensors = [sensor for _, sensors in parts for sensor in sensors]
        return ["dict", pairs] if is_dict else ["tuple", forms], sensors
    kind, lows, highs = _ranges(space)
    check_limit("columns", lows.size)
    names = ("_".join(map(str, (name or "sensor", *place))) for place in np.ndindex(lows.shape))
    bounds = zip(names, lows.ravel().tolist(), highs.ravel().tolist(), strict=True)
    return ["array", list(lows.shape)], [Sensor(n, kind, low, high) for n, low, high in bounds]


def _ranges(space: Any) -> tuple[str, np.ndarray, np.ndarray]:
    if isinstance(space, spaces.Box):
        kind = "real" if space.low.dtype.kind == "f" else "integer"
        return kind, space.low.astype(float), space.high.astype(float)
    if isinstance(space, spaces.MultiBinary):
        return "category", np.zeros(space.shape, int), np.ones(space.shape, int)
    if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        raise InputError(
            f"An agent cannot observe {space}. Use Discrete, MultiDiscrete, MultiBinary or Box, "
            "or a Tuple or Dict of those."
        )
    sizes = np.array(space.n if isinstance(space, spaces.Discrete) else space.nvec, np.int64)
    if sizes.max() > MAX_CATEGORIES:
        raise InputError(
            f"A sensor with {sizes.max():,} values is past the limit of {MAX_CATEGORIES:,}. "
            "Split it into a MultiDiscrete, or observe it as a Box."
        )
    lows = np.array(space.start, np.int64)
    return "category", lows, np.array(lows + sizes - 1)


def flatten(form: Form, observation: Any) -> np.ndarray:
    """An observation's numbers. Raises ValueError, TypeError or KeyError if it has another form."""
    kind, parts = form
    if kind == "array":
        array = np.asarray(observation)
        if list(array.shape) != parts or array.dtype.kind not in "biuf":
            raise ValueError(f"expected numbers of shape {tuple(parts)}")
        return array.astype(np.float64 if array.dtype.kind == "f" else np.int64).ravel()
    if len(observation) != len(parts):
        raise ValueError(f"expected a {kind} of {len(parts)} parts")
    pairs = parts if kind == "dict" else enumerate(parts)
    return np.concatenate([_NOTHING, *(flatten(part, observation[key]) for key, part in pairs)])


def needs_sample(sensor: Sensor, n_bins: int) -> bool:
    """Whether a sensor has too many values to keep them all apart."""
    return sensor.kind == "real" or (
        sensor.kind == "integer" and sensor.high - sensor.low >= n_bins
    )


def _edges(sensor: Sensor, values: np.ndarray, n_bins: int) -> np.ndarray:
    """Half the bins follow a sample, and half span the range, as a good policy may go elsewhere."""
    if not needs_sample(sensor, n_bins):
        return np.arange(sensor.low, sensor.high)
    values = values[np.abs(values) < _NO_BOUND]
    least, most = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    margin = (most - least) / 2 or max(abs(most), 1.0)
    low = sensor.low if sensor.low > -_NO_BOUND else min(least, sensor.high) - margin
    high = sensor.high if sensor.high < _NO_BOUND else max(most, sensor.low) + margin
    n_marks = max(n_bins // 2, 2)
    middles = (np.arange(n_marks) + 0.5) / n_marks
    if len(np.unique(values)) > n_marks:
        values = np.quantile(values, middles, method="nearest")
    return np.union1d(_round_edges(values), _round_edges(low + middles * (high - low)))


def _round_edges(marks: np.ndarray) -> np.ndarray:
    """A round number near the middle of each two neighbouring marks."""
    marks = np.unique(marks)
    margin = np.diff(marks) / 4
    return edges_between(marks[:-1] + margin, marks[1:] - margin)


class Sensors:
    """`firsts` holds each nominal sensor's lowest value, and None for each ordered one."""

    def __init__(self, form: Form, attributes: Sequence[Attribute], firsts: Sequence[Any]) -> None:
        self.form, self.encoding, self.firsts = form, Encoding(attributes), list(firsts)
        self._lows = np.array([first or 0 for first in firsts], np.int64)
        self._sizes = self.encoding.n_codes - FIRST_VALUE

    @classmethod
    def fit(cls, space: Any, names: dict[str, Any], sample: Sequence[Any], n_bins: int) -> Self:
        """`sample` holds observations, and `names` is what `names_in` gives."""
        form, sensors = describe(space)
        check_limit("columns", len(sensors))
        if not sensors:
            raise InputError(f"The observation space {space} has nothing to sense.")
        titles = names.get("sensor_names", [sensor.name for sensor in sensors])
        titles = checked_names("sensor_names", titles, len(sensors))
        labels = dict(enumerate(names.get("sensor_values", ())))
        numbers = np.array([_numbers(form, each) for each in sample], float)
        numbers = numbers.reshape(len(sample), len(sensors))
        attributes = []
        for place, (sensor, title) in enumerate(zip(sensors, titles, strict=True)):
            if sensor.kind == "category":
                values: Any = range(sensor.low, sensor.high + 1)
                if labels.get(place) is not None:
                    values = checked_names("sensor_values", labels[place], len(values))
                attributes.append(Attribute(title, "category", categories=tuple(values)))
            else:
                has_missing = bool(np.isnan(numbers[:, place]).any())
                edges = _edges(sensor, numbers[:, place], n_bins)
                attributes.append(Attribute(title, "number", has_missing, edges))
        return cls(form, attributes, [s.low if s.kind == "category" else None for s in sensors])

    def __len__(self) -> int:
        return len(self.firsts)

    def suits(self, space: Any) -> bool:
        form, sensors = describe(space)
        ranges = [(s.low, s.high) if s.kind == "category" else None for s in sensors]
        return form == self.form and ranges == list(map(self._range, range(len(self))))

    def _range(self, place: int) -> tuple[int, int] | None:
        first = self.firsts[place]
        return None if first is None else (first, first + int(self._sizes[place]) - 1)

    def write(self, observation: Any, row: np.ndarray) -> None:
        """Put an observation's codes at the start of `row`."""
        values, encoding = _numbers(self.form, observation), self.encoding
        if len(encoding.nominal):
            stray = _write_categories(values, encoding.nominal, self._lows, self._sizes, row)
            if stray >= 0:
                low = self._lows[stray]
                raise InputError(
                    f"Sensor {encoding.names[stray]!r} takes whole numbers from {low} to "
                    f"{low + self._sizes[stray] - 1}, not {values[stray]}."
                )
            values = values[encoding.ordered]
        if len(values):
            encoding.bin(values.astype(np.float64, copy=False)[None], row[None])

    def to_data(self) -> dict[str, Any]:
        return {"form": self.form, "columns": self.encoding.to_data(), "firsts": self.firsts}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        attributes = Encoding.from_data(data["columns"]).attributes
        if _size(data["form"]) != len(attributes) or not all(a.n_values for a in attributes):
            raise InputError("The form of an observation does not agree with the sensors.")
        firsts = [
            None if attribute.ordered else whole("A sensor's lowest value", first, -(2**62))
            for attribute, first in zip(attributes, data["firsts"], strict=True)
        ]
        return cls(data["form"], attributes, firsts)


@kernel
def _write_categories(
    values: np.ndarray, places: np.ndarray, lows: np.ndarray, sizes: np.ndarray, row: np.ndarray
) -> int:
    """Returns the first of the `places` whose value is not in its range, or -1."""
    for place in places:
        number = values[place] - lows[place]
        if not (0 <= number < sizes[place] and number == int(number)):
            return place
        row[place] = FIRST_VALUE + number
    return -1


def _numbers(form: Form, observation: Any) -> np.ndarray:
    try:
        return flatten(form, observation)
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(
            f"The observation {observation!r:.200} does not fit the agent's sensors: {error}."
        ) from None


def _size(form: Form) -> int:
    kind, parts = form
    if kind == "array":
        return int(np.prod([whole("A shape", length, 0, 2**20) for length in parts], dtype=object))
    return sum(_size(part[1] if kind == "dict" else part) for part in parts)
