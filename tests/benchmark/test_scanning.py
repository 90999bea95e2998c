def test_the_scan_rows_compare_like_with_like(cli, tiny):
    found = cli(
        "benchmark",
        "--parts",
        "scan,batching",
        "--model",
        tiny(),
        "--corpus",
        "samples",
        "--repeats",
        1,
        "--passages",
        1,
    )
    plain, eager, batched, changed = found["measures"]
    assert plain["ours"] == eager["ours"] and "plain" in plain["against"] and "eager" in eager["against"]
    assert batched["against"] == "one at a time" and batched["ratio"] == batched["ours"] / batched["reference"]
    assert changed["ours"] == 0 and changed["reference"] > 1000


def test_a_resolvers_heads_are_timed_against_a_plain_pass(cli, scan, tiny):
    cli(*scan)
    found = cli("benchmark", "--parts", "resolver", "--model", tiny(), "--corpus", "samples", "--repeats", 1)
    assert [(row["measure"], row["unit"]) for row in found["measures"]] == [
        ("Read the resolver's 5 heads", "s a passage")
    ]
