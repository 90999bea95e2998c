"""`linklens --help`: the commands by what a user wants to do. Maintainers' commands are hidden, and not here."""

from typing import Any

from typer.core import TyperGroup

PURPOSES = {
    "Open the dashboard": {
        "serve": "Browse results and start jobs in a browser.",
    },
    "Find the heads that link": {
        "heads": "Score every head of a model on a corpus.",
        "estimate": "Say what that would take in time, memory and disk.",
        "profile": "Describe one head's strengths and habits.",
        "examples": "List one head's most telling links.",
        "links": "List every link of a head or a combination.",
        "export": "Save links as CoNLL, or as a page of arrows.",
        "kinds": "Spot duplicate-token and induction heads.",
        "combine": "Score several heads as one system.",
        "compare": "Compare models, checkpoints or corpora.",
    },
    "Test whether a model uses them": {
        "patch": "Measure each head's part in the model's answer.",
        "paths": "Find what feeds one head, and what reads it.",
        "ablate": "Switch heads off, beside random ones.",
    },
    "Resolve your own text": {
        "mentions": "Find the mentions in plain text.",
        "resolve": "Group a text's mentions into who is who.",
    },
    "Work with corpora": {
        "fetch": "Download public corpora.",
        "inspect": "Show a corpus as it is read.",
        "baselines": "Score the linkers that need no model.",
        "score": "Score one file of clusters against another.",
    },
    "Follow citations": {
        "locate": "Find the sentences of a paper that a citation means.",
        "check": "Check a manuscript against the papers that it cites.",
        "references": "List its references, and which have a paper.",
        "read": "Show a paper as it is read, and what is left out.",
        "citations": "Score rankers of cited sentences.",
        "citation-heads": "Score every head as such a ranker.",
        "citation-task": "Write the task's files, for a ranker of your own.",
    },
    "Share a study": {
        "publish": "Write it as a site that needs no server.",
    },
    "Manage stored results": {
        "runs": "List, export, import, fill and delete runs.",
        "cache": "Show what results take up, and free space.",
    },
}


class ByPurpose(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(len(name) for commands in PURPOSES.values() for name in commands)
        for purpose, commands in PURPOSES.items():
            with formatter.section(purpose):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])
        formatter.write_paragraph()
        formatter.write_text("`linklens COMMAND --help` lists a command's options.")
