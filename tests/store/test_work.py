import zipfile

from helpers import own_runs
from linklens.dashboard import draft
from linklens.files import unpack
from linklens.store.links import Detail
from linklens.store.runs import get_run
from linklens.store.uploads import find_upload, reference_to, save_upload
from linklens.store.work import delete_work, list_work, new_work_id, save_work

TEXT, MENTIONS = "Ada met Bo, and she thanked him.", [(0, 3, 0), (8, 10, 1), (16, 19, 0), (28, 31, 1)]


def test_a_run_from_saved_labels_takes_its_upload_and_leaves_the_texts_links(cli, tiny, cache):
    labels = draft.path(draft.save(TEXT, MENTIONS))
    save_work(new_work_id(), "text", "Ada", {}, [reference_to(labels)])
    upload = save_upload("labels.jsonl", labels.read_bytes())
    run = get_run(cli("heads", "--model", tiny(), "--corpus", upload)["run"])
    cli("runs", "delete", run.key, as_json=False)
    assert not own_runs() and not upload.exists()
    assert run.link_store.find(run.input_keys[0], run.heads, Detail.EXACT)
    delete_work(*list_work())
    assert not [path for folder in ("links", "uploads", "work") for path in (cache / folder).rglob("*.*")]


def test_shared_uploads_stay_and_a_damaged_record_harms_no_other(cache, caplog):
    shared = reference_to(save_upload("paper.txt", b"Moths."))
    for title in ("first", "second", "third"):
        save_work(new_work_id(), "paper", title, {"file": shared}, [shared])
    third, second, first = list_work("paper")
    delete_work(third)
    (cache / "work" / f"{second.id}.npz").write_bytes(b"PK")
    assert find_upload(shared) and list_work() == [first] and second.id in caplog.text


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
