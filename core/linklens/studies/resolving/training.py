"""Training the finder and the resolvers that ship with the package."""

from collections.abc import Sequence
from pathlib import Path

from linklens.coreference.measures import USUAL_MEASURE
from linklens.coreference.resolving.chain import Reading, fit_chain
from linklens.coreference.statistics import rank_systems
from linklens.head import Head
from linklens.models import canonical_name, local_folder, model_files, resolve
from linklens.progress import track
from linklens.store.runs import Run
from linklens.store.schema import ChainMeta, FinderMeta, provenance
from linklens.store.trained import NO_ATTENTION, chain_arrays, write_trained
from linklens.studies.models import describe_model, open_run_model
from linklens.studies.resolving.attending import links_of_heads, resolver_steps, words_of
from linklens.studies.resolving.books import CORPUS, is_among, split_books
from linklens.studies.resolving.finding import load_finder
from linklens.studies.resolving.sources import usual_source

ENCODER = "FacebookAI/roberta-base"


def train_finder(output: Path, encoder_name: str = ENCODER) -> None:
    from linklens.finder.encoder import Encoder
    from linklens.finder.finding import as_arrays
    from linklens.finder.sensing import fit_sensor
    from linklens.finder.training import train_scorer

    books, held_out = split_books()
    encoder = Encoder(resolve(encoder_name))
    steps = resolver_steps()
    read = [(words_of(encoder, book.text, steps), book) for book in track(books, "Encoding", len(books))]
    arrays = as_arrays(train_scorer([(words, book.spans) for words, book in read]), fit_sensor(read))
    folder = local_folder(encoder.ref)
    meta = FinderMeta(
        encoder=encoder.ref.name,
        revision=encoder.ref.revision,
        encoder_bytes=sum(path.stat().st_size for path in (model_files(folder) if folder else ())),
        corpus=CORPUS,
        books=len(books),
        held_out=[book.id for book in held_out],
        provenance=provenance("torch", "transformers", "scikit-learn"),
    )
    write_trained(output, meta, arrays)


def best_heads(run: Run, held_out: Sequence[str], top: int) -> list[Head]:
    """So many by link F1, and as many more by CoNLL F1, on the run's passages from other books."""
    seen = [not is_among(passage.book, held_out) for passage in run.meta.passages]
    by_links, by_clusters = (
        [run.heads[index] for index in rank_systems(run.head_counts[:, seen], measure)]
        for measure in ("link_f1", USUAL_MEASURE)
    )
    return list(dict.fromkeys([*by_links[:top], *by_clusters]))[: 2 * top]


def train_resolver(output: Path, model_name: str, top: int) -> None:
    """On the books' own mentions, with the senses of the shipped finder."""
    books, held_out = split_books()
    unseen = [book.id for book in held_out]
    run = None if model_name == NO_ATTENTION else usual_source(canonical_name(model_name))
    model = open_run_model(run) if run else None
    heads = best_heads(run, unseen, top) if run else []
    finder = load_finder(None)
    steps = resolver_steps()
    readings = [
        Reading.of(
            book,
            links_of_heads(model, book, heads, steps) if model else None,
            finder.sensor.senses(words_of(finder.encoder, book.text, steps), book),
        )
        for book in track(books, "Reading", len(books))
    ]
    chain = fit_chain(readings, heads)
    assert chain.speakers and chain.calibration
    meta = ChainMeta(
        model=describe_model(model, None) if model else None,
        dtype=model.dtype if model else "float32",
        heads=heads,
        ranked_on=f"{run.key} ({run.title})" if run else "",
        finder=finder.key,
        features=list(chain.resolver.features),
        cues=list(chain.speakers.cues),
        signs=list(chain.calibration.features),
        corpus=CORPUS,
        books=len(books),
        held_out=unseen,
        provenance=provenance("torch", "transformers", "scikit-learn"),
    )
    write_trained(output, meta, chain_arrays(chain))
