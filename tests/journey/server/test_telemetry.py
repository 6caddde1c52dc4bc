import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.client import Client, until


async def test_spans_reach_a_collector(start_server):
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        otel = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
            "OTEL_BSP_SCHEDULE_DELAY": 50,
        }
        async with Client(start_server(JOURNEY_TELEMETRY="spans", **otel).url) as client:
            await client.send(await client.start_interview(), "Acme")
            await until(lambda: b"invoke_agent interview" in b"".join(received))
        collector.shutdown()

    assert b"execute_tool recordAnswers" in b"".join(received) and b"Acme" not in b"".join(received)
