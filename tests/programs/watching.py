import time
from pathlib import Path


def has_ended(pid):
    """Whether it is gone, or soon will be. Nobody may be there to wait for an orphan."""
    for _ in range(500):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.01)
    return False
