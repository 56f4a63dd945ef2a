"""A figure's PNG, made from its PDF. That takes under half the time of drawing the figure again."""

import struct
import zlib
from functools import cache

import typst

from ccaudit_audit.render import style
from ccaudit_core.files.scratch import temporary_folder

_PAGE = b'#set page(width: auto, height: auto, margin: 0pt)\n#image("figure.pdf")'
_HEADER_BYTES = 33  # The signature and the chunk IHDR, with which every PNG opens.
_METRES_PER_INCH = 0.0254


def png_of(pdf: bytes) -> bytes:
    with temporary_folder() as folder:
        (folder / "figure.pdf").write_bytes(pdf)
        (page := folder / "page.typ").write_bytes(_PAGE)
        png = typst.compile(page, format="png", ppi=style.DOTS_PER_INCH, font_paths=_no_fonts())
    assert isinstance(png, bytes)
    return png[:_HEADER_BYTES] + _resolution() + png[_HEADER_BYTES:]


@cache
def _no_fonts() -> typst.Fonts:
    """The PDF brings its own."""
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False)


def _resolution() -> bytes:
    """The chunk by which a word processor sets the picture at its true size."""
    per_metre = round(style.DOTS_PER_INCH / _METRES_PER_INCH)
    chunk = b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1)
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
