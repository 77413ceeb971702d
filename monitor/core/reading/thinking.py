"""Remove the thinking that some servers leave in a reply's text."""

import re

_NAMES = "think|thinking|thought|scratchpad|seed:think"
_TAG = re.compile(
    rf"(?P<opens><(?:{_NAMES})(?: [^<>\n]{{0,80}})?>|\[THINK\]|<\|channel\|>analysis)"
    rf"|</(?:{_NAMES})>|\[/THINK\]|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_WORD_BEFORE = re.compile(r"""\w |.?[`"']""", re.DOTALL)
_WORD_AFTER = re.compile(r"""[`"']| [a-z]""")


def without_thinking(reply: str) -> str:
    """The reply without its thinking blocks, including one that was never opened or closed."""
    if "<" not in reply and "[" not in reply:
        return reply
    kept: list[str] = []
    position = 0
    open_tags: list[re.Match[str]] = []
    for tag in _TAG.finditer(reply):
        if tag["opens"]:
            open_tags.append(tag)
            continue
        if open_tags:
            kept.append(reply[position : open_tags[0].start()])
        elif _is_mentioned(tag):
            continue
        else:  # The chat template opened the block before the reply began.
            kept.clear()
        position, open_tags = tag.end(), []
    end = next((tag.start() for tag in open_tags if not _is_mentioned(tag)), len(reply))
    return "\n".join([*kept, reply[position:end]]).lstrip() if position else reply[:end]


def _is_mentioned(tag: re.Match[str]) -> bool:
    """Whether a tag is only spoken of, as in "the answer leaks a <think> tag"."""
    before = _WORD_BEFORE.fullmatch(tag.string, max(0, tag.start() - 2), tag.start())
    return bool(before and (tag["opens"] or _WORD_AFTER.match(tag.string, tag.end())))
