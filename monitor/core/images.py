"""How many tokens an image in a prompt counts as. That goes by its pixels, not by its bytes."""

import math
import struct
from base64 import b64decode
from typing import Any, TypeGuard

_IMAGE_BLOCKS = ("image", "image_url", "input_image")
_USUAL_SIZE = (1024, 1024)
"""Of an image that is given by address, or in a format that is not read here."""
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def is_image(block: Any) -> TypeGuard[dict[str, Any]]:
    """Whether a block of a message's content is an image, in any provider's form."""
    return isinstance(block, dict) and block.get("type") in _IMAGE_BLOCKS


def image_tokens(block: dict[str, Any]) -> int:
    """An estimate, by the rule of the vendor whose form the block has."""
    image = block.get("source") or block.get("image_url")
    settings = block | image if isinstance(image, dict) else block | {"url": image}
    encoded = str(settings.get("data") or settings.get("url")).rpartition("base64,")[2]
    width, height = _size(encoded)
    if block["type"] == "image":
        return _claude_tokens(width, height)
    return _openai_tokens(width, height, is_low_detail=settings.get("detail") == "low")


def _claude_tokens(width: int, height: int) -> int:
    """A token for 750 pixels, once the image is shrunk to 1,568 a side and 1,600 tokens."""
    scale = min(1, 1568 / max(width, height))
    return min(1600, math.ceil(width * height * scale**2 / 750))


def _openai_tokens(width: int, height: int, *, is_low_detail: bool) -> int:
    """85 tokens, and 170 for each tile of 512 pixels, once it is shrunk to fit 2,048 by 768."""
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    tiles = math.ceil(width * scale / 512) * math.ceil(height * scale / 512)
    return 85 if is_low_detail else 85 + 170 * tiles


def _size(encoded: str) -> tuple[int, int]:
    try:
        size = _size_in_header(b64decode(encoded))
    except (ValueError, struct.error):
        return _USUAL_SIZE
    return size if all(size) else _USUAL_SIZE


def _size_in_header(content: bytes) -> tuple[int, int]:
    if content.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", content, 16)
    if content.startswith(b"GIF8"):
        return struct.unpack_from("<HH", content, 6)
    if not content.startswith(b"\xff\xd8"):
        return _USUAL_SIZE
    position = 2
    while True:  # Over a JPEG's segments, until its frame or a struct.error at the end.
        marker, length, height, width = struct.unpack_from(">xBHxHH", content, position)
        if marker in _JPEG_FRAMES:
            return width, height
        position += 2 + length
