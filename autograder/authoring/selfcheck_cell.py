"""Choose the examples of each self-check, and write the cells that a student runs."""

import re
from collections.abc import Iterator, Mapping, Sequence

import nbformat
from nbformat import NotebookNode

from autograder.authoring.exercise import Case, Criterion, Exercise, with_fresh_generators
from autograder.authoring.sources import standalone
from probbook.selfcheck import Example
from probbook.selfcheck.display import literal, size_of
from probbook.selfcheck.examples import Mistake
from probbook.selfcheck.notebook import DATA_TITLE
from probbook.selfcheck.packing import can_pack, pack
from probbook.selfcheck.simplified import Checksums
from probbook.selfcheck.trial import arguments_of

PUBLIC_SEED = 0
FEWEST = 6  # examples of a criterion, so that a chance agreement lets no mistake through
ENOUGH_NUMBERS = 2_500  # in a criterion's inputs; past this, no further example is drawn
MOST_NUMBERS = 200_000  # in one example; a larger one would make the notebook slow to open
DATA_ID = "self-check-data"
# Colab folds a cell that starts with this line, and Jupyter one that has this metadata.
DATA_HEAD = (
    f"# @title {DATA_TITLE}: run this cell once. There is nothing in it to read.\n"
    "from probbook import selfcheck\n\nselfcheck.load(\n"
)
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}
DATA = re.compile(re.escape(DATA_HEAD) + r'(?: +\w+="[\w:+/=]*",\n)*\)')


def _wanted(exercise: Exercise, criterion: Criterion) -> int:
    if criterion.examples is not None:
        return criterion.examples
    if exercise.measure_function:  # samplers and studies are slow, and each case tells much
        return criterion.cases
    return max(2 * criterion.cases, FEWEST)


def _key(case: Case) -> str:
    return literal(arguments_of(case.inputs))


def _drawn(exercise: Exercise, criterion: Criterion, seen: set[str]) -> Iterator[Case]:
    total = 0
    for number in range(_wanted(exercise, criterion)):
        case = with_fresh_generators(exercise.case(criterion, PUBLIC_SEED, "self-check", number))
        if total > ENOUGH_NUMBERS or size_of(case.inputs) > MOST_NUMBERS:
            return
        if (key := _key(case)) not in seen and can_pack((case.inputs, case.compare)):
            seen.add(key)
            total += size_of(case.inputs)
            yield case


def public_cases(exercise: Exercise, marked: Sequence[Case]) -> list[Case]:
    """The author's examples, then some of each criterion that are not among the `marked`."""
    cases = [Case(title, inputs, exercise.compare) for title, inputs in exercise.examples]
    secret = {_key(case) for case in marked if size_of(case.inputs) <= MOST_NUMBERS}
    for criterion in exercise.criteria:
        cases += _drawn(exercise, criterion, set(secret))
    return cases


def packed_selfcheck(
    exercise: Exercise,
    examples: Sequence[Example],
    mistakes: Sequence[Mistake],
    seconds: float,
    simplified: Checksums,
) -> str:
    measure = exercise.measure_function
    return pack(
        examples,
        mistakes,
        probe=exercise.probe_source,
        measure=standalone(measure, "_measure") if measure else "",
        forbid=list(exercise.forbid),
        given_modules=exercise.given_modules,
        outputs=list(exercise.outputs),
        seconds=seconds,
        simplified=simplified,
        marked_cases=sum(criterion.cases for criterion in exercise.criteria),
    )


def selfcheck_source(name: str) -> str:
    return (
        "# Self-check: run this cell. It earns no marks itself.\n"
        f'from probbook import selfcheck\n\nselfcheck.run("{name}")'
    )


def data_cell(packed: Mapping[str, str]) -> NotebookNode:
    """The one cell that holds every self-check. It is no part of the master, nor of marking."""
    source = DATA_HEAD + "".join(f'    {name}="{text}",\n' for name, text in packed.items()) + ")"
    metadata = FOLDED | {"editable": False, "deletable": False}
    return nbformat.v4.new_code_cell(source, id=DATA_ID, metadata=metadata)


def with_data_cell(notebook: NotebookNode, packed: Mapping[str, str]) -> NotebookNode:
    """Put that cell under the introduction, unless that would part a question from its answer."""
    cells = list(notebook.cells)
    has_introduction = cells[0].cell_type == "markdown" and not any(
        cell.metadata.nbgrader.solution for cell in cells[:2]
    )
    cells.insert(int(has_introduction), data_cell(packed))
    return nbformat.v4.new_notebook(cells=cells, metadata=notebook.metadata)


def without_data(source: str) -> str:
    """A submitted cell's text, less the self-checks' data, which only costs time to run."""
    return DATA.sub("", source)
