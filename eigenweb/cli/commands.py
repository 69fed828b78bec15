"""The command line. Each command imports only what it needs, so that it starts quickly."""

import atexit
import gc
import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from eigenweb import settings
from eigenweb.cli.bars import progress_bar
from eigenweb.errors import EigenwebError

if TYPE_CHECKING:
    from eigenweb.lab.models.file_source import FileSource

_READING_FLAGS = {
    "people": "Which part of a path names the person, such as '*_{person}.jpg'.",
    "labels": "Which vectors of a matrix name its people, where several fit.",
    "shape": "How to read a matrix whose faces could have several shapes.",
}
_PLAN_FLAGS = {
    "split": "first:N, half, odd-even, random:N, pattern:GLOB, folds:K, leave-one-out, training.",
    "strangers": "Withhold the last N people from training, and test them as strangers.",
    "repeats": "How many times to draw a random split.",
    "seed": "The seed of random splits, folds and disturbances.",
    "disturb": "Spoil the test photos: relit, shifted, tilted or covered.",
    "amount": "How much to disturb them, from 0 to 100.",
    "vary": "Also give accuracy against a number, such as components, photos, size or skip.",
    "at": "The values for --vary, such as 5,10,50.",
    "against": "A second choice, such as method or skip: one curve for each of its values.",
    "values": "The values for --against, such as 0,3.",
    "choose": "cv chooses the best value inside the training photos, then tests it once.",
}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PATH = click.Path(exists=True, path_type=Path)
# Eigenweb shares out the cores itself. Fits run ten times slower when BLAS does so too.
_THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name may not fit a Windows code page
    # Importing makes many objects and no garbage: collecting would be a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    words = sys.argv[1:]
    serving = not words or (words[0].startswith("-") and words[0] != "--help")
    try:
        commands.main(["serve", *words] if serving else None, "eigenweb", standalone_mode=False)
    except (EigenwebError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else error
        click.echo(message, err=True)
        sys.exit(2)
    except click.Abort:
        sys.exit(130)


@click.group()
def commands() -> None:
    """An eigenface laboratory. With no command, it serves."""


@commands.command()
@click.option("--port", type=click.IntRange(1, 65535), default=settings.PORT, show_default=True)
@click.option("--data-dir", type=click.Path(path_type=Path), help="Where the galleries are kept.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--classroom", is_flag=True, help="Serve a class on the local network, over HTTPS.")
@click.option("--host", help="Classroom: the one IPv4 address to listen on.")
@click.option("--cert", type=_FILE, help="Classroom: the school's certificate, as PEM.")
@click.option("--key", type=_FILE, help="Classroom: that certificate's key, as PEM.")
@click.option("--plain-http", is_flag=True, help="Classroom: no HTTPS, for behind a TLS proxy.")
@click.option("--public-url", help="Classroom: the address that students use.")
def serve(data_dir: Path | None, no_browser: bool, **options: Any) -> None:
    """Run the web app."""
    from eigenweb import server

    for name in ("host", "cert", "key", "plain_http", "public_url"):
        if options[name] and not options["classroom"]:
            raise click.UsageError(f"--{name.replace('_', '-')} needs --classroom.")
    if options["key"] and not options["cert"]:
        raise click.UsageError("--key needs --cert.")
    if url := options["public_url"]:
        if not url.startswith(("https://", "http://")) or "/" in url.rstrip("/").partition("//")[2]:
            raise click.UsageError("--public-url must look like https://faces.school.example.")
        options["public_url"] = url.rstrip("/")
    folder = (data_dir or settings.data_folder()).expanduser().absolute()
    server.serve(server.Options(data_dir=folder, browser=not no_browser, **options))


class _WithRecipe(click.Command):
    """Has a flag for each of the recipe's choices. They are added late, because they need numpy."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        from eigenweb.core.recipe import CHOICES

        for name in (n for n in CHOICES if n not in [each.name for each in self.params]):
            options = f" Such as {', '.join(CHOICES[name].options)}." * bool(CHOICES[name].options)
            self.params.append(click.Option([f"--{name}"], help=CHOICES[name].words + options))
        return super().get_params(ctx)


def _flags(helps: dict[str, str]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        command = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")(command)
        for name, text in reversed(helps.items()):
            command = click.option(f"--{name}", help=text)(command)
        return click.option("--framing", type=click.Choice(["as-is", "find"]))(command)

    return decorate


@commands.command(cls=_WithRecipe)
@click.argument("train", type=_PATH)
@click.argument("photos", metavar="PHOTO...", type=_FILE, nargs=-1, required=True)
@_flags(_READING_FLAGS | {"by": "Rank by photo or by person.", "top": "How many to list."})
def match(train: Path, photos: tuple[Path, ...], as_json: bool, **flags: str | None) -> None:
    """Match each PHOTO against the faces in TRAIN: a folder, an archive or a matrix."""
    from eigenweb.cli import summaries
    from eigenweb.lab import params, results
    from eigenweb.lab.pages.match import result

    asked = params.Params(flags | {"top": flags["top"] or (None if as_json else "5")})
    source = _source(train, None, flags).for_method(flags["method"])
    found = [result.page(source, params.Params(asked | {"query": str(each)})) for each in photos]
    for skipped in source.skipped:
        click.echo(f"Skipped: {skipped.reason}", err=True)
    text = f"{summaries.matches(found)}\n{summaries.who_is_who(source)}" if not as_json else ""
    click.echo(text or json.dumps(results.plain(found)))


@commands.command(cls=_WithRecipe)
@click.argument("train", type=_PATH)
@click.argument("test", type=_PATH, required=False)
@click.option("--compare", is_flag=True, help="Also compare every method and distance.")
@_flags(_PLAN_FLAGS | _READING_FLAGS)
def evaluate(
    train: Path, test: Path | None, compare: bool, as_json: bool, **flags: str | None
) -> None:
    """Score a recipe on the photos in TEST, or on a split of those in TRAIN."""
    from eigenweb.lab import params, results
    from eigenweb.lab.pages.evaluate import experiment, people
    from eigenweb.lab.pages.evaluate.score import page as score_page

    asked = params.Params(flags | {"top": str(settings.PHOTOS_PER_COLLECTION * settings.REPEATS)})
    experiment.Plan.parse(asked, has_test_gallery=bool(test))
    source = _source(train, test, flags).for_method(flags["method"])
    if not any(photo.person for photo in source.snapshot.photos):
        from eigenweb.cli import summaries

        mend = summaries.other_readings(source) or "Give each person a folder of their own."
        raise click.UsageError(f"No photo has a person, so there is no score. {mend}")
    score = score_page(source, asked)
    curve = comparison = errors = None
    if (sweeps := asked.keys() & {"vary", "at", "against", "choose"}) or compare:
        from eigenweb.lab.pages.evaluate import compare as compare_page
        from eigenweb.lab.pages.evaluate import curves

        curve = curves.page(source, asked) if sweeps else None
        comparison = compare_page.page(source, asked) if compare else None
    if score.plan.strangers:
        from eigenweb.lab.pages.evaluate import strangers

        errors = strangers.page(source, asked)
    if not as_json:
        from eigenweb.cli import summaries

        click.echo(summaries.evaluation(score, errors, curve, comparison, source.skipped))
        click.echo(f"\n{summaries.who_is_who(source)}")
        return
    confusion = people.page(source, asked)
    more: dict[str, object] = {
        "skipped": source.skipped,
        "people_rule": source.arrivals["training"].rule,
        "by_person": confusion.people,
        "mixed_up": confusion.mixed_up,
    }
    more |= {"curve": curve.points, "lines": curve.lines, "chosen": curve.chosen} if curve else {}
    more |= {"methods": comparison.methods} if comparison else {}
    more |= {"equal_error_rate": errors.equal_error_rate} if errors else {}
    click.echo(json.dumps(results.plain(score) | results.plain(more)))


@commands.command()
@click.argument("name")
@click.argument("train", type=_PATH)
@click.argument("choices", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--test", type=_PATH, help="The test gallery.")
@click.option("--out", type=click.File("wb"), help="The file to write. Without it, NAME.")
def get(
    name: str, train: Path, choices: tuple[str, ...], test: Path | None, out: IO[bytes] | None
) -> None:
    """Print a page such as eigenfaces/map as JSON, or write a file such as data.npz."""
    from eigenweb.core.parsing import parse_choice
    from eigenweb.lab import params, results
    from eigenweb.lab.pages import catalogue, chart_files, downloads

    asked = params.Params({key: value for key, _, value in (c.partition("=") for c in choices)})
    parse_choice("NAME", name, [*catalogue.PAGES, *downloads.FILES])
    source = _source(train, test, dict(asked))
    if name in downloads.FILES:
        data = downloads.FILES[name](source, asked)
    elif "chart" in asked:
        kind, result = (
            asked.choice("format", *chart_files.CHART_FORMATS),
            catalogue.PAGES[name](source, asked),
        )
        data, name = (
            chart_files.chart_file(source, result, asked["chart"], kind, True),
            f"{asked['chart']}.{kind}",
        )
    else:
        click.echo(json.dumps(results.plain(catalogue.PAGES[name](source, asked))), out)
        return
    if not out and Path(name).exists():
        raise click.UsageError(f"{name} exists already. Remove it, or name a file with --out.")
    (out.write if out else Path(name).write_bytes)(data)


@commands.command(cls=_WithRecipe)
@click.argument("results", type=_FILE)
@click.argument("train", type=_PATH)
@click.argument("test", type=_PATH, required=False)
@_flags({"split": _PLAN_FLAGS["split"], "seed": _PLAN_FLAGS["seed"]} | _READING_FLAGS)
def check(
    results: Path, train: Path, test: Path | None, as_json: bool, **flags: str | None
) -> None:
    """Check your own PCA, saved in RESULTS as .npz or .mat. The status is 1 if a stage fails."""
    from eigenweb.cli import summaries
    from eigenweb.intake.members import Member
    from eigenweb.lab.pages.check import results as checking
    from eigenweb.lab.params import Params
    from eigenweb.lab.results import plain

    file = Member(str(results), results.stat().st_size, lambda: results.open("rb"))
    found = checking.page(_source(train, test, flags), Params(flags), file)
    click.echo(json.dumps(plain(found)) if as_json else summaries.checks(found))
    sys.exit(not all(each.ok for each in found.checks))


@commands.command()
@click.option("--data-dir", type=click.Path(path_type=Path), help="As for the server.")
def download_network(data_dir: Path | None) -> None:
    """Fetch the two files of the network method from OpenCV, on Hugging Face."""
    from eigenweb.network import weights
    from eigenweb.progress import reporting

    weights.data_folder = data_dir and data_dir.expanduser()
    with progress_bar("Fetching the network") as listener, reporting(listener):
        weights.download()
    click.echo(f"The network is in {weights.folder()}.")


@commands.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--data-dir", type=click.Path(path_type=Path), help="As for the server.")
def backup(file: Path, data_dir: Path | None) -> None:
    """Copy all the data into FILE, a ZIP. The server may be running."""
    from eigenweb.store.backup import write

    write((data_dir or settings.data_folder()).expanduser(), file)
    click.echo(f"Wrote {file}. To restore it, unpack it into an empty data folder.")


def _source(train: Path, test: Path | None, flags: dict[str, str | None]) -> "FileSource":
    from eigenweb.core.recipe import Recipe
    from eigenweb.lab.models.file_source import FileSource
    from eigenweb.lab.params import Params

    Recipe.parse(flags)  # a mistyped flag is refused before the slow reading
    galleries = {"training": train} | ({"test": test} if test else {})
    return FileSource(galleries, Params(flags), progress_bar)
