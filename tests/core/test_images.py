import struct
from base64 import b64encode

import pytest

from monitor.core.images import image_tokens

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 300, 200)
GIF = b"GIF89a" + struct.pack("<HH", 300, 200)
JPEG = b"\xff\xd8\xff\xe0\0\4ab\xff\xc0\0\x11\x08" + struct.pack(">HH", 200, 300)


def for_claude(content):
    return {"type": "image", "source": {"type": "base64", "data": b64encode(content).decode()}}


@pytest.mark.parametrize("header", [PNG, GIF, JPEG])
def test_an_image_counts_by_its_pixels(header):
    content = header + bytes(400_000)
    url = f"data:image/png;base64,{b64encode(content).decode()}"
    assert image_tokens(for_claude(content)) == 300 * 200 / 750
    assert image_tokens({"type": "image_url", "image_url": {"url": url}}) == 85 + 170
    assert image_tokens({"type": "input_image", "image_url": url, "detail": "low"}) == 85


@pytest.mark.parametrize("content", [b"", PNG[:18], JPEG[:9], PNG[:16] + bytes(8)])
def test_an_unreadable_image_counts_as_a_usual_one(content):
    by_address = {"type": "image", "source": {"type": "url", "url": "https://example.com/é.png"}}
    assert image_tokens(for_claude(content)) == image_tokens(by_address) == 1399
