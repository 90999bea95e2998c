"""Which heads pick antecedents: the heatmap, and a profile of the selected head."""

import streamlit as st

from linklens.dashboard import address, current, head_profile, widgets
from linklens.figures import folds
from linklens.figures.head_grid import clicked_head
from linklens.figures.heads import heatmap
from linklens.reports import ahead, questions
from linklens.reports.head_answer import head_answer, how_to_read

st.title(questions.HEADS.title, anchor=False)
run = current.run()
opening = st.container()
left, right = widgets.chart_and_side()
view = head_profile.choose_view(run)
head = current.head(run, view.best)
address.carry(head=str(head))

with opening:
    widgets.answer(head_answer(view))
figure = heatmap(view, [head], height=470)
widgets.show_preview(figure, "heatmap")
with right:
    head_profile.selected(view, head)
    widgets.note(how_to_read(view))
    widgets.table(view.leader_table(), "heads", saved=view.table)
with left:  # after the words, since nothing is drawn while the browser loads Plotly
    widgets.chart(figure, "heatmap", on_click=lambda point: address.put(head=str(clicked_head(point))))
current.describe(run)
with widgets.in_full():
    widgets.blocks(folds.of_heads(view, head))
head_profile.details(view, head)
ahead.prepare_slices(run, view.baseline)
