"""Bytes to numbered lines of text, a block at a time."""

import codecs
import io
import math
from collections import deque
from collections.abc import Iterator

from evorules.data.reading.cells import Request
from evorules.data.reading.messages import notice
from evorules.errors import InputError

BLOCK_BYTES = 2**23
LONGEST_LINE = 2**26
# In order of preference; the first two apply only after a byte-order mark. Left to rank them, or
# given more, the detector often misreads short text.
ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]


class Lines:
    """The lines of a stream, without their ends. `number` is that of the last one given out."""

    def __init__(self, stream: io.BufferedIOBase, request: Request, live: bool) -> None:
        self.number = 0
        self.live = live
        self._stream = stream
        self._block_bytes = BLOCK_BYTES
        self._pending: deque[str] = deque()
        self._blocks = self._split(
            self._decode(request.options.encoding, "replace" if request.streaming else "strict")
        )

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        if not self.wait():
            raise StopIteration
        self.number += 1
        return self._pending.popleft()

    def wait(self, count: int = 1) -> bool:
        """Read until `count` lines are at hand. False if the stream ends first."""
        while len(self._pending) < count:
            if (block := next(self._blocks, None)) is None:
                return False
            self._pending.extend(block)
        return True

    def expect_columns(self, count: int) -> None:
        """Each column of each block has a fixed cost, so a wide table gets larger blocks."""
        self._block_bytes = BLOCK_BYTES * min(max(count // 100, 1), 8)

    def at_hand(self) -> deque[str]:
        """The lines that have been read and not yet given out."""
        return self._pending

    def skip_all_at_hand(self) -> None:
        self.number += len(self._pending)
        self._pending.clear()

    def _decode(self, encoding: str | None, errors: str) -> Iterator[str]:
        decoder = _decoder(encoding, errors) if encoding else None
        read = self._stream.read1 if self.live else self._stream.read
        try:
            while block := read(self._block_bytes):
                # Plain ASCII says nothing about the encoding, so the choice waits for more.
                if decoder is None and not block.isascii():
                    block += self._rest_of_character(block)
                    encoding = _encoding_of(block)
                    decoder = _decoder(encoding, errors)
                yield decoder.decode(block) if decoder else block.decode("ascii")
            yield decoder.decode(b"", final=True) if decoder else ""
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line = self.number + len(self._pending) + before.count(b"\n") + 1
            raise InputError(
                f"Line {line:,} is not {encoding} text. Name the file's encoding with --encoding."
            ) from None

    def _rest_of_character(self, block: bytes) -> bytes:
        """The bytes up to the next ASCII one, two at a time for the sake of UTF-16."""
        rest = b""
        while not (rest or block)[-1:].isascii() and len(rest) < 4096:
            if not (more := self._stream.read(2)):
                break
            rest += more
        return rest

    def _split(self, texts: Iterator[str]) -> Iterator[list[str]]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        unfinished = ""
        for text in texts:
            # NULs pad some exports, and are every other byte of Western UTF-16 that has no mark.
            visible = newlines.decode(text.replace("\ufeff", "").replace("\0", ""))
            *lines, unfinished = (unfinished + visible).split("\n")
            if len(unfinished) > LONGEST_LINE:
                raise InputError(f"A line is longer than the limit of {LONGEST_LINE:,} characters.")
            yield lines
        if unfinished:
            yield [unfinished]


def _encoding_of(block: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(block, cp_isolation=ENCODINGS, threshold=math.inf)
    possible = [name for match in matches for name in match.could_be_from_charset]
    if not possible:
        raise InputError(
            "The file is not UTF-8, UTF-16 or Windows-1252 text. "
            "If it is text at all, name its encoding with --encoding."
        )
    encoding = min(possible, key=ENCODINGS.index)
    if encoding == "cp1252":
        notice("Reading the file as Windows-1252. If letters look wrong, use --encoding.")
    return encoding


def _decoder(encoding: str, errors: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, such as zlib.
        return codecs.getincrementaldecoder(encoding)(errors)
    except (LookupError, ValueError):
        raise InputError(f"--encoding: {encoding!r} is not a known text encoding.") from None
