"""The defaults of `XCSAgent` that follow what the agent senses."""

from math import prod
from typing import Any

from evorules.agents.interface import Interface

# Sensors that tell the state exactly: payoffs can be predicted exactly, so the GA can generalise.
_EXACT = {
    "gamma": 0.95,
    "exploration": 0.8,
    "trace_decay": 0.0,
    "gradient": False,
    "beta": 0.2,
    "theta_ga": 25,
    "mutation_rate": 0.02,
    "spread": 0.0,
}
# One numbered state. Numbers say nothing of likeness, so the rules stay a table, and average noise.
_NUMBERED = {"gamma": 0.99, "trace_decay": 0.5, "beta": 0.03, "mutation_rate": 0.0}
# Bins and memory both let different states look alike. One-step payoffs then mislead, and the GA
# favours rules that are safely vague, so payoffs come from whole trails and breeding is rare.
_BINNED = {
    "gamma": 0.98,
    "beta": 0.1,
    "trace_decay": 1.0,
    "gradient": True,
    "theta_ga": 20_000,
    "spread": 0.15,
}
_REMEMBERING = {
    "gamma": 0.75,
    "exploration": 0.5,
    "trace_decay": 1.0,
    "beta": 0.02,
    "theta_ga": 20_000,
    "p_wildcard": 0.0,
}
_COPIES_PER_NICHE = 10


def defaults_for(interface: Interface) -> dict[str, Any]:
    encoding = interface.sensors.encoding
    sizes = [attribute.n_values for attribute in encoding.attributes]
    situations = min(prod(sizes), max(sum(sizes), 400 if len(encoding.ordered) else 50))
    size = _COPIES_PER_NICHE * situations * len(interface.moves) * 2**interface.n_bits
    defaults = _EXACT | {
        "population_size": min(max(size, 1000), 100_000),
        "p_wildcard": max(1 - 12 / len(sizes), 0.3),
    }
    if len(encoding.ordered):
        defaults |= _BINNED | {"p_wildcard": max(1 - 4 / len(sizes), 0.0)}
    elif len(sizes) == 1:
        defaults |= _NUMBERED | {"p_wildcard": 0.0}
    return defaults | _REMEMBERING if interface.n_bits else defaults
