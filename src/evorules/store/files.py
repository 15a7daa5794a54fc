"""Model files: one JSON format for every estimator and agent. Loading one runs no code from it."""

import hashlib
import json
from pathlib import Path
from typing import Any

import evorules
from evorules.data.reading.options import check_remembered
from evorules.errors import InputError
from evorules.store.output import PathLike, replacing
from evorules.store.upgrades import FORMAT_VERSION, upgraded
from evorules.store.values import from_json, to_json

FORMAT = "evorules-model"

# What goes wrong when data of the wrong shape meets `restore_state`.
_SIGNS_OF_BAD_DATA = (
    ArithmeticError,
    AttributeError,
    LookupError,
    MemoryError,
    RecursionError,
    TypeError,
    ValueError,
)


def save(model: Any, path: PathLike) -> None:
    """Write a fitted estimator or agent to a file. If that fails, an older file stays intact."""
    name = type(model).__name__
    if _model_class(name) is not type(model):
        raise InputError(f"save takes one of evorules' own models and then a path, not a {name}.")
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "model": name,
        "parameters": {
            key: _parameter_to_json(key, value) for key, value in model.get_params().items()
        },
        "state": to_json(model.export_state()),
    }
    texts = {key: _canonical(value) for key, value in document.items()}
    with replacing(path) as file:
        # A line for each key, so that `head` shows what the file is.
        file.write("{\n")
        for key, text in texts.items():
            file.writelines([f'"{key}": ', text, ",\n"])
        file.write(f'"checksum": "{_checksum_of(texts)}"\n}}\n')


def load(path: PathLike) -> Any:
    """Read a model that `save` wrote. It predicts, and goes on learning, just as it would have."""
    document = _read_document(path)
    model_class = _model_class(document.get("model"))
    if model_class is None:
        raise InputError(f"{path} holds an unknown kind of model, {document.get('model')!r}.")
    try:
        model = model_class(**from_json(document["parameters"]))
        model.restore_state(upgraded(from_json(document["state"]), document["format_version"]))
        if hasattr(model, "reading_"):
            check_remembered(model.reading_)
    except _SIGNS_OF_BAD_DATA as error:
        reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{path} does not hold a valid model. {reason}") from error
    return model


def checksum(document: dict[str, Any]) -> str:
    """A hash of the content, which spacing, line ends and the order of keys do not change."""
    return _checksum_of({key: _canonical(document[key]) for key in document if key != "checksum"})


def _checksum_of(texts: dict[str, str]) -> str:
    """That of a document's `_canonical` text, from the texts of its values."""
    digest = hashlib.sha256()
    for place, key in enumerate(sorted(texts)):
        digest.update(f"{',' if place else '{'}{_canonical(key)}:".encode())
        digest.update(texts[key].encode())
    digest.update(b"}")
    return "sha256:" + digest.hexdigest()


def _canonical(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, sort_keys=True)


def _model_class(name: Any) -> Any:
    exported = getattr(evorules, name) if name in evorules.__all__ else None
    return exported if hasattr(exported, "restore_state") else None


def _parameter_to_json(name: str, value: Any) -> Any:
    try:
        return to_json(value)
    except InputError as error:
        raise InputError(f"Cannot save the parameter {name}: {error}.") from None


def _read_document(path: PathLike) -> dict[str, Any]:
    not_a_model = InputError(f"{path} is not an evorules model file. `evorules fit` writes those.")
    try:
        with Path(path).expanduser().open("rb") as file:
            # A large table given by mistake need not be read to its end.
            start = file.read(64)
            if start.strip() and b"{" not in start:
                raise not_a_model
            content = start + file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        document = json.loads(content)
        is_intact = isinstance(document, dict) and document.get("checksum") == checksum(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is cut short, damaged, or not a model file: {error}") from None

    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise not_a_model
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, from a newer evorules. This one reads up to "
            f"version {FORMAT_VERSION}. Upgrade evorules."
        )
    if not (isinstance(version, int) and version >= 1 and is_intact):
        raise InputError(f"{path} was edited or damaged: it does not match its checksum.")
    return document
