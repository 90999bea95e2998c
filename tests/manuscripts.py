"""One invented manuscript and its cited papers, and ways to look at what is read from them."""

from linklens.citations.markers import markers_of
from linklens.corpora.papers.load import read_paper

MOTHS = """Counting Moths by Lamplight
Ann Lee and Bo Kim

Abstract
We built a lamp that counts moths with a camera. Rain lowered the nightly count of moths by 46.8%.
We visited forty meadows, and counted 1,234 moths in all. The lamp is best called a patient watchman.
"""
FERRIES = "A Ledger of River Ferries\nCy Roy\n\nAbstract\nWe list 19 ferries. Most ferries cross the river at dawn.\n"
CLOCKS = "Why Tower Clocks Run Late\nDi Ng\n\nAbstract\nCold oil slows the wheels. Pigeons sit on the hands.\n"
NUMBERED = [
    "Lee A, Kim B. Counting moths by lamplight. Night Stud. 2020;3:1-9.",
    "Roy C. A ledger of river ferries. Boat Rev. 2019;7:11-19.",
    "Wu A, Ek J. Rafts of the north. Boat Rev. 2018;6:1-4.",
]
BIBTEX = r"""
@string{boats = "Boat Review"}
@article{lee, author = {Lee, Ann and Kim, Bo}, title = {Counting {M}oths by Lamplight}, journal = {Night Studies},
  year = 2020}
@Article{Roy:19, author = "Cy R{\o}y and others", title = "A Ledger of River Ferries", journal = boats, year = "2019"}
@book{unused, author = {Al Wu}, title = {Rafts of the North}, year = {2018}}
"""


def draft(body, entries=NUMBERED):
    listed = "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, start=1))
    return f"Night Work\n\nIntroduction\n{body}\n\nReferences\n{listed}\n"


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def citing(path):
    """For each entry, in the list's order, the first word of every sentence that cites it."""
    paper = read_paper(path)
    found = [[] for _ in paper.references]
    for text, markers in zip(paper.texts, markers_of(paper), strict=True):
        for entry in {entry for marker in markers for entry in marker.entries}:
            found[entry].append(text.split()[0].strip(","))
    return found
