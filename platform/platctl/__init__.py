"""Find which process parameters decide a steel's mechanical properties.

The names in __init__.pyi are the Python API. Each is imported at its first use, so that a program
pays only for what it calls.
"""

import logging
import os

import lazy_loader

# Read once, when onnxruntime starts. Without it, that keeps a device ID and uploads usage data.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
logging.getLogger(__name__).addHandler(logging.NullHandler())

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
