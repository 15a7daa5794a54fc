"""Conditions in the form that the search edits: a few slots, each testing one attribute."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition

FREE = -1
MAX_SLOTS = 16


class Drafts(NamedTuple):
    attributes: np.ndarray  # [draft, slot], or FREE
    accepted: np.ndarray  # [draft, slot, code]
    costs: np.ndarray  # [draft, slot]: the length of the test's description, in nats

    @property
    def size(self) -> int:
        return len(self.attributes)

    def take(self, numbers: Sequence[int] | np.ndarray) -> "Drafts":
        return Drafts(*(part.take(numbers, axis=0) for part in self))

    def view(self, span: slice) -> "Drafts":
        return Drafts(*(part[span] for part in self))


def blank_drafts(count: int, n_slots: int, n_codes: int) -> Drafts:
    shape = (count, n_slots)
    return Drafts(np.full(shape, FREE), np.zeros((*shape, n_codes), np.bool_), np.zeros(shape))


def joined(*batches: Drafts) -> Drafts:
    return Drafts(*map(np.concatenate, zip(*batches, strict=True)))


def drafts_of(conditions: Sequence[Condition], n_slots: int, n_codes: int) -> Drafts:
    """Conditions as drafts. Tests beyond the last slot are left out."""
    drafts = blank_drafts(len(conditions), n_slots, n_codes)
    n_bytes, masks = (n_codes + 7) // 8, []
    for number, condition in enumerate(conditions):
        tests = list(condition.items())[:n_slots]
        drafts.attributes[number, : len(tests)] = [attribute for attribute, _ in tests]
        masks += [mask.to_bytes(n_bytes, "little") for _, mask in tests]
    as_bytes = np.frombuffer(b"".join(masks), np.uint8).reshape(-1, n_bytes)
    bits = np.unpackbits(as_bytes, axis=1, count=n_codes, bitorder="little")
    drafts.accepted[drafts.attributes != FREE] = bits
    return drafts


def conditions_of(drafts: Drafts, encoding: Encoding) -> list[Condition]:
    masks = np.packbits(drafts.accepted, axis=2, bitorder="little")
    return [
        {
            attribute: int.from_bytes(masks[number, slot].tobytes(), "little")
            & encoding.attributes[attribute].all_codes
            for attribute, slot in sorted(zip(attributes, range(len(attributes)), strict=True))
            if attribute != FREE
        }
        for number, attributes in enumerate(drafts.attributes.tolist())
    ]
