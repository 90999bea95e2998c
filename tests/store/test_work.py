import zipfile

from dashboard.work.saved import labelled_text
from linklens.files import unpack
from linklens.store.uploads import find_upload, reference_to, save_upload
from linklens.store.work import list_work


def test_a_damaged_record_harms_no_other(cache, caplog):
    first, second = labelled_text(), labelled_text()
    (cache / "work" / f"{second.id}.npz").write_bytes(b"PK")
    assert list_work() == [first] and second.id in caplog.text


def test_only_uploads_can_be_named(cache):
    upload = save_upload("../" + "猫" * 120 + ".txt", b"x")
    assert find_upload(reference_to(upload)) == upload
    (cache / "uploads" / "other").write_text("x")
    assert find_upload(f"{upload.parent.name}/../other") is find_upload(str(cache / "uploads" / "other")) is None


def test_an_export_names_no_folder_of_its_corpus_and_still_serves_that_file(cli, scan, stories, tmp_path, monkeypatch):
    run = cli(*scan)["run"]
    cli("runs", "export", run, tmp_path / "run.zip", as_json=False)
    with zipfile.ZipFile(tmp_path / "run.zip") as archive:
        assert not any(str(stories.parent) in str(unpack(archive.read(name))[0]) for name in archive.namelist())
    monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / "elsewhere"))
    cli("runs", "import", tmp_path / "run.zip")
    monkeypatch.setattr("linklens.studies.models.open_model", None)
    assert cli(*scan)["run"] == run
