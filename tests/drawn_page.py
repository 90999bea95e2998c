"""What the dashboard sends for an address, with no browser."""

import html
import json
import re
from urllib.parse import parse_qsl, urlsplit

from answers import brief
from helpers import ROOT


class Page:
    def __init__(self, app_test, address):
        parts = urlsplit(address)
        self.app = app_test.from_file(ROOT / "app.py", default_timeout=120)
        self.app.query_params.update(parse_qsl(parts.query))
        if parts.path != "/":
            self.app.switch_page(f"pages{parts.path}.py")
        self.app.run()
        assert not self.app.exception

    @property
    def text(self):
        markup = " ".join(one.proto.body for one in self.app.get("html"))
        rows = (row for table in self._data_of("mention_table") for row in table["rows"])
        cells = " {before}{text}{after} {entity} {confidence} {start}"
        markup += "".join(html.escape(cells.format(**row)) for row in rows)
        markup += "".join(card["html"] for review in self._data_of("review") for card in review["cards"])
        return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]+>", " ", markup)).split())

    @property
    def answer(self):
        """The opening answer, which must be the only one, and brief."""
        (markup,) = (one.proto.body for one in self.app.get("html") if "data-answer>" in one.proto.body)
        return brief(html.unescape(re.sub(r"<[^>]+>", "", markup)))

    def lacks(self, texts):
        """Those that are not on the page. Spaces do not count, since `text` has one for every tag."""
        shown = "".join(self.text.split())
        return [one for one in texts if "".join(one.split()) not in shown]

    @property
    def alerts(self):
        return [one.value.replace("\\", "") for one in (*self.app.warning, *self.app.error)]

    @property
    def boxes(self):
        """The words in the large boxes of saved work."""
        return [box["words"] for box in self._data_of("work_box") if box["lines"] > 1]

    @property
    def everything(self):
        """All that the browser is sent."""
        return "\n".join(str(getattr(node, "proto", "")) for node in self.app._tree)

    def select(self, label):
        (box,) = (one for one in self.app.selectbox if one.label == label)
        return box

    def _data_of(self, *names):
        return [
            json.loads(one.proto.json) for one in self.app.get("bidi_component") if one.proto.component_name in names
        ]

    def drawn(self, *names):
        """The data that the browser draws a view from."""
        (view,) = self._data_of(*names)
        return view
