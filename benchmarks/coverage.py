"""How often the pooled FROC models' 90% intervals hold the true difference of AUC, in simulated studies.

python -m benchmarks.coverage [studies]
"""

import sys
from dataclasses import replace

import numpy as np
from scipy.special import expit

import ppc_core as ppc

LESIONS, IMAGES, LEVELS = 140, 200, 5
# For each kind: the first threshold, the log gaps, and then the linked parameters of a typical modality.
TYPICAL = {
    "binormal": [0.0, -0.7, -0.7, -0.7, -0.5, 1.2, 0.4],
    "search": [0.0, -0.4, -0.5, -0.4, 1.6, -0.3, 0.8, -0.7],
}
MODALITY_SD = 0.2
# The means of the sds of readers, and of readers by modality. Each study draws each parameter's own.
READER_SDS = {"alike": (0.2, 0.06), "usual": (0.4, 0.125), "unlike": (0.8, 0.25)}


def named(kind, values):
    """From (value, modality, reader), as one draw."""
    cuts = LEVELS if kind == "binormal" else LEVELS - 1
    truth = {"z": np.cumsum([values[0], *np.exp(values[1:cuts])], axis=0)}
    truth |= {"mu": values[cuts], "sigma": np.exp(values[cuts + 1])}
    if kind == "search":
        truth |= {"nu": expit(values[-2]), "lambda": np.exp(values[-1])}
    return {name: each[None] for name, each in truth.items()}


def covered(kind, sds, modalities, readers, seed):
    """For the study's readers and for one more, whether the interval of the first difference holds the truth."""
    rng, size = np.random.default_rng(seed), len(TYPICAL[kind])
    values = np.reshape(TYPICAL[kind], (-1, 1, 1)) + rng.normal(0, MODALITY_SD, (size, modalities, 1))
    of_readers, of_both = (rng.exponential(mean, (size, 1, 1)) for mean in sds)
    values = values + rng.normal(0, of_readers, (size, 1, readers + 1))
    values += rng.normal(0, of_both, values.shape)
    shape = (LEVELS, modalities, readers)
    frame = ppc.FrocStudy(np.zeros(shape), np.ones(shape), LESIONS, IMAGES)
    model = ppc.Froc(frame, "separate", kind=kind)
    hits, false_alarms = model.predictive(named(kind, values[..., :-1])).sample(rng).reshape(2, *shape)
    study = replace(frame, hits=hits, false_alarms=false_alarms)
    fit = ppc.fit(ppc.Froc(study, "pooled", kind=kind), 1000, seed, budget=2)
    first, second = model.kind.auc(named(kind, values))[0, :2]
    truths = np.mean(first[:-1] - second[:-1]), first[-1] - second[-1]
    rows = [ppc.auc_differences(fit, new_reader=is_new).iloc[0] for is_new in (False, True)]
    return [row["5%"] < truth < row["95%"] for row, truth in zip(rows, truths, strict=True)]


def main():
    studies = int(sys.argv[1]) if sys.argv[1:] else 200
    for kind in TYPICAL:
        for modalities, readers in ((2, 4), (5, 4)):
            for name, sds in READER_SDS.items():
                these, new = np.mean([covered(kind, sds, modalities, readers, seed) for seed in range(studies)], axis=0)
                print(
                    f"{kind}, {modalities} × {readers}, {name}: these readers {these:.1%}, a new one {new:.1%}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
