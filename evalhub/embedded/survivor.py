"""A process that outlives a killed `evalhub serve`, and stops all that it had started."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def standing_by(mark: str) -> Iterator[None]:
    """It waits for the end of a pipe, which only this process's death closes."""
    command = [sys.executable, "-P", "-m", __name__, mark]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as survivor:
        try:
            yield
        finally:
            survivor.kill()


if __name__ == "__main__":
    sys.stdin.read()
    from evalhub.embedded import leftovers, postgres  # late, so that waiting takes little memory

    leftovers.kill(sys.argv[1])
    postgres.stop_unless_used()
