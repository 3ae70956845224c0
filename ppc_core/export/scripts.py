"""Python scripts that reproduce a screen's numbers. Users' text enters them only as quoted strings."""

import io
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from ppc_core.checks.checking import compare_all
from ppc_core.checks.menu import Statistic
from ppc_core.checks.statistics import as_statistics
from ppc_core.errors import InputError
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.examples.own import TABLE_FILE, as_parquet
from ppc_core.models.terms.coefficients import INTERCEPT_NOTE
from ppc_core.replicates import KEPT_CELLS, Replicates
from ppc_core.scenarios.regression import Scenario

PRINTED = ["statistic", "observed", "p_value", "label"]
IMPORT = "import ppc_core as ppc\n"
BESIDE_THE_SCRIPT = 'os.chdir(Path(globals().get("__file__", "")).parent)  # the data lie beside this script\n'
ARRAYS_FILE = "replicates.npz"


def _needs_arrays(dataset: Dataset) -> bool:
    """Where the replicates came from Python, and no script can make them again."""
    return not dataset.takes_formulas and not dataset.code


def script_files(scenario: Scenario) -> Mapping[str, Callable[[], bytes]]:
    """By name, how to make each file that the scenario's script reads."""
    if not _needs_arrays(scenario.dataset):
        return scenario.dataset.code_files
    replicates = scenario.replicates()
    files = {ARRAYS_FILE: partial(_arrays, replicates)}
    if len(replicates.design.data.columns):
        files[TABLE_FILE] = partial(as_parquet, replicates.design.data)
    return files


