"""Word, Markdown and JATS."""

import json
from html import escape

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from linklens import LinklensError
from linklens.corpora.papers.load import read_paper
from linklens.corpora.papers.sources.project import Archive, packed
from manuscripts import BIBTEX, NUMBERED, citing, draft, write_files

LEE = {
    "id": "lee",
    "title": "Counting moths by lamplight",
    "author": [{"family": "Lee", "given": "Ann"}, {"family": "Kim", "given": "Bo"}],
    "issued": {"date-parts": [[2020, 3]]},
}


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def field(instruction, shown):
    marks = [f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")]
    halves = "".join(
        f"<w:r><w:instrText>{escape(half)}</w:instrText></w:r>" for half in (instruction[:50], instruction[50:])
    )
    return f"{marks[0]}{halves}{marks[1]}{run(shown)}{marks[2]}"


def zotero(shown):
    return field(f"ADDIN ZOTERO_ITEM CSL_CITATION {json.dumps({'citationItems': [{'itemData': LEE}]})}", shown)


def word(path, runs, entries=(), footnotes=()):
    document = docx.Document()
    document.add_heading("Night Work", 0)
    document.add_heading("Moths and boats")
    document.add_paragraph()._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    if entries:
        document.add_heading("References")
    for entry in entries:
        document.add_paragraph(entry, "List Number")
    document.save(path)
    files = Archive(path.read_bytes(), "").files
    notes = "".join(
        f'<w:footnote w:id="{n}"><w:p>{note}</w:p></w:footnote>' for n, note in enumerate(footnotes, start=1)
    )
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    link = f'<Relationship Id="notes" Type="{kind}" Target="footnotes.xml"/></Relationships>'.encode()
    files["word/footnotes.xml"] = f"<w:footnotes {nsdecls('w')}>{notes}</w:footnotes>".encode()
    files["word/_rels/document.xml.rels"] = files["word/_rels/document.xml.rels"].replace(b"</Relationships>", link)
    path.write_bytes(packed(files))
    return path


def note(number):
    return f'<w:r><w:footnoteReference w:id="{number}"/></w:r>'


def test_word_with_raised_numbers_tracked_changes_and_a_list_that_numbers_itself(tmp_path):
    up = '<w:vertAlign w:val="superscript"/>'
    runs = (
        f"{run('Rain lowers the count of moths.')}{run('1', up)}{run(' Ferries cross ')}"
        f"<w:del><w:r><w:delText>never</w:delText></w:r>{run('1', up)}</w:del><w:ins>{run('at dawn')}</w:ins>"
        f"{run('2', up)}{run('–', up)}{run('3', up)}{run('.')}"
    )
    path = word(tmp_path / "a.docx", runs, NUMBERED)
    assert read_paper(path).sentences[-1][1:3] == ("Ferries cross at dawn²⁻³.", "Moths and boats")
    assert citing(path) == [["Rain"], ["Ferries"], ["Ferries"]]


@pytest.mark.parametrize("entries", [(), NUMBERED])
def test_a_reference_managers_field_is_exact_with_or_without_a_list(tmp_path, entries):
    runs = f"{run('Rain lowers the count ')}{zotero('(Lee 23)')}{run('. Wind does so too.')}{note(1)}"
    path = word(tmp_path / "a.docx", runs, entries, [zotero("Lee, Counting Moths, 4.")])
    assert citing(path) == [["Rain", "Wind"], *[[]] * (len(entries) - 1)]
    assert read_paper(path).references[0].year == "2020"


def test_notes_are_the_references_where_there_is_no_list(tmp_path):
    runs = f"{run('Rain lowers the count of moths.')}{note(1)}{run(' Ferries cross at dawn.')}{note(2)}"
    assert citing(word(tmp_path / "a.docx", runs, footnotes=map(run, NUMBERED[:2]))) == [["Rain"], ["Ferries"]]


def test_a_damaged_word_document(tmp_path):
    files = Archive(word(tmp_path / "a.docx", "").read_bytes(), "").files
    (tmp_path / "a.docx").write_bytes(packed(files | {"word/document.xml": b"<w:document"}))
    with pytest.raises(LinklensError, match="Word document is damaged"):
        read_paper(tmp_path / "a.docx")


MARKDOWN = """# Moths {#sec-moths}

Write to a@b.org about `[@code]` and @fig-lamps.
Rain *lowers* the
count [see @lee, p. 3]. <!-- Clocks [@lee] -->
@lee say so too. Wind does.[^a]

[^a]: See @lee.
"""


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ("bibliography: refs.bib", {"refs.bib": BIBTEX}),
        ("bibliography: [refs.json]", {"refs.json": json.dumps([LEE], indent="\t")}),
        (f"references: [{json.dumps(LEE)}]", {}),
        ("lang: en", {"beside.bib": BIBTEX}),
    ],
)
def test_markdown_with_citation_keys(tmp_path, settings, files):
    path = write_files(tmp_path, {"a.md": f"---\ntitle: Night Work\n{settings}\n---\n{MARKDOWN}", **files}) / "a.md"
    paper = read_paper(path)
    assert citing(path) == [["Rain", "Lee", "Wind"]] and not paper.warnings
    assert paper.sentences[2][1:3] == ("Rain lowers the count (Lee and Kim, 2020).", "Moths")
    assert [cite.line for origin in paper.origins for cite in origin.cites][:2] == [9, 10]


