"""The `evorules` command."""

import gc
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter

from evorules.cli import commands
from evorules.errors import InputError, MissingExtraError

USAGE_ERROR = 2
INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def build_app() -> App:
    app = App(
        name="evorules",
        help="Evolve readable IF-THEN rules with learning classifier systems.",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        build_app()(list(arguments), exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Keep the flush at exit quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (CycloptsError, InputError, MissingExtraError, OSError) as error:
        print(f"evorules: {error}", file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        print("evorules: interrupted", file=sys.stderr)
        return INTERRUPTED
    return 0


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper) and not sys.stdout.isatty():
        # As with --output. The default for a pipe on Windows can't hold β, or many users' names.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    # Searching the libraries' objects for garbage, above all at exit, takes a fifth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
