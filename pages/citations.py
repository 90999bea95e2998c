"""How well rankers find the sentences that a citation means, against the width of the target span."""

import streamlit as st

from linklens.citations.task import POOLED
from linklens.dashboard import address, widgets
from linklens.dashboard.citations import citation_heads, curves, labels, own_scores, pair, viewer
from linklens.figures.citation_colours import colours_of
from linklens.reports import citation_answers, questions
from linklens.studies.citations.stored import stored

VIEWS = {
    "table": "Curves",
    "pair": "Two rankers",
    "citances": "Read the citances",
    "heads": "Heads",
    "data": "Data sets",
    "own": "Your scores",
}

tabs = st.container()
st.title(questions.CITATIONS.title, anchor=False)
top = st.empty()
curves.take_click()
task = labels.choose()
own_scores.take_result(task)
scored = stored(task)
if not scored.by_set:
    labels.offer_experiment(task, top)
    raise widgets.EndOfPage
results = scored.results
colours = colours_of(one for found in results.values() for one in found.values())

with tabs:
    view = address.tabs("View", "view", VIEWS)
if task and scored.unscored:
    labels.offer_the_rest(task, scored)
if view == "table":
    shown = curves.choose(results, is_public=task is None)
    on = shown.set if shown.set != POOLED and len(scored.sets) > 1 else ""
    answer = citation_answers.best_ranker(results[shown.set], shown.width, is_finished=not scored.unscored, on=on)
    with top:
        widgets.answer(answer)
    curves.show(results, shown, colours)
    labels.say_what_is_left_out(task)
elif view == "pair":
    pair.show(results, colours, top)
elif view == "citances":
    viewer.show(task, results, colours, top)
elif view == "heads":
    citation_heads.show(task, results, top)
elif view == "data":
    labels.show(task, scored.by_set, top)
else:
    own_scores.show(task, results, top)
