"""A model of a FROC study: its kind, how its cells are tied together, and what false alarms are counted per."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, require
from ppc_core.fitting import Fit, require_fit
from ppc_core.froc.binormal import Binormal
from ppc_core.froc.counts import TERMS, FrocPredictive, flatten
from ppc_core.froc.kind import LOG_GAP
from ppc_core.froc.likelihood import Likelihood, pack, priors, unpack
from ppc_core.froc.pooled import SDS, Pooled
from ppc_core.froc.refits import leave_out_counts
from ppc_core.froc.search import Search
from ppc_core.froc.study import FrocStudy
from ppc_core.froc.unpooled import Unpooled
from ppc_core.limits import MAX_FROC_ONE_THRESHOLD_PARAMETERS, MAX_FROC_REFIT_PARAMETERS, MAX_PARAMETERS
from ppc_core.models.design import Design
from ppc_core.models.model import LeftOut, Model, Parameters
from ppc_core.models.support import Support
from ppc_core.sampling.target import Target

KINDS = {kind.name: kind for kind in (Binormal(), Search())}
THRESHOLDS = ("shared", "separate", "pooled")
SCALINGS = ("lesion", "image")


class Froc(Model):
    """`kind` is "binormal" or "search". `thresholds` are "shared" by all modalities and readers, "separate" for each,
    or "pooled" with all other parameters over the readers. False alarms are `per` "lesion" or "image"."""

    def __init__(
        self, study: FrocStudy, thresholds: str = "shared", per: str = "lesion", kind: str = "binormal"
    ) -> None:
        require(study, FrocStudy, "A FROC model needs a study, such as read_froc(path)")
        chosen = (("thresholds", thresholds, THRESHOLDS), ("per", per, SCALINGS), ("kind", kind, tuple(KINDS)))
        for name, value, options in chosen:
            if value not in options:
                raise InputError(f"{name} is “{value}”; choose {' or '.join(options)}.")
        if not study.hits.any() and not study.false_alarms.any():
            raise InputError("The study has no hits and no false alarms, so there is nothing to fit or to check.")
        if thresholds == "pooled" and len(study.readers) == 1:
            raise InputError("Pooling needs at least two readers, and the study has one. Use separate thresholds.")
        self.study, self.thresholds, self.per, self.kind = study, thresholds, per, KINDS[kind]
        self.exposure = study.exposure(per)
        self.y = flatten(study.hits[None], study.false_alarms[None])[0].astype(float)
        data = pd.concat([study.places().assign(term=term) for term in TERMS], ignore_index=True)
        self.design = Design(data, "count", kind=Support.COUNT, predictors=("term", "confidence"))
        levels, modalities, readers = study.hits.shape
        self.cuts = self.kind.thresholds(levels)
        self.cells_per_block = modalities * readers if thresholds == "shared" else 1
        block_priors = priors(self.kind, self.cuts, self.cells_per_block)
        blocks = modalities * readers // self.cells_per_block
        self.parameter_count = blocks * block_priors.shape[1]
        # One threshold cannot tell μ from σ. Pooled, such cells take minutes to converge if there are many.
        most = MAX_FROC_ONE_THRESHOLD_PARAMETERS if thresholds == "pooled" and self.cuts == 1 else MAX_PARAMETERS
        if thresholds != "separate" and self.parameter_count > most:
            raise InputError(
                f"With {thresholds} thresholds this model has {self.parameter_count:,} parameters; the limit is "
                f"{most:,}. Use separate ones."
            )
        observed = self._likelihood(self.y[None])
        unpooled = Unpooled(block_priors, observed)
        self.layout: Unpooled | Pooled = unpooled
        if thresholds == "pooled":
            self.layout = Pooled(unpooled, observed, modalities, readers)

    def _likelihood(self, datasets: Array) -> Likelihood:
        shape = (2, len(self.study.hits), -1, self.cells_per_block)
        counts = datasets.reshape(len(datasets), *shape).transpose(1, 2, 0, 3, 4).reshape(shape)
        return Likelihood(self.kind, counts, self.study.n_lesions, self.exposure)

    def target(self, datasets: Array) -> Target:
        return self.layout.target(self._likelihood(datasets))

    def parameters(self, positions: Array) -> Parameters:
        return self._named(*self.layout.draws(positions))

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        return self._named(*self.layout.draw_prior(draws, rng))

    def _named(self, values: Array, sds: Parameters) -> Parameters:
        """From values (draw, block, value)."""
        shape = (len(values), *self.study.hits.shape[1:])
        z, linked = unpack(values, self.cuts, self.cells_per_block)
        z = z[..., 0, 0] if self.thresholds == "shared" else z.reshape(self.cuts, *shape)
        named = {"z": z.swapaxes(0, 1)} if self.cuts else {}
        for parameter, draws in zip(self.kind.cell_parameters, linked, strict=True):
            named[parameter.name] = parameter.link.inverse(draws.reshape(shape)).value
        return named | {"auc": self.kind.auc(named)} | sds

    def thresholds_of(self, parameters: Parameters) -> Array:
        """(threshold, draw, modality, reader), where the last two axes may need broadcasting."""
        if not self.cuts:
            return np.empty((0, *parameters["mu"].shape))
        z = parameters["z"].swapaxes(0, 1)
        return z[..., None, None] if self.thresholds == "shared" else z

    def _linked(self, parameters: Parameters) -> Array:
        return np.array([each.link(parameters[each.name]) for each in self.kind.cell_parameters])

    def predictive(self, parameters: Parameters) -> FrocPredictive:
        rates = self.kind.rates(self.thresholds_of(parameters), self._linked(parameters))
        chances, alarms = rates.of_lesions.swapaxes(0, 1), self.exposure * rates.false_alarms.swapaxes(0, 1)
        return FrocPredictive(chances, np.broadcast_to(alarms, chances[:, 1:].shape), self.study.n_lesions)

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        """New readers in the same modalities."""
        if not isinstance(self.layout, Pooled):
            raise InputError('Only a model with thresholds="pooled" says anything about new readers.')
        values = pack(self.thresholds_of(parameters)[..., None], list(self._linked(parameters)[..., None]))
        sds = {name: parameters[name] for name in SDS}
        return self._named(self.layout.new_readers(values.reshape(len(values), -1, values.shape[-1]), sds, rng), sds)

    def leave_one_out(self, fit: Fit) -> LeftOut:
        refitted = 2 * len(self.study.hits) * self.parameter_count
        if refitted > MAX_FROC_REFIT_PARAMETERS:
            raise InputError(
                f"Leave-one-out would refit {refitted:,} parameters in all; the limit is {MAX_FROC_REFIT_PARAMETERS:,}."
            )
        return leave_out_counts(fit, self.study.hits[0].size)

    @property
    def threshold_names(self) -> tuple[str, ...]:
        """Each is the lower end of a level."""
        return self.study.level_names[len(self.study.hits) - self.cuts :]

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        levels = self.threshold_names
        if parameter in SDS:
            steps = [f"log gap {level}" if at else "first threshold" for at, level in enumerate(levels)]
            return [[*steps, *(each.linked_name for each in self.kind.cell_parameters)]]
        cells: list[Sequence[str]] = [self.study.modalities, self.study.readers]
        if parameter != "z":
            return cells
        return [levels] if self.thresholds == "shared" else [levels, *cells]

    def axis_names(self, parameter: str) -> list[str]:
        if parameter in SDS:
            return ["parameter"]
        names = ["confidence", "modality", "reader"] if parameter == "z" else ["modality", "reader"]
        return names[: len(self.axis_labels(parameter))]

    @property
    def equations(self) -> str:
        """In LaTeX."""
        lines = [
            r"(\text{misses}, H_1, \dots, H_C) \sim \mathrm{Multinomial}(N_L, p)",
            self.kind.equations,
            rf"N = \text{{the number of {self.per}s}}",
        ]
        if self.thresholds == "pooled":
            lines.append(r"\theta_{mr} = a_m + b_r + c_{mr} \quad \text{for each parameter } \theta")
        return r"\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}"

    def describe(self) -> list[str]:
        levels, modalities, readers = self.study.hits.shape
        lines = [
            f"FROC, {model_name(self.kind.name, self.thresholds).lower()}, false alarms per {self.per}; modalities: "
            f"{modalities}, readers: {readers}, levels: {levels}; {self.study.size}",
            f"z₁ ~ normal{self.kind.first_threshold}",
            f"each gap between thresholds ~ lognormal{LOG_GAP}",
            *(each.describe() for each in self.kind.cell_parameters),
        ]
        if self.thresholds == "pooled":
            lines.append(
                "Those are the priors of each modality's values. A reader's lie around them, by normal reader and "
                "reader-by-modality effects."
            )
            lines += [f"each {name} ~ exponential({1 / mean:g})" for name, mean in SDS.items()]
        return lines


def model_name(kind: str, thresholds: str) -> str:
    return f"{kind.capitalize()}, {'pooled readers' if thresholds == 'pooled' else f'{thresholds} thresholds'}"


def froc_model(fit: Fit) -> Froc:
    require_fit(fit)
    if not isinstance(fit.model, Froc):
        raise InputError("This needs the fit of a FROC model. For a regression, check the statistic chi_square(y).")
    return fit.model


def suitable_thresholds(study: FrocStudy) -> tuple[str, ...]:
    """Those that give different models."""
    if len(study.readers) > 1:
        return THRESHOLDS
    return ("shared", "separate") if len(study.modalities) > 1 else ("shared",)


def next_to_try(study: FrocStudy, kind: str, thresholds: str) -> tuple[str, str] | None:
    """After a failure: a more flexible kind and thresholds, one change at a time."""
    if thresholds == "shared" and "separate" in suitable_thresholds(study):
        return kind, "separate"
    if kind == "binormal":
        return "search", thresholds
    return (kind, "separate") if thresholds == "pooled" else None
