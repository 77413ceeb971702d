"""Tell a file's format by its content, since a name can mislead and a URL may have none."""

import re
from collections.abc import Sequence

from monitor.config.gold import GoldConfig
from monitor.core.errors import InputError
from monitor.sources.tables.delimited import read_delimited
from monitor.sources.tables.documents import read_json
from monitor.sources.tables.encoding import as_utf8
from monitor.sources.tables.table import GoldTable

_ZIP_START = b"PK\x03\x04"
_JSON_START = re.compile(
    rb"""
    (?: \s*+ (?: \#(?![,;\t]) | // | ``` ) .*+ \n )*+   # Comments, but not a column named "#".
    \s*+
    (?: \{ \s*+ (?: ["'}] | // )                        # An object,
      | \[ \s*+ (?: [\[\]{"] | // | \Z )                # or a list.
    )
    """,
    re.VERBOSE,
)
_FORMATS = "CSV, TSV, JSON Lines, JSON or xlsx"
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as plain xlsx",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed. Unpack it",
    rb"PAR1\x15|ARROW1|%PDF-|SQLite format|\x89PNG|\x80[\x02-\x05]": f"not {_FORMATS}. Convert it",
    rb"(?i)\s*<(?:!doctype|html|head|table|\?xml)\b": (
        f"a web page or XML. Give the address of the raw file, or save it as {_FORMATS}"
    ),
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file with: git lfs pull",
}


def read_table(content: bytes, config: GoldConfig, wanted: Sequence[str]) -> GoldTable:
    """Open a file with the reader for its format.

    The `wanted` columns help to find the header, the worksheet or the list of records.
    """
    if is_workbook(content):
        from monitor.sources.tables.workbook import read_workbook

        return read_workbook(content, config.sheet, wanted)
    content, caveat = table_text(content, config)
    if is_json(content):
        return GoldTable(read_json(content, wanted), caveat=caveat, has_cells=False)
    return GoldTable(read_delimited(content, wanted), caveat=caveat)


def is_workbook(content: bytes) -> bool:
    return content.startswith(_ZIP_START)


def is_json(text: bytes) -> bool:
    """Whether what `table_text` gave is JSON or JSON Lines, and not CSV."""
    return bool(_JSON_START.match(text))


def table_text(content: bytes, config: GoldConfig) -> tuple[bytes, str | None]:
    """A text file in UTF-8, with any caveat. Raises InputError for one that holds no table."""
    for start, what in _OTHER_FORMATS.items():
        if re.match(start, content):
            raise InputError(f"It is {what}.")
    content, caveat = as_utf8(content, config.encoding)
    if not content or content.isspace():
        raise InputError("It is empty. Add a row for each labelled case.")
    if b"\0" in content[:4]:
        raise InputError(
            "It is binary, or UTF-16 with no byte-order mark. "
            'Save it as UTF-8, or set gold.encoding, as in encoding = "utf-16-le".'
        )
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    return content, caveat
