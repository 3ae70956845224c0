"""A data set with its story and the models to try on it: bundled, simulated or the user's own."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.fitting import Fit, Request, checked_count, checked_seed
from ppc_core.language.syntax import parse
from ppc_core.lazy import lazy
from ppc_core.models.families import FAMILIES
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.formulas.frame import ARGUMENT_NAMES
from ppc_core.models.model import Model
from ppc_core.models.regression import Regression, described_options
from ppc_core.replicates import Replicates
from ppc_core.streams import Stream, stream

SMALLEST_N = 10
LARGEST_SIMULATED_N = 5000
USUAL_DIAL = 0.7
FEW_LEVELS = 8
MOST_KEPT_COLUMNS = 6
USABLE = 3  # values in a group: enough for a line and a spread of its own


@dataclass(frozen=True)
class ModelChoice:
    """Its key, label and name are left out of its repr, so that renaming a model does not refit it."""

    key: str = field(repr=False)
    label: str = field(repr=False)
    formula: str
    family: str = "normal"
    sigma: str = ""
    priors: Mapping[str, str] = field(default_factory=dict)
    name: str = field(default="", repr=False)  # given by the user
    zero_share: str = ""
    link: str = ""
    subset: str = ""
    nonlinear: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `Regression` that it sets, but for the formula and the priors."""
        names = ("family", "sigma", "zero_share", "link", "subset", "nonlinear")
        set_aside = [name for role, name in ARGUMENT_NAMES.items() if not FAMILIES[self.family].has(role)]
        return {name: getattr(self, name) for name in names if getattr(self, name) and name not in set_aside}

    @property
    def details(self) -> list[str]:
        """What its formula and family leave unsaid, in words."""
        described = described_options(*map(self.options.get, ("sigma", "zero_share", "subset")))
        return [f"{self.link} link", *described] if self.link else described

    @property
    def names(self) -> list[str]:
        """All that its formulas mention."""
        texts = (self.formula, self.sigma, self.zero_share)
        return [name for text in texts if text for name in parse(text.strip().removeprefix("~")).names()]

    @property
    def definition(self) -> tuple[object, ...]:
        return self.formula, self.options, dict(self.priors)


@dataclass(frozen=True)
class Truth:
    """How simulated data arise: `design(n)` gives the predictors, `outcome(design, dial, rng)` one data set.

    At dial 0 the example's first model is true; at 1 it is badly wrong.
    """

    flaw: str
    design: Callable[[int], pd.DataFrame]
    outcome: Callable[[pd.DataFrame, float, np.random.Generator], np.ndarray]