def _arrays(replicates: Replicates) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, y=replicates.y, y_rep=replicates.subset(KEPT_CELLS // len(replicates.y)))
    return buffer.getvalue()


def _imports(scenario: Scenario) -> str:
    text = f"import numpy as np\n{IMPORT}" if _needs_arrays(scenario.dataset) else IMPORT
    if script_files(scenario):
        text = f"import os\nfrom pathlib import Path\n\n{text}\n{BESIDE_THE_SCRIPT}"
    return f"import io\n{text}" if "io.StringIO(" in scenario.dataset.code else text


def _data(scenario: Scenario) -> str:
    dataset, n, seed = scenario.dataset, scenario.n, scenario.sampling.seed
    if not dataset.code:
        if scenario.sample.is_in_order(scenario.choice) and not dataset.ordered:
            return f"data = ppc.example({dataset.key!r})[:{n}]"
        dial = f", dial={scenario.dial}" if dataset.truth else ""
        return f"data = ppc.example({dataset.key!r}, n={n}{dial}, seed={seed})"
    if n == dataset.largest_n:
        return dataset.code
    smaller = (
        f"data[:{n}]"
        if scenario.sample.is_in_order(scenario.choice)
        else f"ppc.subsample(data, {n}, {seed}, {dataset.kept_usable!r})"
    )
    return f"{dataset.code}\ndata = {smaller}"


def _arguments(scenario: Scenario, choice: ModelChoice, only: str = "") -> str:
    model = scenario.sample.model_without_priors(choice)
    units = {name: unit for name, unit in scenario.dataset.units.items() if name in (model.design.name, *model.columns)}
    options = choice.options | {"priors": scenario.sample.priors_in_use(choice), "units": units}
    listed = [f"{choice.formula!r}, data", *(f"{name}={value!r}" for name, value in options.items() if value)]
    if not only and scenario.dataset.only is not None:
        only = f"~data.index.isin({np.flatnonzero(~np.asarray(scenario.dataset.only)).tolist()})"
    if only:
        listed.append(f"only={only}")
    if model.left_out:  # the script prints the model's note instead
        listed.append("warn=False")
    return ", ".join(listed)


def _model(scenario: Scenario, with_note: bool = True) -> str:
    arguments = _arguments(scenario, scenario.choice, "shared" if scenario.shared_by else "")
    lines, model = [f"model = ppc.Regression({arguments})"], scenario.sample.model(scenario.choice)
    if INTERCEPT_NOTE in model.notes():
        lines[:0] = [f"# {part}" for part in textwrap.wrap(INTERCEPT_NOTE, 100)]
    if model.left_out and with_note:
        lines.append("print(model.note)  # model.left_out has the full list")
    return "\n".join(lines)


def _replicates(scenario: Scenario) -> str:
    arguments = []
    if scenario.simulation.replicates_seed is not None:
        arguments.append(f"seed={scenario.simulation.replicates_seed}")
    if scenario.source == "new_groups" and scenario.model().groups:
        arguments.append("new_groups=True")
    return f"fit.replicate({', '.join(arguments)})"


def _table(statistics: Iterable[Statistic]) -> str:
    """By their labels on the page."""
    expressions = {entry.label: entry.expression for entry in as_statistics(_distinct(statistics))}
    return "statistics = {\n" + "".join(f"    {label!r}: {text!r},\n" for label, text in expressions.items()) + "}"


def _distinct(statistics: Iterable[Statistic]) -> list[Statistic]:
    return list({entry.expression: entry for entry in statistics}.values())


def _printed(replicates: str) -> str:
    """Left to itself, pandas would hide the middle columns."""
    return f"print(ppc.check_table(ppc.check_all({replicates}, statistics)).to_string(columns={PRINTED!r}))"


def check_script(scenario: Scenario, with_diagnosis: bool = False) -> str:
    if _needs_arrays(scenario.dataset):
        return _script_of_arrays(scenario)
    lines, sampling = [_imports(scenario), _data(scenario)], scenario.sampling
    if scenario.fitted:
        lines += [_model(scenario), f"fit = {sampling.code}", f"replicates = {_replicates(scenario)}"]
    elif not scenario.dataset.imported:
        lines += [_model(scenario), f"replicates = ppc.prior_predictive(model, {sampling.draws}, {sampling.seed})"]
    lines += [f"check = ppc.check(replicates, {scenario.statistic.expression!r})", "print(check)", ""]
    if with_diagnosis:
        lines += [f"print(ppc.diagnose(replicates, ordered={scenario.dataset.ordered}))", ""]
    return "\n".join([*lines, _table(scenario.columns.menu.values()), _printed("replicates"), ""])


def _script_of_arrays(scenario: Scenario) -> str:
    """It has the statistics that need nothing of the model."""
    replicates, menu = scenario.replicates(), [scenario.statistic, *scenario.columns.menu.values()]
    design, lines = replicates.design, [_imports(scenario), f"saved = np.load({ARRAYS_FILE!r})"]
    plain = Replicates(replicates.y, replicates.subset(1), design.data, design.name)
    usable = [entry for entry in menu if _is_usable(entry, plain)]
    lines.append(f"data = ppc.read_table({TABLE_FILE!r})" if TABLE_FILE in script_files(scenario) else "data = None")
    lines.append(f"replicates = ppc.Replicates(saved['y'], saved['y_rep'], data, {design.name!r})")
    if left_out := [entry.expression for entry in dict.fromkeys(menu) if entry not in usable]:
        lines.append(f"# These need the model, which stays in your own code: {left_out!r}")
    if scenario.statistic in usable:
        lines += [f"check = ppc.check(replicates, {scenario.statistic.expression!r})", "print(check)"]
    return "\n".join([*lines, "", _table(usable), _printed("replicates"), ""])


def _is_usable(statistic: Statistic, replicates: Replicates) -> bool:
    try:
        compare_all(replicates, [statistic])
    except InputError:
        return False
    return True


def comparison_script(scenarios: Sequence[Scenario]) -> str:
    lines = [_imports(scenarios[0]), _data(scenarios[0])]
    for at, choice in enumerate(scenarios[0].shared_by):
        used = f"ppc.Regression({_arguments(scenarios[0], choice)}).used"
        lines.append(f"shared &= {used}" if at else f"shared = {used}  # the rows that all models can use")
    lines.append("fits = {}")
    notes = set()
    for scenario in scenarios:
        note = scenario.sample.model(scenario.choice).note
        lines += [_model(scenario, note not in notes), f"fits[{scenario.choice.label!r}] = {scenario.sampling.code}"]
        notes.add(note)
    statistics = (entry for scenario in scenarios for entry in scenario.columns.menu.values())
    lines += ["", _table(statistics), "for name, fit in fits.items():", "    print(name)"]
    lines += [f"    {_printed(_replicates(scenarios[0]))}", "print(ppc.compare(fits).to_string())", ""]
    return "\n".join(lines)
