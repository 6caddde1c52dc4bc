import os

from django.conf import settings

from journey.errors import SetupError


def export_spans() -> None:
    """Sets up the export of spans by OTLP over HTTP, unless telemetry is off.

    OpenTelemetry's own `OTEL_*` variables configure it.
    """
    if settings.JOURNEY_TELEMETRY == "off":
        return
    try:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise SetupError(
            "JOURNEY_TELEMETRY needs Journey's `telemetry` extra, which is not installed."
        ) from None
    os.environ.setdefault("OTEL_SERVICE_NAME", "journey")
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
