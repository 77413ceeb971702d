"""Recalibrate LLM judges against human labels and export their trust to Prometheus.

From Python: `measure`, `calibrate` and `require_trusted`. Each loads when it is first used, so
that importing this package is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.python.calibrate import CalibratedRun, calibrate
    from monitor.python.errors import MonitorError, NotTrusted
    from monitor.python.measure import measure
    from monitor.python.measurement import Measurement
    from monitor.python.require import require_trusted

__all__ = [
    "CalibratedRun",
    "Measurement",
    "MonitorError",
    "NotTrusted",
    "calibrate",
    "measure",
    "require_trusted",
]

_MODULES = {
    "CalibratedRun": "calibrate",
    "Measurement": "measurement",
    "MonitorError": "errors",
    "NotTrusted": "errors",
    "calibrate": "calibrate",
    "measure": "measure",
    "require_trusted": "require",
}

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"monitor.python.{_MODULES[name]}"), name)

    def __dir__():
        return __all__
