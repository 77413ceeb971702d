import gzip
import json

from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from sqlmodel import select

from monitor.config.load import load_config
from monitor.store.database import Database
from monitor.traffic.tables import TrafficSample
from tests.support.daemon import INGEST_TOKEN
from tests.support.services import eventually
from tests.support.traffic import RUBRIC, is_about, judge_by_answer, label_of, records

JUDGE = "/api/v1/judges/support"
INGEST = {"Authorization": f"Bearer {INGEST_TOKEN}"}


def test_shift_gap_labels_and_new_figures(project, provider, rng, gold):
    def window(new):
        before = (daemon.judge()["traffic"] or {}).get("closed_at")
        batch = records(rng, 300 - new) + records(rng, new, ["garden"])
        assert daemon.http.post(f"{JUDGE}/traffic", json=batch, headers=INGEST).status_code == 202
        eventually(lambda: daemon.judge()["traffic"]["closed_at"] != before, timeout=200)

    provider.answer = judge_by_answer
    project.add_judge(rows=gold, rubric=RUBRIC, traffic={"window": "1ms"})
    daemon = project.serve()
    daemon.settled()
    window(new=0)
    assert daemon.metric("judge_traffic_uncovered_ratio") == 0
    assert 0.55 < daemon.metric("judge_corrected_pass_ratio") < 0.78

    window(new=100)
    run = daemon.settled(runs=2)
    assert [trigger["kind"] for trigger in run["triggers"]] == ["traffic_shift"]
    assert is_about("garden", run["triggers"][0]["evidence"].replace(",", ""))
    assert 10 < run["weighted"]["effective_cases"] < 60
    window(new=100)
    assert len(daemon.runs()) == 2
    assert daemon.judge()["status"] == "inconclusive"
    assert daemon.metric("judge_traffic_uncovered_ratio") > 0.25
    topic = daemon.judge()["traffic"]["uncovered_topics"][0]
    assert is_about("garden", " ".join(topic["terms"]))
    assert f"<blockquote>{topic['examples'][0]}<" in daemon.http.get("/judges/support").text
    assert daemon.metric("judge_corrected_pass_ratio") is None

    items = daemon.get("judges/support/label-queue")["items"][:50]  # The audit's come after them.
    assert sum(is_about("garden", item["fields"]["question"]) for item in items) >= 40
    assert all(list(item["fields"]) == ["question", "answer"] for item in items)
    labels = [{"id": item["id"], "label": label_of(item["fields"])} for item in items]
    assert daemon.http.post(f"{JUDGE}/labels", json=labels, headers=INGEST).status_code == 403
    daemon.http.post(f"{JUDGE}/labels?by=ann", json=labels).raise_for_status()
    run = daemon.settled(runs=3)
    assert (run["cases"], run["calls"], run["newly_labelled"]["cases"]) == (110, 50, 50)
    while items := daemon.get("judges/support/label-queue")["items"]:
        labels = [{"id": item["id"], "label": label_of(item["fields"])} for item in items]
        daemon.http.post(f"{JUDGE}/labels?by=ann", json=labels).raise_for_status()
        eventually(lambda: daemon.judge()["status"] != "unverified")
    eventually(lambda: daemon.metric("judge_traffic_uncovered_ratio") == 0)
    assert daemon.get("judges/support/labels")["items"][0]["by"] == "ann"

    (project.folder / "support.csv").write_bytes(daemon.http.get(f"{JUDGE}/gold").content)
    daemon.reload().raise_for_status()
    assert len(daemon.runs()) == 3
    assert daemon.judge()["status"] == "trusted"


def test_records_and_spans_arrive_and_bad_ones_are_named(project):
    def post(path, body, **headers):
        return daemon.http.post(path, content=body, headers=INGEST | headers)

    def turn(role, text):
        return {"role": role, "parts": [{"type": "text", "content": text}]}

    otel = {"match": {"service.name": "shop"}, "input": "question", "output": "answer"}
    project.add_judge(traffic={"otel": otel})
    daemon = project.fork()

    lines = [
        rb'{"question": "nul \u0000 and \ud800", "answer": 1.50, "verdict": "maybe"}',
        b"{broken",
        b'{"question": "alone"}',
        b'{"question": "deep", "answer": %b}' % (b"[" * 99 + b"]" * 99),
        b"[" * 100_000,
        b'{"question": "\xff"}',
    ]
    zipped = {"Content-Encoding": "gzip"}
    receipt = post(f"{JUDGE}/traffic", gzip.compress(b"\n".join(lines)), **zipped).json()
    assert [error["position"] for error in receipt["errors"]] == [1, 2, 3, 4, 5]
    assert (receipt["accepted"], len(receipt["warnings"])) == (1, 1)
    as_json = {"Content-Type": "application/json"}
    for body in (b"", b"7", b"\xff\x00", b'[{"a": 1}', b"[" * 100_000, rb'{"a": "\ud800'):
        assert post(f"{JUDGE}/traffic", body).status_code == 422
        assert post("/v1/traces", body, **as_json).status_code == 400
    assert post("/v1/traces", b"\xff", **{"Content-Type": "application/x-protobuf"}).is_client_error
    odd = rb'[{"id": "\ud800\u0000", "label": "pass"}]'
    assert daemon.http.post(f"{JUDGE}/labels", content=odd, headers=as_json).status_code == 422

    exporter = OTLPSpanExporter(
        f"{daemon.url}/v1/traces", headers=INGEST, compression=Compression.Gzip
    )
    tracing = TracerProvider(resource=Resource({"service.name": "shop"}))
    tracing.add_span_processor(SimpleSpanProcessor(exporter))
    chat = [turn("user", "old"), turn("assistant", "so?"), turn("user", "q1")]
    for attributes in (
        {
            "gen_ai.input.messages": json.dumps(chat),
            "gen_ai.output.messages": json.dumps([turn("assistant", "a1")]),
        },
        {"input.value": "q2", "output.value": "a2"},
        {"llm.input_messages.0.message.content": "q3", "input.value": "{}", "output.value": "a3"},
        {"input.value": "q", "output.value": "a", "openinference.span.kind": "TOOL"},
        {"input.value": "q", "output.value": "a", "service.name": "another"},
        {"http.route": "/"},
    ):
        tracing.get_tracer("test").start_span("work", attributes=attributes).end()
    tracing.shutdown()

    def span(**values):
        pairs = {"service.name": "shop"} | {f"{k}.value": v for k, v in values.items()}
        attributes = [{"key": k, "value": {"stringValue": v}} for k, v in pairs.items()]
        return {"traceId": "ab" * 16, "spanId": "cd" * 8, "attributes": attributes}

    spans = [span(input="q4", output="a4"), span(input="no answer")]
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
    assert post("/v1/traces", body, **as_json).json()["partialSuccess"]["rejectedSpans"] == "1"

    daemon.kill()
    db = Database.open(load_config(project.path).settings)
    with db.read() as session:
        stored = sorted(tuple(f.values()) for f in session.exec(select(TrafficSample.fields)))
    db.close()
    assert stored == [("nul \0 and \ufffd", "1.50"), *((f"q{n}", f"a{n}") for n in (1, 2, 3, 4))]
