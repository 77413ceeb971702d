"""A traffic record from a span's attributes, by the GenAI or the OpenInference conventions."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from monitor.config.traffic import OtelConfig
from monitor.core.errors import InputError
from monitor.core.records import Record, unpacked

_OPENINFERENCE_KIND = "openinference.span.kind"
_KIND_ATTRIBUTES = (_OPENINFERENCE_KIND, "gen_ai.operation.name", "llm.request.type")
_CALLS = ("LLM", "chat", "text_completion", "generate_content", "completion")
_WRAPPERS = ("CHAIN", "AGENT", "invoke_agent", "invoke_workflow")
_OTHER_OPERATIONS = ("execute_tool", "retrieval", "embeddings", "embedding", "rerank")
_MODEL_ATTRIBUTES = ("gen_ai.request.model", "gen_ai.system", "gen_ai.provider.name")
_HIDDEN = "__REDACTED__"
"""What OpenInference writes in place of content that it was told to hide."""
_OLDER_NAMES = {"input": "gen_ai.prompt", "output": "gen_ai.completion"}
_FLAT_MESSAGES = {
    side: re.compile(
        rf"(?:llm\.{side}_messages|{re.escape(older)})\.(?P<at>\d{{1,6}})\.(?:message\.)?"
        r"(?:(?P<role>role)|content|contents\.(?P<part>\d{1,6})\.message_content\.text)"
    )
    for side, older in _OLDER_NAMES.items()
}

_OPENINFERENCE_FIX = "Unset the sender's OPENINFERENCE_HIDE_* variables."
_ANTHROPIC_FIX = "For Anthropic's SDK, set ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content."
_GENAI_FIX = (
    "For OpenTelemetry's instrumentation, set "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only."
)


class Span(NamedTuple):
    attributes: Record
    trace_id: bytes
    id: bytes
    parent_id: bytes
    """Empty for the root of a trace."""
    failed: bool

    @property
    def kind(self) -> Any:
        """The sort of work, in the words of whichever convention the span follows."""
        return next(filter(None, map(self.attributes.get, _KIND_ATTRIBUTES)), None)

    @property
    def is_wrapper(self) -> bool:
        """Whether it is a chain or an agent, which may hold model calls."""
        return self.kind in _WRAPPERS

    @property
    def is_model_call(self) -> bool:
        if self.kind is None:
            return any(name in self.attributes for name in _MODEL_ATTRIBUTES)
        return self.kind in _CALLS


def span_records(
    spans: Sequence[Span], otel: OtelConfig, required: Sequence[str]
) -> dict[int, Record | InputError]:
    """The record of each span that is a judge's traffic, by position, or why it has none."""
    matching = (at for at, span in enumerate(spans) if _matches(span, otel.match))
    records = {at: _record(spans[at], otel, required) for at in matching}
    return {at: record for at, record in records.items() if record is not None}


def _matches(span: Span, wanted: Mapping[str, str | int | bool]) -> bool:
    """Tool and retriever spans have an input and an output too, but count only if asked for."""
    if any(span.attributes.get(name) != value for name, value in wanted.items()):
        return False
    if any(name in wanted for name in _KIND_ATTRIBUTES):
        return True
    if _OPENINFERENCE_KIND in span.attributes:
        return span.is_model_call or span.is_wrapper
    return span.kind not in _OTHER_OPERATIONS


def _record(span: Span, otel: OtelConfig, required: Sequence[str]) -> Record | InputError | None:
    """The attributes, with the last user message and the reply under the names in `otel`.

    None where there is nothing to judge: other work, a failed call, a turn that only called a tool.
    """
    asked = _content(span.attributes, "input")
    replied = _content(span.attributes, "output")
    if replied == "" or (replied is None and span.failed):
        return None
    named = ((otel.input, asked), (otel.output, replied))
    record = {
        **span.attributes,
        **{name: text for name, text in named if name and text is not None},
    }

    lacks_content = any(name in required and name not in record for name, _ in named)
    is_hidden = _HIDDEN in (span.attributes.get("input.value"), span.attributes.get("output.value"))
    if lacks_content and (span.is_model_call or is_hidden):
        is_openinference = is_hidden or span.kind == "LLM"
        fix = _OPENINFERENCE_FIX if is_openinference else f"{_GENAI_FIX} {_ANTHROPIC_FIX}"
        return InputError(f"its span lacks the messages' content. {fix}")
    has_content = asked is not None or replied is not None
    is_exchange = span.is_model_call or has_content or any(name in record for name in required)
    return record if is_exchange else None


def _content(attributes: Record, side: str) -> Any:
    """None where the span has no such content, and empty where that holds no text."""
    older = attributes.get(_OLDER_NAMES[side])
    messages = unpacked(attributes.get(f"gen_ai.{side}.messages", older))
    if not isinstance(messages, list):
        messages = _flat_messages(attributes, side)
    turns = [message for message in messages if isinstance(message, dict)]
    if side == "input":
        turns = [turn for turn in reversed(turns) if turn.get("role", "user") == "user"]
    if messages:
        content = next(filter(None, map(_text, turns)), "")
    else:
        content = attributes.get(f"{side}.value", older)
    return None if content == _HIDDEN else content


def _text(message: dict[str, Any]) -> str:
    """Without reasoning, tool calls and tool results."""
    parts = message.get("parts", message.get("content"))
    if not isinstance(parts, list):
        return parts if isinstance(parts, str) else ""
    texts = (
        part.get("content", part.get("text"))
        for part in parts
        if isinstance(part, dict) and part.get("type") == "text"
    )
    return "\n".join(text for text in texts if isinstance(text, str))


def _flat_messages(attributes: Record, side: str) -> list[dict[str, Any]]:
    """OpenInference and older GenAI spans give each piece of a message an attribute of its own."""
    found = filter(None, map(_FLAT_MESSAGES[side].fullmatch, attributes))
    messages: dict[int, dict[str, Any]] = defaultdict(lambda: {"parts": []})
    for name in sorted(found, key=lambda name: (int(name["at"]), int(name["part"] or 0))):
        message, value = messages[int(name["at"])], attributes[name[0]]
        if name["role"]:
            message["role"] = value
        else:
            message["parts"] += _parts(value)
    return list(messages.values())


def _parts(content: Any) -> list[Any]:
    """Older GenAI spans write a message of several parts as a JSON list."""
    parts = unpacked(content)
    is_list_of_parts = isinstance(parts, list) and any(
        isinstance(part, dict) and part.get("type") == "text" for part in parts
    )
    return list(parts) if is_list_of_parts else [{"type": "text", "content": content}]
