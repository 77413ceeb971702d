"""Traffic from production, as OpenTelemetry spans over OTLP/HTTP."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from monitor.traffic.intake import take_spans
from monitor.web.inputs import Ctx, read_body
from monitor.web.traffic import MAX_BYTES

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_CONTENT = {
    _PROTOBUF: {"schema": {"type": "string", "format": "binary"}},
    _JSON: {"schema": {"type": "object"}},
}

router = APIRouter()


@router.post(
    "/v1/traces",
    response_class=Response,
    responses={200: {"content": _CONTENT, "description": "An `ExportTraceServiceResponse`."}},
    openapi_extra={"requestBody": {"required": True, "content": _CONTENT}},
)
async def export_traces(ctx: Ctx, request: Request) -> Response:
    """An `ExportTraceServiceRequest`, perhaps gzipped, of at most 16 MB and 100,000 spans.

    A span becomes traffic for each judge whose `traffic.otel` matches it. Others are ignored.
    """
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in _CONTENT:
        raise HTTPException(415, f"Content-Type must be {_PROTOBUF} or {_JSON}.")
    body = await read_body(request, MAX_BYTES)
    as_json = media_type == _JSON

    def take() -> bytes:
        from monitor.web.otlp_messages import read_spans, write_response

        return write_response(take_spans(ctx, read_spans(body, as_json)), as_json)

    return Response(await run_in_threadpool(take), media_type=media_type)
