import pytest

from linklens.benchmark.setup import run_python


def test_a_childs_memory_is_its_own_and_not_its_parents():
    def megabytes(size):
        return run_python(["-c", f"import time; held = b'x' * {size}; time.sleep(0.5)"]).megabytes

    _held_by_the_parent = b"x" * 600_000_000
    idle = megabytes(0)
    assert idle < 100 and megabytes(200_000_000) - idle == pytest.approx(200, abs=10)
