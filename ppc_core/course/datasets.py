"""A course's data.toml: its data sets, each read and tried with its models before the class comes."""

import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ppc_core.course.entries import data_file, require_key
from ppc_core.examples import EXAMPLES
from ppc_core.examples.catalogue import Entry
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.examples.own import saved_with_scripts
from ppc_core.language.evaluation import unknown
from ppc_core.models.families import FAMILIES
from ppc_core.models.regression import Regression, RowsLeftOut
from ppc_core.readers.column_types import LABELS
from ppc_core.readers.tables import read_table
from ppc_core.scenarios import choices
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sources import OWN_DATASETS
from ppc_core.settings import Settings


def read_datasets(path: Path, shelf: str) -> dict[str, Dataset]:
    """`shelf` is their heading in the Data menu, unless they name another."""
    settings = Settings.read(path)
    datasets: dict[str, Dataset] = {}
    for key in settings.value:
        require_key(settings[key], key, is_taken=key in (*EXAMPLES, *OWN_DATASETS, shelf))
        entry = settings[key].build(Entry)
        table = _table(settings[key], entry, path.parent)
        with settings[key]["rows"].blamed():
            dataset = replace(entry, shelf=entry.shelf or shelf).dataset(key, entry.chosen_rows(table))
        if entry.title in (each.title for each in (EXAMPLES | datasets).values()):
            raise settings[key]["title"].error("Another data set has this title.")
        datasets[key] = saved_with_scripts(dataset)
        _require_columns(settings[key], list(table))
        with warnings.catch_warnings(action="ignore", category=RowsLeftOut):  # the pages say it
            _require_models(settings[key], datasets[key])
    return datasets


def _table(settings: Settings, entry: Entry, course: Path) -> pd.DataFrame:
    with settings["file"].blamed():
        path = data_file(course, entry.file)
        table = read_table(path, entry.sheet or None)
    if not entry.labels:
        return table
    with settings["labels"].blamed():
        return read_table(path, entry.sheet or None, types=dict.fromkeys(entry.labels, LABELS))


def _require_columns(settings: Settings, columns: list[str]) -> None:
    for name in ("by", "x"):
        if settings[name].value:
            settings[name].require_one_of(columns, "column")
    for described in (settings["units"], settings["meanings"]):
        for name in described.value or ():
            if name not in columns:
                raise described[name].error(unknown("column", name, columns))


def _require_models(settings: Settings, dataset: Dataset) -> None:
    keys = [choice.key for choice in dataset.models]
    if not keys:
        raise settings["models"].error("A data set needs at least one model.")
    for at, (written, choice) in enumerate(zip(settings["models"], dataset.models, strict=True)):
        require_key(
            written["key"], choice.key, is_taken=choice.key in (*keys[:at], choices.NEW) or choices.is_own(choice)
        )
        if choice.label in (each.label for each in dataset.models[:at]):
            raise written["label"].error("Another model of these data has this label.")
        _require_model(written, dataset, choice)
    if dataset.repair:
        settings["repair"].require_one_of(keys, "model")
    offered = Scenario(dataset, dataset.models[0], dataset.usual_n).columns
    if dataset.by:
        settings["by"].require_one_of(offered.groups, "column of groups")
    if dataset.x:
        settings["x"].require_one_of(offered.numbers, "numeric predictor")
    for name in ("statistic", "exposed_by"):
        if settings[name].value:
            settings[name].require_one_of(offered.menu, "suitable statistic")


def _require_model(written: Settings, dataset: Dataset, choice: ModelChoice) -> None:
    if written["family"].value is not None:
        written["family"].require_one_of(FAMILIES, "family")
    for name in ("sigma", "zero_share"):
        if getattr(choice, name) and name not in choice.options:
            raise written[name].error(f"The family {choice.family} has no {name}.")
    with written["formula"].blamed():
        model = Regression(
            choice.formula, dataset.rows(), priors=choice.priors if choice.nonlinear else None, **choice.options
        )
    with written["priors"].blamed():
        model.with_priors(choice.priors)
