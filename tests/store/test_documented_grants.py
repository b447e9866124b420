"""The grants in docs/tasks/store.md are enough for what it says, and a reader's are no more."""

import re
import uuid
from pathlib import Path

from fixtures.released import run

PAGE = Path(__file__).parents[2] / "docs" / "tasks" / "store.md"


def test_a_colleague_loads_and_a_reader_only_reads(postgres_url, platctl):
    platctl("--db", postgres_url, "db", "upgrade")
    grants = "".join(re.findall(r"```sql\n(GRANT.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    stores = {}
    for name in ("reader", "colleague"):
        role = f"{name}_{uuid.uuid4().hex}"
        grants = f"CREATE ROLE {role} LOGIN; {grants.replace(name, role)}"
        stores[name] = "--db", postgres_url.replace("postgres@", f"{role}@")
    run(postgres_url, grants)
    Path("lab.csv").write_text("heat,C,Rm\nH1,0.5,987\n")
    assert "for the grant" in platctl(*stores["reader"], "ingest", "lab.csv", status=1).err
    platctl(*stores["colleague"], "ingest", "lab.csv")
    assert "987" in platctl(*stores["reader"], "sql", "SELECT value FROM plant_values").out
    platctl(*stores["colleague"], "loads", "undo", "1")
