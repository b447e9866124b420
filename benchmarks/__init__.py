"""Run each from the top of the repository: python -m benchmarks.speed.commands"""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The tests' fixtures start the database servers.
sys.path.insert(0, str(ROOT / "tests"))