def test_markdown_with_a_typed_list_reads_as_the_text_does(tmp_path):
    text = draft("Rain lowers the count of moths [1]. Ferries, says @cy, cross [2, 3].")
    write_files(tmp_path, {"a.txt": text, "a.md": text, "b.md": text.replace("References\n", "## References\n\n")})
    for name in ("a.md", "b.md"):
        assert read_paper(tmp_path / name).texts == read_paper(tmp_path / "a.txt").texts
        assert citing(tmp_path / name) == [["Rain"], ["Ferries"], ["Ferries"]]


def jats(paragraph):
    cited = "".join(
        f'<ref id="r{n}"><label>{n}</label><mixed-citation>{one}</mixed-citation></ref>'
        for n, one in enumerate(NUMBERED[1:], 2)
    )
    return f"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd"><article><front><article-meta>
<title-group><article-title>Night <italic>Work</italic></article-title></title-group><contrib-group><contrib>
<name><surname>Ek</surname><given-names>Jo</given-names></name></contrib></contrib-group></article-meta></front>
<body><sec><title>Results</title><p>{paragraph}</p></sec></body><back><ref-list><ref id="r1"><label>1</label>
<element-citation><person-group><name><surname>Lee</surname><given-names>A</given-names></name><etal/></person-group>
<article-title>Counting moths</article-title><source>Night Stud</source><year>2020</year></element-citation></ref>
{cited}</ref-list></back></article>"""


def xref(number, shown=None):
    return f'<xref ref-type="bibr" rid="r{number}">{shown or number}</xref>'


@pytest.mark.parametrize(
    ("marker", "shown"),
    [
        (f" [{xref(1)}&ndash;{xref(3)}]", " [1–3]"),
        (f" [{xref(1, '1-3')}]", " [1-3]"),
        (f"<sup>{xref(1)}-{xref(3)}</sup>", "¹⁻³"),
        (f"{xref(1)},{xref(2)},{xref(3)}", " [1,2,3]"),
    ],
)
def test_jats(tmp_path, marker, shown):
    table = "<table-wrap><table><tr><td>Kent</td><td>14</td></tr></table></table-wrap>"
    path = write_files(tmp_path, {"a.xml": jats(f"Rain lowers {table}the count{marker}. So [2].")}) / "a.xml"
    paper = read_paper(path)
    assert paper.texts == ["Night Work", f"Rain lowers the count{shown}.", "So [2]."] and paper.authors == "Jo Ek"
    assert citing(path) == [["Rain"]] * 3
    assert [entry.short_names for entry in paper.references] == ["Lee et al.", "Roy", "Wu and Ek"]
    assert ("table row", "Kent 14", None) in paper.left_out


def test_jats_fetches_no_entity(tmp_path):
    outside = f'<!DOCTYPE article [<!ENTITY s SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]>'
    write_files(tmp_path, {"secret.txt": "Zebra", "a.xml": outside + jats("So &s;.").partition(">")[2]})
    with pytest.raises(LinklensError, match="undefined entity"):
        read_paper(tmp_path / "a.xml")
