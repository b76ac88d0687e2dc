"""Pictures without their metadata, which can say where, when and by whom a photo was taken.

Only the orientation stays. JPEG and PNG are cut without decoding, which is quick and loses nothing.
"""

import base64
import io
import re
import struct
import zlib
from collections.abc import Iterator

from generator.errors import ReportError

ORIENTATION = 0x0112
EXIF = b"Exif\0\0"
JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
JPEG_COLOURS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")  # the notes that a decoder needs
PNG_PIXELS = b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT pHYs acTL fcTL fdAT".split()
EMBEDDED = re.compile(rb"(data:image/(?:jpe?g|png|webp|avif|tiff);base64,)((?:[\w+/=\s]|&#10;)+)")
UNREADABLE = re.compile(r"\.(hei[cf]|hif|jxl|dng|cr[23]|nef|arw|raf|orf|rw2)$", re.IGNORECASE)


def without_metadata(data: bytes, name: str) -> bytes:
    """Any other kind of file comes back as it is."""
    if data.startswith(b"\xff\xd8\xff"):
        return b"".join(_jpeg_segments(data))
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return b"".join(_png_chunks(data))
    if UNREADABLE.search(name) or re.match(rb"(?s).{4}ftyp(hei[cxms]|hev[cx])", data):
        advice = "Save it as JPEG, which every browser shows."
        raise ReportError(f"'{name}' may hold a GPS position, which can't be removed. {advice}")
    if re.match(rb"(?s)RIFF.{4}WEBP|.{4}ftyp(avi[fs]|mif1)|II[*+]\0|MM\0[*+]|GIF8", data):
        return _saved_again(data, name)
    if name.lower().endswith(".svg"):
        return EMBEDDED.sub(lambda found: found[1] + _embedded(found[2], name), data)
    return data


def _jpeg_segments(data: bytes) -> Iterator[bytes]:
    """Up to the end of the first picture. Phones append previews and video, with their own GPS."""
    yield data[:2]
    start = 2
    while marker := JPEG_MARKER.search(data, start):
        yield data[start : marker.start()]  # pixels
        kind = marker[0][1]
        if kind == 0xD9:
            yield marker[0]
            return
        start = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        body = data[marker.end() + 2 : start]
        if kind < 0xE0 or (kind != 0xFE and body.startswith(JPEG_COLOURS)):
            yield data[marker.start() : start]
        elif body.startswith(EXIF) and (exif := _orientation_only(body)):
            yield b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    yield data[start:]


def _png_chunks(data: bytes) -> Iterator[bytes]:
    yield data[:8]
    start, kind = 8, b""
    while start < len(data) and kind != b"IEND":
        end = start + 12 + int.from_bytes(data[start : start + 4])
        kind = data[start + 4 : start + 8]
        if kind in PNG_PIXELS:
            yield data[start:end]
        elif kind == b"eXIf" and (exif := _orientation_only(data[start + 8 : end - 4])):
            chunk = kind + exif.removeprefix(EXIF)
            yield struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        start = end


def _orientation_only(exif: bytes) -> bytes:
    """New EXIF that says which way is up, or nothing if the picture is upright."""
    from PIL.Image import Exif

    old, new = Exif(), Exif()
    try:
        old.load(exif)
    except (SyntaxError, struct.error):
        return b""
    new[ORIENTATION] = old.get(ORIENTATION)
    return new.tobytes() if new[ORIENTATION] in range(2, 9) else b""


def _saved_again(data: bytes, name: str) -> bytes:
    from PIL import Image, ImageOps, ImageSequence

    try:
        with Image.open(io.BytesIO(data)) as image:
            has_notes = image.info.keys() & {"exif", "xmp", "comment"} or b"<x:xmpmeta" in data
            if not has_notes and image.format != "TIFF":
                return data
            frames = [ImageOps.exif_transpose(frame) for frame in ImageSequence.Iterator(image)]
            options = {"icc_profile": image.info.get("icc_profile")}
            options |= {"compression": "tiff_lzw"} if image.format == "TIFF" else {"quality": 90}
            if len(frames) > 1:
                options |= {"save_all": True, "append_images": frames[1:]}
                options["duration"] = [frame.info.get("duration", 100) for frame in frames]
            for frame in frames:
                frame.info = {k: v for k, v in frame.info.items() if k in ("transparency", "loop")}
            frames[0].save(saved := io.BytesIO(), image.format, **options)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        advice = "Save it again as PNG or JPEG."
        raise ReportError(f"'{name}' can't be read to remove its metadata. {advice}") from error
    return saved.getvalue()


def _embedded(text: bytes, name: str) -> bytes:
    data = base64.b64decode(text.replace(b"&#10;", b"") + b"==")
    return base64.b64encode(without_metadata(data, f"a picture in {name}."))
