"""The values of `--set NAME=VALUE`."""

import ast
from collections.abc import Iterable
from typing import Any

from evorules.errors import InputError

_WORDS = {"true": True, "false": False, "none": None}


def parse_settings(settings: Iterable[str], option: str = "--set") -> dict[str, Any]:
    """A value is a Python literal, such as 0.5 or [0.9, 0.8], or else plain text."""
    parameters = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not (name and equals):
            raise InputError(f"{option} takes NAME=VALUE, not {setting!r}.")
        try:
            value = ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError):
            value = _WORDS.get(text.lower(), text)
        parameters[name.replace("-", "_")] = value
    return parameters