@dataclass(frozen=True, eq=False)
class Given:
    """A model from Python, and perhaps its fit. Its draws follow `request` and `seed` until the visitor sets others."""

    model: Model
    fit: Fit | None = None
    request: Request | None = None
    seed: int = 1
    replicates_seed: int | None = None  # if the fit's replicates were drawn with one of their own


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`exposed_by` is the key of a statistic that the first model fails and the model `repair` passes."""

    key: str
    title: str
    story: str
    credit: str
    models: tuple[ModelChoice, ...]
    table: pd.DataFrame | None = None
    truth: Truth | None = None
    imported: Replicates | None = None
    given: Given | None = None  # what the first of `models` stands for
    units: Mapping[str, str] = field(default_factory=dict)
    by: str = ""
    x: str = ""
    ordered: bool = False
    statistic: str = ""
    exposed_by: str = ""
    repair: str = ""
    limit: str = ""
    code: str = ""  # Python that loads data that are not bundled as `data`, or as `replicates`
    code_files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)  # how to make those that it reads
    origin: str = ""  # identifies the files that the user's own data were read from
    rows_are: str = "rows"
    fewest: int = SMALLEST_N  # rows of a subsample
    shelf: str = ""  # its heading in the menu
    meanings: Mapping[str, str] = field(default_factory=dict)  # what each column holds, in words

    @lazy
    def digest(self) -> str:
        """Stands for everything that results depend on, in cache keys."""
        digest = hashlib.sha256(repr((self.key, self.models, self.units, self.by, self.x, self.ordered)).encode())
        if self.table is not None:
            digest.update(repr(self.table.dtypes.to_dict()).encode())
            digest.update(pd.util.hash_pandas_object(self.table).to_numpy().tobytes())
        if self.imported is not None:
            digest.update(self.imported.design.name.encode() + self.imported.y.tobytes())
            digest.update(np.ascontiguousarray(self.imported.y_rep).data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        return f"Dataset({self.key}, {self.origin or self.digest})"

    @property
    def listed_models(self) -> tuple[ModelChoice, ...]:
        """Those that a link can name by their key. A visitor's own data, which are on no shelf, come with none."""
        return () if (self.code or self.origin) and not self.shelf else self.models

    @property
    def custom(self) -> Model | None:
        """A model from Python that has no formula, so that the pages can fit it but not change it or its rows."""
        return self.given.model if self.given and not isinstance(self.given.model, Regression) else None

    @property
    def takes_formulas(self) -> bool:
        return not self.imported and not self.custom

    @property
    def only(self) -> Array | None:
        """The mask of the rows to fit, if a model from Python came with one."""
        return self.given.model.only if self.given and isinstance(self.given.model, Regression) else None

    def has_outcome_of(self, choice: ModelChoice) -> bool:
        """A formula that cannot be read yet gets the benefit of the doubt."""
        try:
            names = Formula.left_of(choice.formula).outcome.names()
        except InputError:
            return True
        return self.table is None or not self.takes_formulas or all(name in self.table for name in names)

    @property
    def largest_n(self) -> int:
        return LARGEST_SIMULATED_N if self.table is None else len(self.table)

    @property
    def usual_n(self) -> int:
        return 200 if self.truth else self.largest_n

    @property
    def smallest_n(self) -> int:
        return min(self.fewest, self.largest_n) if self.takes_formulas else self.largest_n

    def rows(
        self, n: int | None = None, dial: float = USUAL_DIAL, seed: int = 1, in_order: bool = False
    ) -> pd.DataFrame:
        """n rows: the first of a sequence, or if wanted `in_order`. Otherwise, for one seed, a smaller sample of real
        data lies inside a larger one."""
        n = self.usual_n if n is None else n
        if not self.smallest_n <= n <= self.largest_n or n % 1:
            raise InputError(f"n is {n}; these data allow {self.smallest_n:,} to {self.largest_n:,}.")
        if not 0 <= dial <= 1:
            raise InputError(f"The dial is {dial}; it runs from 0 (the model is true) to 1.")
        if self.table is None:
            assert self.truth
            design = self.truth.design(int(n))
            return design.assign(y=self.truth.outcome(design, dial, stream(Stream.SIMULATED_DATA, seed)))
        if self.ordered or in_order or n == len(self.table):
            return self.table[: int(n)]
        return subsample(self.table, int(n), seed, self.kept_usable)

    @lazy
    def kept_usable(self) -> list[str]:
        """The columns whose groups a subsample must keep. The same for every model, so that they share their rows."""
        if self.table is None:
            return []
        used = {self.by, *(name for model in self.models for name in model.names)}
        if not self.listed_models:  # any column may be modelled later
            grouping = (name for name in self.table if 1 < self.table[name].nunique() <= FEW_LEVELS)
            used.update(islice(grouping, MOST_KEPT_COLUMNS))
        return [name for name in self.table if name in used]


def subsample(table: pd.DataFrame, n: int, seed: int = 1, columns: Sequence[str] = ()) -> pd.DataFrame:
    """n random rows; for one seed, a smaller sample lies inside a larger one.

    Rows that keep small groups usable come first: in each group of `columns`, each of the others takes three values.
    """
    checked_count("n", n, len(table))
    order = stream(Stream.SUBSAMPLE, checked_seed(seed)).permutation(len(table))
    complete = table[list(columns)].reset_index(drop=True).iloc[order].dropna()
    codes = {name: pd.factorize(values)[0] for name, values in complete.items()}
    turn = np.full(len(table), USABLE)
    for groups in (0, *(values for values in codes.values() if values.max(initial=0) < FEW_LEVELS)):
        for values in codes.values():
            pairs, firsts = np.unique(groups * len(table) + values, return_index=True)
            for group in np.unique(pairs // len(table)):
                rows = complete.index.to_numpy()[np.sort(firsts[pairs // len(table) == group])[:USABLE]]
                turn[rows] = np.minimum(turn[rows], np.arange(len(rows)))
    return table.iloc[np.sort(order[np.argsort(turn[order], kind="stable")[:n]])]
