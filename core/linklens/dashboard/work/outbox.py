"""The server's end of assets/outbox.js, which sends each action until it is answered, whatever page is open by then.

Streamlit's own widgets would lose one in a restart, in a change of page, or among quick clicks.
"""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st
from pydantic import TypeAdapter

from linklens.dashboard import widgets
from linklens.dashboard.payloads import OutboxData, Sent
from linklens.dashboard.work import actions, choosing
from linklens.dashboard.work.actions import Action, Outcome
from linklens.errors import LinklensError

KEY = "unseen-outbox"
_ANSWERED_AGAIN = 10
_SENT = TypeAdapter(Sent)


@dataclass
class _Session:
    """A browser goes on repeating what it sent last, even to a new session, which is to take none of it unasked."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    untold: list[Outcome] = field(default_factory=list)  # a run can be cut short before it has shown them


def receive() -> OutboxData:
    """Before the page is drawn, so that a click which comes with an action finds it applied."""
    session: _Session = st.session_state.setdefault("outbox", _Session())
    given = st.session_state.get(KEY, {}).get("sent")
    sent = _SENT.validate_python(given)["actions"] if given and given["session"] == session.id else []
    failure = ""
    try:
        _take(session, sent)
    except LinklensError as error:
        failure = str(error)
    # Earlier ones too, since a change of page can cut off their answer.
    latest = list(session.outcomes.items())[-len(sent) - _ANSWERED_AGAIN :]
    return OutboxData(session=session.id, answered={key: outcome.work for key, outcome in latest}, failure=failure)


def _take(session: _Session, sent: Sequence[Action]) -> None:
    moved: dict[str, str] = {}
    for action in sent:
        meant = action["work"]
        if action["type"] != "mentions":  # those were made on the text that stays behind
            action["work"] = moved.get(meant, meant)
        outcome = session.outcomes.get(action["id"]) or _apply(session, action)
        if outcome.work != action["work"]:
            moved[meant] = outcome.work
            # Each time that it is sent, since the address that comes with it may still be the old one.
            choosing.follow(action["work"], outcome.work)


def _apply(session: _Session, action: Action) -> Outcome:
    outcome = session.outcomes[action["id"]] = actions.apply(action)
    if outcome.note:
        session.untold.append(outcome)
    return outcome


def has_changed(work_id: str) -> bool:
    """Whether this browser has done anything to that piece of work since it opened the dashboard."""
    return any(outcome.work == work_id for outcome in st.session_state["outbox"].outcomes.values())


def answer(data: OutboxData) -> None:
    untold = st.session_state["outbox"].untold
    while untold:
        widgets.say(untold[0].note, until_closed=untold[0].is_warning)
        del untold[0]
    widgets.component("outbox_line", data=data, key=KEY, states=["sent"])
