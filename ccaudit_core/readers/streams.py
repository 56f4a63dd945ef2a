"""A file's content as blocks of bytes: decompressed, within the limits, and never cut off in silence."""

import bz2
import codecs
import lzma
import platform
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO, Any

import zstandard
from isal import isal_zlib
from zlib_ng import zlib_ng

from ccaudit_core.errors import InputError
from ccaudit_core.readers import limits
from ccaudit_core.readers.records import CUT_OFF, WRONG_ENCODING, DamagedFile, Fault, grouped

# On ARM, zlib-ng takes a quarter less time than ISA-L, which is written for Intel.
_zlib: Any = zlib_ng if platform.machine().lower() in ("arm64", "aarch64") else isal_zlib
BLOCK_BYTES = 1 << 20
COMPRESSED_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
# Input is fed in pieces so small that none can inflate to more than about 130 MB.
_GZIP_PIECE, _SMALL_PIECE = 1 << 14, 1 << 12
_CODECS: dict[tuple[bytes, ...], tuple[Callable[[], Any], int]] = {
    (b"\x1f\x8b",): (partial(_zlib.decompressobj, 31), _GZIP_PIECE),
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): (
        lambda: zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj(),
        _SMALL_PIECE,
    ),
    (b"\xfd7zXZ\x00",): (lzma.LZMADecompressor, _SMALL_PIECE),
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): (bz2.BZ2Decompressor, _SMALL_PIECE),
}
_DECOMPRESSION_ERRORS: tuple[Any, ...] = (_zlib.error, zstandard.ZstdError, lzma.LZMAError, OSError)
_CORRUPT = Fault("the compressed data is damaged", "Download or copy the file again.")
_BOMB = Fault(
    f"the file inflates to over {limits.MAX_DECOMPRESSION_RATIO} times its size, which is the limit",
    "If it is sound, decompress it first.",
)


def is_compressed(head: bytes) -> bool:
    return any(head.startswith(magic) for magic in _CODECS)


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK_BYTES), b"")


def inflated(stored: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The content of plain, gzip, zstd, xz or bzip2 data. All that precedes any damage is yielded first."""
    blocks = _gathered(stored)
    first = next(blocks, b"")
    for magic, (decompressor, piece_bytes) in _CODECS.items():
        if first.startswith(magic):
            pieces = (
                block[start : start + piece_bytes]
                for block in chain([first], blocks)
                for start in range(0, len(block), piece_bytes)
            )
            return _gathered(_members(pieces, decompressor, name))
    return chain([first], blocks)


def refuse_bomb(file: IO[bytes], name: str) -> None:
    """Inflates ahead where the opening is suspect, so that the refusal does not wait for the parsing."""

    def size(stored: bytes) -> int:
        total = 0
        try:
            for block in inflated([stored], name):
                total += len(block)
        except DamagedFile as damage:
            if damage.fault is _BOMB:
                raise
        return total

    opening = file.read(_GZIP_PIECE)
    if size(opening) > limits.MAX_DECOMPRESSION_RATIO * len(opening):
        size(opening + file.read(2 * limits.RATIO_FREE_BYTES // limits.MAX_DECOMPRESSION_RATIO))


def _members(pieces: Iterable[bytes], new_decompressor: Callable[[], Any], name: str) -> Iterator[bytes]:
    member, read, written = None, 0, 0
    for piece in pieces:
        read += len(piece)
        # Zeros may pad the space between members.
        while piece := piece if member else piece.lstrip(b"\0"):
            member = member or new_decompressor()
            for content in _output(member, piece, name):
                written += len(content)
                if written > limits.RATIO_FREE_BYTES and written > limits.MAX_DECOMPRESSION_RATIO * read:
                    raise DamagedFile(name, _BOMB)
                yield content
            piece, member = (member.unused_data, None) if member.eof else (b"", member)
    if member:
        raise DamagedFile(f"{name}, byte {read:,}", CUT_OFF)


def _output(member: Any, piece: bytes, name: str) -> Iterator[bytes]:
    try:
        if isinstance(member, bz2.BZ2Decompressor):  # A few bytes of bzip2 can hold gigabytes.
            yield member.decompress(piece, BLOCK_BYTES)
            while not (member.eof or member.needs_input):
                yield member.decompress(b"", BLOCK_BYTES)
        else:
            content = member.decompress(piece)
            yield from (content[at : at + BLOCK_BYTES] for at in range(0, len(content), BLOCK_BYTES))
    except _DECOMPRESSION_ERRORS:
        raise DamagedFile(name, _CORRUPT) from None


def _gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    return map(b"".join, grouped(filter(None, pieces), len, BLOCK_BYTES))


def as_utf8(blocks: Iterator[bytes], encoding: str | None, name: str) -> Iterator[bytes]:
    """Text in the stated encoding as UTF-8 with no byte-order mark. UTF-8 is checked where it is parsed."""
    if not is_utf8(encoding):
        head = next(blocks, b"")
        _refuse_utf8(head, encoding, name)
        blocks = (text.encode() for text in decoded(chain([head], blocks), encoding, name))
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    # UTF-16 would otherwise pass as UTF-8 with a zero between the letters.
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in first[:4]:
        raise DamagedFile(name, WRONG_ENCODING)
    return chain([first], blocks)


def _refuse_utf8(head: bytes, encoding: str | None, name: str) -> None:
    """cp1252 and its kin accept almost any bytes, so UTF-8 would come out garbled and no error would tell."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in head and not codecs.getincrementaldecoder("utf-8")().decode(head).isascii():
            remedy = "Leave out --encoding, and save any file that needs it as UTF-8."
            raise DamagedFile(name, Fault(f"the text is UTF-8, not {encoding}", remedy, is_of_encoding=True))


def decoded(blocks: Iterable[bytes], encoding: str | None, name: str) -> Iterator[str]:
    line = 1
    try:
        for text in codecs.iterdecode(blocks, encoding or "utf-8"):
            line += text.count("\n")
            yield text
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        remedy = "State its real encoding with --encoding."
        stated = Fault(f"the text is not {encoding}", remedy, is_of_encoding=True)
        raise DamagedFile(f"{name}, line {line}", WRONG_ENCODING if is_utf8(encoding) else stated) from None


class UnknownEncoding(InputError):
    """A stated encoding that Python does not know."""


def is_utf8(encoding: str | None) -> bool:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise UnknownEncoding(f"--encoding {encoding} is not known. Try cp1252, latin-1 or utf-16.") from None
    return codecs.lookup(encoding or "utf-8").name in ("utf-8", "utf-8-sig")


def joined(blocks: Iterable[bytes], limit: int, name: str) -> bytes:
    held, size = [], 0
    for block in blocks:
        held.append(block)
        if (size := size + len(block)) > limit:
            fault = Fault(f"the file is over the limit of {limits.megabytes(limit)}", "Split it.")
            raise DamagedFile(name, fault)
    return b"".join(held)


def whole_lines(blocks: Iterable[bytes], line_end: bytes = b"\n") -> Iterator[bytes | None]:
    """The same bytes, cut only after line ends. None stands for one line that is over the limit."""
    held: list[bytes] = []
    size = 0
    for block in blocks:
        if size > limits.MAX_RECORD_BYTES:
            if line_end not in block:
                continue
            block, size = block.partition(line_end)[2], 0
        if end := block.rfind(line_end) + 1:
            yield b"".join([*held, memoryview(block)[:end]])
            held, size = [], 0
        held.append(block[end:])
        if (size := size + len(block) - end) > limits.MAX_RECORD_BYTES:
            held = []
            yield None
    if any(held):
        yield b"".join(held)
