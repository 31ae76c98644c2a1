"""`treebound estimate`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from treebound_cli.commands.shared import averages
from treebound_cli.commands.shared.files import FileOptions, of_files
from treebound_cli.commands.shared.options import Once, Option, choice, flag, number
from treebound_cli.numerics.domains import LEVEL, SIZE
from treebound_cli.refusal import refuse_given
from treebound_cli.result import Result
from treebound_cli.validity.question import question

if TYPE_CHECKING:
    from treebound_cli.commands.forests.reading import Data

_ROWS = choice("--rows", ("points", "datasets", "reruns"), "What each row is.")
_TRUTH = Option("--truth", "The column of true responses: gives the error.", "COLUMN")
_INBAG = Option("--inbag", "How often each tree drew each training row: gives the floor.", "FILE")
_CLASSES = flag("--classes", "The predictions are class labels. | Small whole numbers are not.")
_OOB = flag("--oob", "An empty or NA cell is a tree that trained on that row.")
_GROUP = Option("--group", "With reruns: the column that names the data set.", "COLUMN")
_TREES = number("--trees -B", "B_prime", SIZE, "Project the answer to this many trees.", "B")
_LEVEL = number("--confidence", "level", LEVEL, "Of the intervals; 0.95 by default.", "C")
_TRANSPOSE = flag("--transpose", "The file has a tree a row. | It has a tree a column.")
_COLUMNS = Option(
    "--columns", "A tree's name, or a pattern: 'rf_*'. Repeatable.", "NAME", kind="repeatable"
)
_IGNORE = Option(
    "--ignore", "A column that is not a tree. Repeatable.", "COLUMN", kind="repeatable"
)


class Asked(NamedTuple):
    rows: Annotated[str | None, _ROWS] = None
    truth: Annotated[str | None, _TRUTH] = None
    inbag: Annotated[str | None, _INBAG] = None
    classes: Annotated[bool | None, _CLASSES] = None
    oob: Annotated[bool, _OOB] = False
    group: Annotated[str | None, _GROUP] = None
    trees: Annotated[int | None, _TREES] = None
    target: averages.Target = None
    tolerance: averages.Tolerance = None
    confidence: Annotated[Fraction | None, _LEVEL] = None


def _read(
    *,
    asked: Asked,
    transpose: Annotated[bool | None, of_files(_TRANSPOSE)] = None,
    columns: Annotated[Sequence[str], of_files(_COLUMNS)] = (),
    ignore: Annotated[Sequence[str], of_files(_IGNORE)] = (),
    file: FileOptions,
) -> "Data":
    are_points = question(**asked._asdict()).rows == "points"
    if asked.group in ignore or asked.truth in ignore:
        refuse_given("on a column that another option names", ignore=True)
    from treebound_cli.commands.forests import reading

    named = {"columns": columns, "ignore": ignore, "group": asked.group, "truth": asked.truth}
    choices = file.choices(
        rows_are_points=are_points,
        transpose=transpose,
        classes=asked.classes,
        oob=asked.oob,
        **named,
    )
    return reading.read(file.file, choices, asked.inbag)


def estimate(asked: Asked, data: Annotated[Any, Once(_read)]) -> Result:
    """A real forest's floor, error and trees needed, from predictions.

    \b
    Examples:
      printf 't1,t2,t3,y\\n15,21,18,20\\n23,24,28,22\\n' |
          treebound estimate --truth y --tolerance 5%
      printf 't1,t2,t3\\nno,yes,no\\nyes,yes,yes\\n' |
          treebound estimate --classes -B 100
      printf '3,1,2\\n5,7,6\\n2,2,4\\n9,6,8\\n' |
          treebound estimate --rows datasets --tolerance 5%

    \b
    The table has a column for each tree. What a row is decides the answer:
      points    one forest at another x: what another seed would change
      datasets  a forest fitted to a new training set: the total variance
      reruns    a forest with a new seed: the variance given the data
    --truth, --inbag, --classes and --oob imply points. Rows that are datasets
    or reruns all predict at the same x.

    \b
    From one scikit-learn forest, which has a tree a row:
      np.savetxt("p.txt", [tree.predict(X) for tree in forest.estimators_])
    and then: treebound estimate p.txt --rows points --transpose
    """
    from treebound_cli.commands.forests import answers

    return answers.answer(data, question(**asked._asdict()), asked.confidence is None)
