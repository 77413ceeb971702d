"""The log, with every secret hidden."""

import logging
import sys

import structlog

from monitor.config.secrets import redact

_STAMPS: list[structlog.typing.Processor] = [
    structlog.stdlib.add_log_level,
    structlog.processors.TimeStamper(fmt="iso"),
    structlog.processors.format_exc_info,
]

# A program that imports the package keeps its own log: ours is silent until `configure_logs`,
# and does not go through structlog's global settings.
_logger = logging.getLogger("monitor")
_logger.setLevel(logging.CRITICAL)
log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    _logger,
    processors=[*_STAMPS, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
    wrapper_class=structlog.stdlib.BoundLogger,
)


def configure_logs(level: int = logging.INFO) -> None:
    """Log to standard error, as JSON lines unless it is a terminal. Libraries log only warnings."""
    render: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=_STAMPS,
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                render,
                lambda _logger, _method, line: redact(str(line)),
            ],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _logger.setLevel(level)
