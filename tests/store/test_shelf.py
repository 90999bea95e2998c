"""Finding, reading and saving, with patching's maps standing for every kind of result."""

from dataclasses import replace

import pytest

from linklens import LinklensError, settings
from linklens.files import pack
from linklens.store.patching import PatchMapShelf

SHELF = PatchMapShelf()


@pytest.fixture
def shipped():
    return SHELF.all()[0]


def own_copy(shipped, left_out):
    return replace(shipped, meta=shipped.meta.model_copy(update={"left_out": left_out}))


def test_the_users_copy_hides_the_shipped_one_until_it_is_deleted(shipped):
    key, count = shipped.meta.key, len(SHELF.all())
    for left_out in (7, 8):
        SHELF.save(own_copy(shipped, left_out))
        assert SHELF.find(key).meta.left_out == SHELF.all()[0].meta.left_out == left_out
    assert len(SHELF.all()) == count and SHELF.is_own(key)
    SHELF.delete(key)
    assert SHELF.find(key).meta == shipped.meta and (settings.shipped_dir() / SHELF.place(key)).is_file()
    assert SHELF.find("absent") is None


def test_a_damaged_copy_is_named_passed_over_and_replaced(shipped, caplog):
    key = shipped.meta.key
    SHELF.save(own_copy(shipped, 7))
    SHELF.own_path(key).write_bytes(SHELF.own_path(key).read_bytes()[:500])
    assert SHELF.find(key).meta == shipped.meta and f"{SHELF.own_path(key)} is damaged" in caplog.text
    SHELF.save(own_copy(shipped, 8))
    assert SHELF.find(key).meta.left_out == 8


def test_a_newer_releases_file_is_never_replaced(shipped, caplog):
    path, newer = SHELF.own_path(shipped.meta.key), pack({"format": 99}, {})
    path.parent.mkdir(parents=True)
    path.write_bytes(newer)
    assert SHELF.find(shipped.meta.key).meta == shipped.meta and "newer Linklens" in caplog.text
    with pytest.raises(LinklensError, match="newer Linklens"):
        SHELF.save(shipped)
    assert path.read_bytes() == newer
