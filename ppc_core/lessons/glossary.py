"""The glossary in full: ideas, every statistic and plot on the menus, and the examples' columns."""

import re
import tomllib
from collections.abc import Mapping

from ppc_core.checks.menu import MENU, Statistic
from ppc_core.examples import EXAMPLES
from ppc_core.examples.dataset import Dataset
from ppc_core.lessons import FOLDER, GLOSSARY
from ppc_core.plots import GALLERY

Entries = dict[str, str]
_DEFINITIONS = tomllib.loads((FOLDER / "definitions.toml").read_text(encoding="utf-8"))
STATISTICS: Entries = _DEFINITIONS["statistics"]
PLOTS: Entries = _DEFINITIONS["plots"]
# What stands in a statistic's name for the columns and values of a data set.
GENERIC = {
    "x": "x",
    "slope": "x",
    "by": "group",
    "first": "A",
    "second": "B",
    "level": "a category",
    "threshold": "a value",
    "lowest": "the bound",
}
# Everyday words too, names of priors and of Greek letters, or they belong to one page's controls.
NOT_IN_LESSONS = ("centre", "subsample", "beta", "exponential")


def definition(statistic: Statistic) -> str:
    """Blank for a typed one."""
    return STATISTICS.get(statistic.key.partition(":")[0], "")


def meaning_of(dataset: Dataset, column: str) -> str:
    """With its unit, unless the words already name it."""
    unit, meaning = dataset.units.get(column), dataset.meanings.get(column, "")
    if not unit or unit.split()[0].casefold() in meaning.casefold().split():
        return meaning
    return f"{meaning} ({unit})".strip()


def columns_of(dataset: Dataset) -> str:
    return " ".join(f"{name}: {meaning_of(dataset, name)}." for name in dataset.meanings)


def _alphabetical(entries: Mapping[str, str]) -> Entries:
    return {term: entries[term] for term in sorted(entries, key=str.casefold)}


def sections(search: str = "") -> dict[str, Entries]:
    """By heading, the entries that hold every word of the search. Those with it in their name come first."""
    statistics = {
        each.label.format(**GENERIC): f"{STATISTICS[each.key]} Detects: {each.detects}"
        for each in MENU
        if each.key in STATISTICS
    }
    plots = {offer.title: PLOTS[key] for key, offer in GALLERY.items() if key in PLOTS} | _DEFINITIONS["other_plots"]
    datasets = {each.title: columns_of(each) for each in EXAMPLES.values() if each.meanings and not each.truth}
    # So that a name can be pasted as the app shows it, such as skew_normal.
    words, found = re.sub("[_,]", " ", search.casefold()).split(), {}

    def has_words(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    for heading, entries in {
        "Ideas": GLOSSARY,
        "Statistics": statistics,
        "Plots": plots,
        "Data sets": datasets,
    }.items():
        terms = [term for term in _alphabetical(entries) if has_words(f"{term} {entries[term]}")]
        if terms:
            found[heading] = {term: entries[term] for term in sorted(terms, key=lambda term: not has_words(term))}
    return found


def terms_in(text: str) -> Entries:
    return {
        term: meaning
        for term, meaning in _alphabetical(GLOSSARY).items()
        if term not in NOT_IN_LESSONS and re.search(rf"(?i)\b{re.escape(term)}(e?s)?\b", text)
    }
