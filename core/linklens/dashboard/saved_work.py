"""The user's texts or papers: which one is open, keeping it after each action, and the sidebar's list of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from linklens.dashboard import address, widgets
from linklens.keys import KEY
from linklens.reports.runs import local_time
from linklens.store.schema import Work, WorkKind
from linklens.store.uploads import DRAFT_FILE, find_upload
from linklens.store.work import delete_work, find_work, list_work, new_work_id, save_work

_LISTED = "saved-work"


@dataclass(frozen=True)
class Desk:
    kind: WorkKind
    names: tuple[str, ...]  # of what the address holds of a piece of work

    def open(self) -> None:
        """An address that says no more opens the piece of work that it names, or else the latest."""
        works = list_work(self.kind)
        asked = address.get("work")
        found = next((work for work in works if asked in (None, work.id)), None)
        if found and not any(map(address.get, self.names)):
            address.complete(work=found.id, **found.state)
        elif asked is None or not re.fullmatch(KEY, asked):
            address.complete(work=new_work_id())
        if works:
            with st.sidebar:
                self._listing({work.id: work for work in works})

    def keep(self, title: str, more: Sequence[str] = (), *, afresh: bool = False, **changes: str | None) -> None:
        """One action's changes. `afresh` makes them a new piece of work, and leaves the open one as it was.

        `more` are uploads that belong to the work though the address does not name them.
        """
        state = {name: None if afresh else address.get(name) for name in self.names} | changes
        work_id = new_work_id() if afresh else str(address.get("work"))
        values = {name: value for name, value in state.items() if value is not None}
        # A draft is named by its folder alone.
        uploads = [one for value in values.values() for one in (value, f"{value}/{DRAFT_FILE}") if find_upload(one)]
        save_work(work_id, self.kind, title, values, [*uploads, *more])
        address.put(work=work_id, **state)

    def _go_to(self, work: Work | None) -> None:
        state = {name: work.state.get(name) if work else None for name in self.names}
        address.put(work=work.id if work else new_work_id(), **state)

    def _listing(self, works: dict[str, Work]) -> None:
        opened = works.get(address.get("work") or "")
        st.session_state[_LISTED] = opened and opened.id
        st.selectbox(
            f"Your {self.kind}s",
            list(works),
            key=_LISTED,
            placeholder=f"A new {self.kind}",
            format_func=lambda key: f"{works[key].title} · {local_time(works[key].changed)}",
            on_change=lambda: self._go_to(find_work(st.session_state[_LISTED])),
        )
        with st.container(horizontal=True):
            st.button(f"New {self.kind}", on_click=self._go_to, args=(None,))
            if opened:
                consequence = "It will be gone for good, with all that was made from it here."
                widgets.delete_button(
                    self.kind, f"“{opened.title}”", consequence, lambda: self._delete(opened), key=opened.id
                )

    def _delete(self, work: Work) -> None:
        delete_work(work)
        self._go_to(None)
