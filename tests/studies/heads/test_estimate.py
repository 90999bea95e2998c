def test_an_estimate_counts_what_the_same_scan_would_do(cli, scan, tmp_path, monkeypatch):
    def to_do(*options):
        found = cli("estimate", *options)
        return found["pending"], found["passages"]

    assert to_do(*scan[1:], "--shard", "1/2") == (2, 2)
    run = cli(*scan, "--shard", "1/2")["run"]
    assert (to_do(*scan[1:]), to_do("--run", run), to_do("--run", run, "--force")) == ((2, 4), (0, 2), (2, 2))
    cli("runs", "export", run, tmp_path / "small.zip", "--top", 2, as_json=False)
    monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / "elsewhere"))
    cli("runs", "import", tmp_path / "small.zip")
    assert to_do("--run", run) == (2, 2)
    cli("runs", "fill", run, "--sample", 1, as_json=False)
    assert to_do("--run", run) == (1, 2)
