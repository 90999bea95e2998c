"""Whom each public corpus is by, under which licence, and how its makers ask to be cited."""

from dataclasses import dataclass

_LICENCES = {
    "CC BY 4.0": "https://creativecommons.org/licenses/by/4.0/",
    "CC BY-SA 4.0": "https://creativecommons.org/licenses/by-sa/4.0/",
    "CC BY-NC-SA 4.0": "https://creativecommons.org/licenses/by-nc-sa/4.0/",
    "Apache-2.0": "https://www.apache.org/licenses/LICENSE-2.0",
    "MIT": "https://opensource.org/license/mit",
}
_NAACL_2018 = (
    "Proceedings of the 2018 Conference of the North {A}merican Chapter of the Association for Computational "
    "Linguistics: Human Language Technologies, Volume 2 (Short Papers)"
)


@dataclass(frozen=True)
class Credit:
    title: str
    makers: str
    licence: str
    home: str
    cited_as: str  # in running text
    key: str
    fields: dict[str, str]  # of its BibTeX entry

    @property
    def licence_url(self) -> str:
        return _LICENCES[self.licence]

    @property
    def bibtex(self) -> str:
        kind = "article" if "journal" in self.fields else "inproceedings" if "booktitle" in self.fields else "misc"
        lines = [f"  {name} = {{{value}}}," for name, value in self.fields.items()]
        return "\n".join([f"@{kind}{{{self.key},", *lines, "}"])


_BOOKCOREF = Credit(
    "BookCoref",
    "Martinelli, Bonomo, Huguet Cabot and Navigli",
    "CC BY-NC-SA 4.0",
    "https://github.com/SapienzaNLP/bookcoref",
    "Martinelli et al., 2025",
    "martinelli-etal-2025-bookcoref",
    {
        "title": "{BOOKCOREF}: Coreference Resolution at Book Scale",
        "author": r"Martinelli, Giuliano and Bonomo, Tommaso and Huguet Cabot, Pere-Llu{\'\i}s and Navigli, Roberto",
        "booktitle": (
            "Proceedings of the 63rd Annual Meeting of the Association for Computational Linguistics "
            "(Volume 1: Long Papers)"
        ),
        "year": "2025",
    },
)
_WINOBIAS = Credit(
    "WinoBias",
    "Zhao, Wang, Yatskar, Ordonez and Chang",
    "MIT",
    "https://github.com/uclanlp/corefBias",
    "Zhao et al., 2018",
    "zhao-etal-2018-gender",
    {
        "title": "Gender Bias in Coreference Resolution: Evaluation and Debiasing Methods",
        "author": "Zhao, Jieyu and Wang, Tianlu and Yatskar, Mark and Ordonez, Vicente and Chang, Kai-Wei",
        "booktitle": _NAACL_2018,
        "pages": "15--20",
        "year": "2018",
        "doi": "10.18653/v1/N18-2003",
    },
)
CREDITS = {
    "bookcoref": _BOOKCOREF,
    "bookcoref-predicted": _BOOKCOREF,
    "litbank": Credit(
        "LitBank",
        "Bamman, Lewke and Mansoor",
        "CC BY 4.0",
        "https://github.com/dbamman/litbank",
        "Bamman et al., 2020",
        "bamman-etal-2020-annotated",
        {
            "title": "An Annotated Dataset of Coreference in {E}nglish Literature",
            "author": "Bamman, David and Lewke, Olivia and Mansoor, Anya",
            "booktitle": "Proceedings of the Twelfth Language Resources and Evaluation Conference",
            "pages": "44--54",
            "year": "2020",
        },
    ),
    "winobias": _WINOBIAS,
    "winobias-test": _WINOBIAS,
    "winogender": Credit(
        "Winogender",
        "Rudinger, Naradowsky, Leonard and Van Durme",
        "MIT",
        "https://github.com/rudinger/winogender-schemas",
        "Rudinger et al., 2018",
        "rudinger-etal-2018-gender",
        {
            "title": "Gender Bias in Coreference Resolution",
            "author": "Rudinger, Rachel and Naradowsky, Jason and Leonard, Brian and Van Durme, Benjamin",
            "booktitle": _NAACL_2018,
            "pages": "8--14",
            "year": "2018",
            "doi": "10.18653/v1/N18-2002",
        },
    ),
    "gap": Credit(
        "GAP",
        "Webster, Recasens, Axelrod and Baldridge",
        "Apache-2.0",
        "https://github.com/google-research-datasets/gap-coreference",
        "Webster et al., 2018",
        "webster-etal-2018-mind",
        {
            "title": "Mind the {GAP}: A Balanced Corpus of Gendered Ambiguous Pronouns",
            "author": "Webster, Kellie and Recasens, Marta and Axelrod, Vera and Baldridge, Jason",
            "journal": "Transactions of the Association for Computational Linguistics",
            "volume": "6",
            "pages": "605--617",
            "year": "2018",
            # Its DOI has underscores, which stop LaTeX under natbib's own styles.
        },
    ),
    # Its makers name a paper on their guidelines and none on this corpus, so the entry is for the data.
    "wikipedia-ja": Credit(
        "Wikipedia Annotated Corpus",
        "its makers and annotators at Kyoto University's ku-nlp, from Wikipedia's articles",
        "CC BY-SA 4.0",
        "https://github.com/ku-nlp/WikipediaAnnotatedCorpus",
        "ku-nlp, Kyoto University",
        "wikipedia-annotated-corpus",
        {
            "title": "{W}ikipedia Annotated Corpus",
            "author": "{ku-nlp, Kyoto University}",
            "howpublished": "https://github.com/ku-nlp/WikipediaAnnotatedCorpus",
            "year": "n.d.",
        },
    ),
    "scisumm": Credit(
        "CL-SciSumm",
        "the shared task's organisers and annotators, WING-NUS",
        "CC BY 4.0",
        "https://github.com/WING-NUS/scisumm-corpus",
        "Jaidka et al., 2016",
        "jaidka2016overview",
        {
            "title": "Overview of the {CL-SciSumm} 2016 Shared Task",
            "author": "Jaidka, Kokil and Chandrasekaran, Muthu Kumar and Rustagi, Sajal and Kan, Min-Yen",
            "booktitle": (
                "Proceedings of the Joint Workshop on Bibliometric-enhanced Information Retrieval and {NLP} for "
                "Digital Libraries ({BIRNDL} 2016)"
            ),
            "year": "2016",
        },
    ),
}
