"""A site replaces only what Linklens wrote."""

import json

import pytest

from linklens import LinklensError
from linklens.publishing import folder as folders
from linklens.publishing.folder import MANIFEST, checked_folder, write_site

FIRST = {"index.html": b"first\n", "data/a/secret.js": b"mine"}
SECOND = {"index.html": b"second\n", "data/b/run.js": b"public"}


def publish(folder, files):
    write_site(checked_folder(folder).folder, files.items())


def contents(folder):
    files = (one for one in folder.rglob("*") if one.is_file() and one.name != MANIFEST)
    return {one.relative_to(folder).as_posix(): one.read_bytes() for one in files}


@pytest.fixture
def site(tmp_path):
    publish(tmp_path / "new" / "site", FIRST)
    return tmp_path / "new" / "site"


def test_the_next_site_removes_the_old_text_and_keeps_the_users_files(site):
    (site / "CNAME").write_bytes(b"example.org")
    (site / "index.html").write_bytes(b"first\r\n")  # as Git checks it out on Windows
    publish(site, SECOND)
    assert contents(site) == SECOND | {"CNAME": b"example.org"}
    assert not (site / "data" / "a").exists()


@pytest.mark.parametrize("files", [{"index.html": "mine"}, {".git": ""}, {MANIFEST: "{}"}, {MANIFEST: "not JSON"}])
@pytest.mark.parametrize("way", ["mine", "absent/../mine", "link"])
def test_a_folder_that_is_not_ours_is_refused_by_any_name(tmp_path, files, way):
    (mine := tmp_path / "mine").mkdir()
    (tmp_path / "link").symlink_to(mine)
    for name, text in files.items():
        (mine / name).write_text(text)
    with pytest.raises(LinklensError, match="not a site that Linklens made"):
        publish(tmp_path / way, FIRST)
    assert {one.name: one.read_text() for one in mine.iterdir()} == files


def test_an_empty_folder_is_taken_and_a_file_is_not(tmp_path):
    (tmp_path / "empty").mkdir()
    publish(tmp_path / "empty", FIRST)
    assert contents(tmp_path / "empty") == FIRST
    with pytest.raises(LinklensError, match="is a file"):
        checked_folder(tmp_path / "empty" / "index.html")
    with pytest.raises(LinklensError, match="not a folder that you may write in"):
        checked_folder(tmp_path / "empty" / "index.html" / "site")


@pytest.mark.parametrize(("name", "cause"), [("index.html", "has been changed"), ("data/b/run.js", "not Linklens's")])
def test_the_users_work_stops_the_whole_site(site, name, cause):
    (site / name).parent.mkdir(exist_ok=True)
    (site / name).write_bytes(b"my work")
    with pytest.raises(LinklensError, match=cause):
        publish(site, SECOND)
    assert contents(site) == FIRST | {name: b"my work"}


def test_a_list_that_names_a_file_outside_deletes_nothing(site):
    (site.parent / "thesis").write_bytes(FIRST["index.html"])
    manifest = json.loads((site / MANIFEST).read_text())
    manifest["files"]["../thesis"] = manifest["files"]["index.html"]
    (site / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(LinklensError, match="leads out of"):
        publish(site, SECOND)
    assert (site.parent / "thesis").exists()


def test_a_failure_while_it_is_made_leaves_the_last_site(site):
    def files():
        yield from SECOND.items()
        raise LinklensError("damaged")

    with pytest.raises(LinklensError, match="damaged"):
        write_site(site, files())
    assert contents(site) == FIRST


def test_a_site_that_was_cut_short_is_replaced(site, monkeypatch):
    write = folders.write_atomically

    def interrupted(path, data):
        if path.name == "run.js":
            raise KeyboardInterrupt
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folders, "write_atomically", interrupted)
        publish(site, SECOND)
    assert contents(site) == FIRST | {"index.html": b"second\n"}
    publish(site, SECOND)
    assert contents(site) == SECOND
