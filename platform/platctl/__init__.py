"""Find which process parameters decide a steel's mechanical properties.

The names in __init__.pyi are the Python API. Each is imported at its first use, so that a program
pays only for what it calls.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
