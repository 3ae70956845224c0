"""The bundled examples."""

from pathlib import Path

import pandas as pd

from ppc_core.examples.catalogue import Entry
from ppc_core.examples.dataset import USUAL_DIAL, Dataset
from ppc_core.examples.simulated import SIMULATED
from ppc_core.examples.studies import STUDIES
from ppc_core.fitting import checked_count, checked_seed
from ppc_core.froc.study import FrocStudy
from ppc_core.language.evaluation import unknown
from ppc_core.settings import Settings

FOLDER = Path(__file__).parent


def _classic(key: str, entry: Entry) -> Dataset:
    table = pd.read_csv(FOLDER / "data" / entry.file, dtype=dict.fromkeys(entry.labels, str))
    return entry.dataset(key, entry.chosen_rows(table).reset_index(drop=True))


_CLASSIC: dict[str, Entry] = Settings.read(FOLDER / "classic.toml").typed(dict[str, Entry])
EXAMPLES = {key: _classic(key, entry) for key, entry in _CLASSIC.items()} | {each.key: each for each in SIMULATED}
SHELVES = [
    "Measurements", "Measurements in groups", "Counts", "Yes or no", "Ratings and categories", "Times to an event",
    "Curves and series", SIMULATED[0].shelf,
]  # fmt: skip


def example(name: str, n: int | None = None, dial: float = USUAL_DIAL, seed: int = 1) -> pd.DataFrame:
    """A bundled table, or a seeded subsample of `n` rows. For a simulated one, `dial` (0 to 1) sizes the flaw."""
    if name not in EXAMPLES:
        raise unknown("example", name, list(EXAMPLES))
    return EXAMPLES[name].rows(n, dial, checked_seed(seed))


def example_study(name: str, n_lesions: int | None = None, seed: int = 1) -> FrocStudy:
    """A bundled FROC study. A real one is thinned to `n_lesions`; a simulated one is drawn at that size."""
    if name not in STUDIES:
        raise unknown("study", name, list(STUDIES))
    found = STUDIES[name]
    return found.make(checked_count("n_lesions", n_lesions or found.lesions, found.most_lesions), checked_seed(seed))
