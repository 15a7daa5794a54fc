"""Change one value of a model file, mend its checksum, and use the model if it still loads.

    NUMBA_DISABLE_JIT=1 python -m tests.store.mutations COUNT [MODEL_CLASS]...

Uncompiled, a kernel that reads out of bounds raises IndexError. COUNT changes are tried on each
class. With 0, every place in the file gets every change, which takes minutes.
"""

import copy
import json
import logging
import math
import random
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from pathlib import Path

from evorules import InputError, load
from evorules.engine.arrays import BYTES, NUMBERS, array_from_text, array_to_text
from evorules.store.files import checksum
from tests.store.samples import CURRENT, NAMES, answers, learn_more, table

REMOVED = object()
NAN = {"$float": "nan"}


def places(data, path=()):
    """The path of each value. A list is represented by its ends."""
    yield path
    if isinstance(data, dict):
        for key, value in data.items():
            yield from places(value, (*path, key))
    elif isinstance(data, list):
        for index in range(len(data)) if len(data) <= 4 else (0, len(data) - 1):
            yield from places(data[index], (*path, index))


def changes(value):
    general = [REMOVED, None, "x", [[]]]
    if isinstance(value, bool):
        return [not value, *general]
    if isinstance(value, int | float):
        return [-1, 0, 0.5, value + 1, value - 1, 70, 2**16, 2**63, 1e300, NAN, *general]
    if isinstance(value, str):
        words = ["", "0", "-1", "f" * 40, "category", "number", "date", 7]
        return [*words, *array_changes(value), *general]
    if isinstance(value, list):
        return [[], value[:-1], value + value[-1:], value[::-1], value * 40, [value], *general]
    return [{}, -1, 2**40, *general]


def array_changes(text):
    """If the text holds an array: other lengths, and other numbers at each end."""
    for dtype, others in (NUMBERS, [-1, 0, 0.5, 70, 2**16, 1e300, math.nan]), (BYTES, [0, 85, 255]):
        try:
            values = array_from_text(text, dtype).tolist()
        except ValueError:
            continue
        lists = [values[:-1], values + values[-1:], values[::-1]]
        lists += [[other, *values[1:]] for other in others]
        lists += [[*values[:-1], other] for other in others]
        return [array_to_text(each, dtype) for each in lists]
    return []


def value_at(data, path):
    for key in path:
        data = data[key]
    return data


def write_changed(document, path, value, file):
    changed = copy.deepcopy(document)
    if value is REMOVED:
        del value_at(changed, path[:-1])[path[-1]]
    else:
        value_at(changed, path[:-1])[path[-1]] = value
    file.write_text(json.dumps(changed | {"checksum": checksum(changed)}))


def use(file):
    model = load(file)
    str(model.rules_)
    answers(model, n_rows=4)
    if hasattr(model, "explain"):
        str(model.explain(table(2)[0]))
    answers(learn_more(model, amount=8), n_rows=4)


def faults(name, count, folder):
    """The changes that end in anything but an InputError."""
    file = folder / "model.json"
    document = json.loads((CURRENT / f"{name}.json").read_text())
    load(CURRENT / f"{name}.json")  # If this were refused, so would every change be.
    mutations = [
        (path, value)
        for part in ("parameters", "state")
        for path in places(document[part], (part,))
        for value in changes(value_at(document, path))
    ]
    for path, value in random.Random(0).sample(mutations, count or len(mutations)):
        write_changed(document, path, value, file)
        try:
            with suppress(InputError):
                use(file)
        except Exception:
            yield f"{name} {path} = {value!r:.60}\n{traceback.format_exc(limit=-1)}"


def main(count, *names):
    logging.disable()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        found = [f for name in names or NAMES for f in faults(name, int(count), Path(folder))]
    print(*found, sep="\n", end="")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
