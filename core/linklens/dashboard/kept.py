"""Text boxes and file pickers whose contents are kept on disk, so that an address can name them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from linklens.dashboard import address, widgets
from linklens.errors import LinklensError
from linklens.store.uploads import find_upload, reference_to, save_upload

_MAX_MEGABYTES = 200


def save_text(file_name: str, text: str) -> str:
    return reference_to(save_upload(file_name, text.encode()))


def read_text(reference: str | None) -> str | None:
    path = find_upload(reference)
    return path.read_bytes().decode(errors="replace") if path else None


def _reporting(action: Callable[[], None]) -> Callable[[], None]:
    """A widget's callback runs before the page, where an error would be shown as a traceback."""
    drawn = address.whole()

    def guarded() -> None:
        try:
            with address.as_drawn(drawn):
                action()
        except LinklensError as error:
            widgets.problem(error)

    return guarded


def text_area(label: str, text: str, on_edit: Callable[[str], None], **settings: Any) -> None:
    key = f"kept-{label}"
    if st.session_state.get(key) != text:  # setting it again would undo what is being typed
        st.session_state[key] = text
    edited = _reporting(lambda: on_edit(st.session_state[key].replace("\r\n", "\n")))
    st.text_area(label, key=key, on_change=edited, **settings)
    widgets.component("unsent", data={"label": label, "text": text}, key=f"unseen-{label}")


def picker(
    label: str, on_pick: Callable[[Any], None], *, megabytes: int | None = _MAX_MEGABYTES, several: bool = False
) -> None:
    """Hands over each file, or each list of `several`, once, and is empty again afterwards."""
    turn = st.session_state.setdefault(f"picked-{label}", 0)
    key = f"picker-{turn}-{label}"

    def picked() -> None:
        st.session_state[f"picked-{label}"] += 1
        if st.session_state[key]:
            on_pick(st.session_state[key])

    more: dict[str, Any] = {"accept_multiple_files": several, "max_upload_size": megabytes}
    st.file_uploader(label, key=key, on_change=_reporting(picked), **more)


def file(label: str, reference: str | None, on_change: Callable[[str | None], None]) -> Path | None:
    picker(label, lambda upload: on_change(reference_to(save_upload(upload.name, upload.getvalue()))))
    if path := find_upload(reference):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.facts(path.name)
            st.button("Remove", key=f"remove-{label}", type="tertiary", on_click=on_change, args=(None,))
    return path
