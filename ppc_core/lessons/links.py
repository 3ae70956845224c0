"""Links that a lecturer writes into a file. A page forgives a bad one; a file should not."""

from urllib.parse import parse_qsl

from ppc_core.checks.expressions import DataColumns
from ppc_core.errors import InputError, listing
from ppc_core.examples import EXAMPLES
from ppc_core.examples.studies import STUDIES
from ppc_core.language.evaluation import FACTOR, unknown
from ppc_core.language.syntax import parse
from ppc_core.plots import GALLERY
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import (
    BEFORE,
    BY,
    DATA,
    FIELDS,
    LESIONS,
    MODEL,
    PIN,
    PLOT,
    SCREENS,
    SPLIT,
    STAT,
    STUDY,
    VIEW,
    Choice,
    Link,
    Number,
    X,
)
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import STATISTICS, Scenario


def values_of(text: str) -> Link:
    """Of text that is written like the end of a link."""
    return dict(parse_qsl(text))


def require_valid(text: str, start: str = "") -> None:
    """Refuses what can be seen without fitting. The values in `text` change those in `start`."""
    if "?" in text.partition("=")[0]:
        raise InputError(f"Write only what follows the ? of the address: {text.partition('?')[2]}")
    for part in filter(None, text.split("&")):
        key, equals, _ = part.partition("=")
        if not equals:
            raise InputError(f"“{part}” has no value. Write key=value, and join several with &.")
        if key not in FIELDS:
            raise unknown("key", key, list(FIELDS))
    query = Query(values_of(start) | values_of(text))
    for field in (FIELDS[key] for key in query.values):
        if isinstance(field, Choice) and field.options:
            _require_option(query, field, list(field.options))
        elif isinstance(field, Number):
            query.number(field)
    for field, options in ((DATA, EXAMPLES), (STUDY, STUDIES), (PLOT, GALLERY)):
        _require_option(query, field, list(options))
    try:
        _require_regression(query)
    except InputError as error:
        raise InputError(
            f"{error} In a link, + means a space: write a plus as %2B." if "+" in text else error
        ) from None
    for pinned in filter(None, map(query.text, (PIN, BEFORE))):
        require_valid(pinned)
    if query.text(LESIONS):
        FrocScenario.from_query(query)
    if field_at_fault := next(iter(query.complaints), None):
        raise InputError(f"{field_at_fault.key} cannot be {query.text(field_at_fault)} here.")


def require_suited(text: str, page: str) -> None:
    """Of a valid link: that this page has a use for all of it."""
    query, screen = Query(values_of(text)), SCREENS[page]
    _require_option(query, VIEW, list(screen.views))
    for field in (FIELDS[key] for key in query.values):
        if field not in (VIEW, *screen.carried, *screen.local):
            others = listing([name for name, each in SCREENS.items() if field in (*each.carried, *each.local)])
            raise InputError(f"The page {page} has no use for “{field.key}”. These pages have: {others}.")


def _require_option(query: Query, field: Choice, options: list[str]) -> None:
    if query.text(field) and query.text(field) not in options:
        what = {DATA: "data set", BY: "column", X: "column", SPLIT: "column"}.get(field, field.key)
        raise unknown(what, query.text(field), options)


def _require_regression(query: Query) -> None:
    scenario = Scenario.from_query(query)
    dataset = scenario.dataset
    columns = list(dataset.rows(dataset.smallest_n) if dataset.table is None else dataset.table)
    for field in (BY, X, SPLIT):
        _require_option(query, field, columns)
    if not choices.is_written(scenario.choice):
        _require_option(query, MODEL, [choice.key for choice in dataset.models])
    if choices.is_own(scenario.choice):
        scenario.sample.model_without_priors(scenario.choice).with_priors(scenario.choice.priors)
    if scenario.typed:
        _require_statistic(query.text(STAT), columns)


def _require_statistic(text: str, columns: list[str]) -> None:
    tree = parse(text)
    if tree.is_name:
        raise unknown("statistic", text, list(STATISTICS))
    for node in tree.walk():
        if node.is_name and node.value not in ("y", "pi", *columns):
            raise unknown("column", node.value, ["y", *columns])
        if node.kind == "call" and not node.is_call(*DataColumns.functions, *FACTOR, "I", "c"):
            raise unknown("function", node.value, list(DataColumns.functions))
