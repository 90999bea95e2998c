from linklens.benchmark.setup import run_python


def test_a_childs_memory_is_its_own_and_not_its_parents():
    held = b"x" * 600_000_000
    cost = run_python(["-c", "import time; held = b'x' * 200_000_000; time.sleep(0.5)"])
    assert 200 < cost.megabytes < 300 < len(held) / 1e6
