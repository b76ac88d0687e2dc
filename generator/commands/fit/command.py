"""`fitbook fit`: its options, and the checks that need no data.

Everything but Click is imported where it is used, so that `--help` is instant.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

PICTURES = (".png", ".svg", ".pdf")
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def table_options(command: Command) -> Command:
    """The options that say what to read from a file, and how. Most are keys of `[data]` too."""

    def columns(*names: str, help: str) -> Callable[[Command], Command]:
        return click.option(*names, metavar="COLUMN", multiple=True, help=f"{help} Repeatable.")

    options = [
        click.option("--y", metavar="COLUMN", help="The number to predict."),
        columns("--x", help="A column to predict from. By default, every usable one."),
        columns("--ignore", help="A column not to predict from."),
        click.option("--class", "label", metavar="COLUMN", help="The class to predict, not a --y."),
        columns("--feature", "features", help="The same as --x, for --class."),
        columns("--category", "categories", help="A column whose numbers are only labels."),
        click.option(
            "--group",
            metavar="COLUMN",
            help='Keep rows that agree in it on one side of every split. "" shuffles every row.',
        ),
        click.option(
            "--degree",
            "degrees",
            type=click.IntRange(0, 30),
            multiple=True,
            metavar="N",
            help="Try only this degree, at λ = 0 unless --lambda is given. Repeatable.",
        ),
        click.option(
            "--missing",
            metavar="MARK",
            multiple=True,
            callback=lambda _context, _option, marks: marks or None,
            help="What marks a missing value, in place of NA, ? and the like. Repeatable.",
        ),
        click.option(
            "--header/--no-header",
            default=None,
            help="Whether a first row of numbers names the columns.",
        ),
        click.option("--encoding", metavar="NAME", help="The file's encoding, such as big5."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option(
            "--dates",
            type=click.Choice(["dmy", "mdy", "ymd", "roc"]),
            help="How to read 03/04/05.",
        ),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("file", type=EXISTING_FILE)
@table_options
@click.option(
    "--lambda",
    "lambdas",
    type=click.FloatRange(0, 1e30),
    multiple=True,
    metavar="λ",
    help="Try only this penalty. It acts on scaled columns. Repeatable.",
)
@click.option(
    "--folds",
    type=click.IntRange(2, 20),
    default=5,
    show_default=True,
    help="The number of folds.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Shuffles the folds.")
@click.option(
    "--predict",
    multiple=True,
    metavar="X|FILE",
    help="Give the fit at X. Repeatable. With --out, predict for each row of FILE.",
)
@click.option("--out", type=NEW_FILE, help="The CSV file to write for --predict FILE.")
@click.option(
    "--bare", is_flag=True, help="Write only the identifier and the prediction, as Kaggle asks."
)
@click.option("--plot", type=NEW_FILE, help="Draw the fit into a .png, .svg or .pdf file.")
@click.option("--json", "as_json", is_flag=True, help="Print every number as JSON, and no more.")
def fit(
    degrees: tuple[int, ...],
    lambdas: tuple[float, ...],
    folds: int,
    seed: int,
    predict: tuple[str, ...],
    out: Path | None,
    bare: bool,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Predict one column of FILE from the others, with a model chosen by cross-validation.

    For --y, it tries polynomials of several degrees and a range of λ, and recommends the lowest
    degree, then the least λ, within one standard error of the lowest error. For --class, it
    compares classifiers. To predict for another file, it also tries boosted trees.

    FILE is CSV, TSV or xlsx; if it has two columns, they need no names.
    """
    file, is_class = options["file"], options["label"] is not None
    inputs = _file_to_predict(predict, out, values_allowed=not is_class)
    if plot:
        _check_output("--plot", plot, [file, inputs])
        if plot.suffix.lower() not in PICTURES:
            problem = f"The name must end in one of {', '.join(PICTURES)}."
            raise click.BadParameter(problem, param_hint="--plot")
    if out:
        _check_output("--out", out, [file, inputs])
        if out.suffix.lower() in (".xlsx", ".xls", ".tsv", *PICTURES):
            raise click.BadParameter("Predictions are written as CSV.", param_hint="--out")
    elif bare:
        raise click.UsageError("--bare goes with --predict FILE --out FILE.")
    if is_class and (options["y"] is not None or degrees or lambdas or plot):
        raise click.UsageError("--y, --degree, --lambda and --plot don't go with --class.")
    from generator.commands.fit.answers import Request
    from generator.commands.fit.kinds import Question

    question = Question.of(options)
    request = Request(inputs, out, bare) if inputs and out else None
    if is_class:
        from generator.commands.fit.classify import classify

        classify(question, folds, seed, request=request, as_json=as_json)
        return
    from generator.commands.fit.regress import Search, regress

    search = Search(sorted(set(degrees)), sorted(set(lambdas)), folds, seed)
    regress(question, search, values=predict, request=request, plot=plot, as_json=as_json)


def _file_to_predict(
    predict: tuple[str, ...], out: Path | None, values_allowed: bool
) -> Path | None:
    """The file that `--predict` names, or None if it gives values or is absent."""
    if out is None:
        looks_like_file = predict and Path(predict[0]).suffix[1:].isalpha()
        if looks_like_file or (predict and not values_allowed):
            raise click.UsageError("To predict for a file's rows, also give --out FILE.")
        return None
    if len(predict) != 1:
        raise click.UsageError("--out goes with one --predict FILE.")
    if not Path(predict[0]).is_file():
        raise click.BadParameter(f"There is no file {predict[0]!r}.", param_hint="--predict")
    return Path(predict[0])


def _check_output(option: str, path: Path, inputs: list[Path | None]) -> None:
    if path.exists() and any(file and path.samefile(file) for file in inputs):
        raise click.BadParameter("That is the data file. Choose another name.", param_hint=option)
    if not path.parent.is_dir():
        raise click.BadParameter(f"There is no folder {str(path.parent)!r}.", param_hint=option)
