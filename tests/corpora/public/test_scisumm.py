import numpy as np

from linklens.corpora.public.scisumm import SETS, load_topics, read_topic


def test_an_untidy_topic_is_read_and_what_is_unusable_is_reported(tmp_path):
    for name, text in {
        "Reference_XML/X.xml": '<PAPER>\r<S sid="0">Café &amp;amp; tea</S><SECTION title="One">'
        '<SUBSECTION><S sid="">No id.</S>'
        '<S sid ="2" ssid = "1">a < b</S></SUBSECTION><S sid="3">End.</S></SECTION></PAPER>',
        "annotation/X.ann.txt": "Citance Number: 1 | Citation Text: obsolete | Reference Offset: ['3-9'] |",
        "annotation/X.annv3.txt": 'Citation Number: 1 | Citation Text: <S sid ="4">P(a | b) '
        "| Reference Offset: ['2' '3', '2'] |\r\n"
        "Citance Number: 1 | Citation Text: Lost | Reference Offset: ['77'] |",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode("cp1252"))
    warnings = []
    read = read_topic(tmp_path, "tac2014", warnings)
    assert [one[:3] for one in read.paper.sentences] == [(0, "Café & tea", ""), (2, "a < b", "One"), (3, "End.", "One")]
    assert [(citance.text, citance.targets) for citance in read.citances] == [("P(a | b)", (1, 2))]
    assert len(warnings) == 3 and "record 2: it has no target" in warnings[2]


def test_the_real_sets(corpora):
    topics, _ = load_topics()
    sizes = {
        name: np.sum(
            [(len(t.paper.sentences), len(t.citances), t.triplets) for t in topics if t.set == name], axis=0
        ).tolist()
        for name in SETS
    }
    assert sizes == {"tac2014": [2183, 135, 53510], "dsa2016": [2232, 219, 83293], "srd2016": [2285, 350, 122998]}
    assert len({topic.id for topic in topics}) == len(topics) == 40
