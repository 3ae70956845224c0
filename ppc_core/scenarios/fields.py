"""Every value that a screen depends on, declared once. Links, controls and the menu are derived from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ppc_core.examples.dataset import USUAL_DIAL
from ppc_core.fitting import BUDGET as USUAL_BUDGET
from ppc_core.froc.chi_square import DISCREPANCIES
from ppc_core.models.families import FAMILIES
from ppc_core.plots.demos import LINE_UP_PANELS, MOST_STEPS
from ppc_core.plots.making import STAGES
from ppc_core.plots.scales import SCALES

Link = dict[str, str]
FIELDS: dict[str, "Field"] = {}
LARGEST_NUMBER = 999_999


@dataclass(frozen=True, eq=False)
class Field:
    """`key` is its name in a link, `label` its control's, and `term` the glossary entry that explains it.

    A change to any field that it `follows` clears it. A `private` one can hold column names, so with the visitor's own
    data it stays out of the address bar.
    """

    key: str
    label: str = ""
    term: str = ""
    follows: tuple["Field", ...] = field(default=(), repr=False)
    private: bool = False

    def __post_init__(self) -> None:
        FIELDS[self.key] = self


@dataclass(frozen=True, eq=False)
class Choice(Field):
    """`options` are labels by value, the default first. Where they depend on the data, the reader gives them."""

    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Number(Field):
    default: float = 0
    least: float = 0
    most: float = LARGEST_NUMBER


Changes = Mapping[Field, object]  # None clears a field

# Every page
VIEW = Choice("view", "View")
PROJECTOR = Field("projector", "Projector mode")
HIDE_DIAGNOSIS = Field("hide_diagnosis", "Hide the diagnosis")
STOP = Number("stop", "Stop of the demo")  # from 1; 0 outside the demo
SEED = Number("seed", "Seed", default=1)
DRAWS = Number("draws", "Draws", "draw", default=4000, least=1000, most=20_000)
MOVE = Choice("move", "Move", options={"hamiltonian": "Hamiltonian move", "stretch": "emcee's stretch move"})

# A regression
DATA = Choice("data", "Data")
OWN_DATA = Field("own", follows=(DATA,))  # names a step in the visitor's workspace
N = Number("n", "Sample size", "subsample", follows=(DATA,))
DIAL = Number("dial", "How wrong the model is", follows=(DATA,), default=USUAL_DIAL, most=1)
MODEL = Choice("model", "Model", follows=(DATA,), private=True)
NAME = Field("name", "Name", follows=(DATA, MODEL), private=True)
FORMULA = Field("formula", "Formula", follows=(DATA, MODEL), private=True)
FAMILY = Choice(
    "family",
    "Family",
    follows=(DATA, MODEL),
    private=True,
    options={name: family.label for name, family in FAMILIES.items()},
)
SIGMA = Field("sigma", "Spread depends on", follows=(DATA, MODEL), private=True)
ZERO_SHARE = Field("zero_share", "Zeros depend on", follows=(DATA, MODEL), private=True)
LINK = Choice("link", "Link", follows=(DATA, MODEL), private=True)
SUBSET = Field("subset", "Only rows where", follows=(DATA, MODEL), private=True)
NONLINEAR = Field("nonlinear", "Nonlinear", follows=(DATA, MODEL), private=True)
PRIORS = Field("priors", follows=(DATA, MODEL), private=True)
SOURCE = Choice(
    "source",
    "Replicate from",
    "prior predictive",
    follows=(DATA,),
    options={"posterior": "Posterior", "prior": "Prior", "new_groups": "Posterior, new groups"},
)
PIN = Field("pin")
MODEL_FIELDS = (MODEL, NAME, FORMULA, FAMILY, SIGMA, ZERO_SHARE, LINK, SUBSET, NONLINEAR, PRIORS)
STAT = Choice("stat", "Statistic", "statistic", follows=(DATA,), private=True)
BY = Choice("by", "Groups for statistics", follows=(DATA,), private=True)
X = Choice("x", "Predictor for statistics and plots", follows=(DATA,), private=True)
PLOT = Choice("plot", "Plot", follows=(DATA,))
SPLIT = Choice("split", "Split by", follows=(DATA,), private=True)
SECOND = Choice("second", "Second statistic", follows=(DATA,), private=True)
SCALE = Choice("scale", "Axis", follows=(DATA,), options={"": "Automatic", **SCALES})
EVERY_GROUP = Field("every", "Every group", follows=(DATA,))
STEP = Number("step", default=1, least=1, most=MOST_STEPS)
SHAPE = Choice("shape", "Panels", follows=(DATA,))
# New replicates start a new game of line-up.
_OF_THE_REPLICATES = (DATA, N, DIAL, *(each for each in MODEL_FIELDS if each is not NAME), SOURCE, SEED, DRAWS, MOVE)
ROUND = Number("round", follows=_OF_THE_REPLICATES, default=1, least=1, most=LARGEST_NUMBER + 1)
GUESS = Number("guess", "Your pick", follows=_OF_THE_REPLICATES, most=LINE_UP_PANELS)
REVEAL = Field("reveal", follows=_OF_THE_REPLICATES)
BEFORE = Field("before", follows=_OF_THE_REPLICATES)  # like a pin: the check of the model that was just repaired
VOTE = Field("vote")  # the code of a class's vote; with it, any page is a ballot
MODEL_A = Choice("a", "Model A", follows=(DATA,), private=True)
MODEL_B = Choice("b", "Model B", follows=(DATA,), private=True)
EXPORTED = Choice("exported", "Model whose draws to download", follows=(DATA,), private=True)
CHART = Number("chart", "Chart for a slide", follows=(DATA, VIEW))
TRUTH = Choice("truth", "The truth")
STATS = Choice("stats", "Statistics", follows=(DATA, TRUTH), private=True)

# A FROC study
STUDY = Choice("study", "Study")
OWN_STUDY = Field("counts", follows=(STUDY,))  # names a step in the visitor's workspace
LESIONS = Number("lesions", "Sample size (lesions)", follows=(STUDY,))
KIND = Choice("kind", "Model", "search model", options={"binormal": "Binormal", "search": "Search"})
THRESHOLDS = Choice(
    "thresholds",
    "Thresholds",
    "threshold",
    options={"shared": "Shared by all", "separate": "Separate for each", "pooled": "Pooled readers"},
)
PER = Choice("per", "False alarms", options={"lesion": "per lesion", "image": "per image"})
MEASURE = Choice("measure", "Statistic", options={key: each.label for key, each in DISCREPANCIES.items()})
CELL = Number("cell", follows=(STUDY,))
READER = Number("reader", "Reader", follows=(STUDY,))
MODALITY = Number("modality", "Modality for the latent signal", follows=(STUDY,))
CURVE = Choice("curve", "Curve", "AFROC", options={"froc": "FROC", "afroc": "AFROC"})
AXIS = Choice("axis", "Average", follows=(STUDY,))

# Learn
LESSON = Choice("lesson", "Lesson")
VARIANT = Number("variant", "Variant")  # the place of one of a lesson's variants
STAGE = Number("stage", default=1, least=1, most=STAGES)  # in the making of a replicate
LEVEL = Choice("level", "Level", options={"easy": "Easy", "medium": "Medium", "hard": "Hard"})
CASE = Number("case", "Case", default=1, least=1)

# How long an unconverged run goes on
BUDGET = Number(
    "budget",
    follows=(DATA, MODEL, FORMULA, FAMILY, MOVE, STUDY, KIND, THRESHOLDS),
    default=USUAL_BUDGET,
    least=1,
    most=512,
)

_SAMPLING = (SEED, DRAWS, BUDGET)
REGRESSION = (DATA, OWN_DATA, *MODEL_FIELDS, N, DIAL, STAT, BY, X, SOURCE, MOVE, *_SAMPLING)
MODES = (PROJECTOR, HIDE_DIAGNOSIS, STOP)  # they hold on every page
FROC = (STUDY, OWN_STUDY, LESIONS, KIND, THRESHOLDS, PER, MEASURE, *_SAMPLING)


@dataclass(frozen=True)
class Screen:
    """`carried` are the fields that the menu brings along from other pages, and `local` the others that it reads.
    `views` are titles by key, the default first."""

    title: str
    carried: tuple[Field, ...]
    local: tuple[Field, ...]
    views: Mapping[str, str]


_OF_A_MODEL = (*REGRESSION, PIN, BEFORE, *MODES)
SCREENS = {
    "check": Screen(
        "Check",
        _OF_A_MODEL,
        (PLOT, SPLIT, SECOND, SCALE, EVERY_GROUP, STEP, SHAPE, ROUND, GUESS, REVEAL, CHART),
        {
            "overview": "Overview",
            "diagnosis": "Diagnosis",
            "plots": "Plots",
            "steps": "Step through",
            "line_up": "Line-up",
            "plug_in": "Plug-in",
            "model": "Model and priors",
            "estimates": "Estimates",
            "sampler": "Sampler",
            "export": "Export",
        },
    ),
    "froc": Screen(
        "FROC",
        (*FROC, *MODES),
        (CELL, READER, MODALITY, CURVE, AXIS, CHART),
        {
            "breakdown": "Breakdown",
            "p_value": "p-value",
            "curves": "Curves",
            "auc": "AUC",
            "compare": "Compare models",
            "estimates": "Estimates",
            "model": "Model and sampler",
            "export": "Export",
            "counts": "Enter or upload",
            "introduction": "What is FROC?",
        },
    ),
    "compare": Screen(
        "Compare",
        _OF_A_MODEL,
        (MODEL_A, MODEL_B, SCALE, EXPORTED, CHART),
        {"grid": "All checks", "pair": "Side by side", "loo": "Leave-one-out", "export": "Export"},
    ),
    "sample_size": Screen(
        "Sample size",
        (*_OF_A_MODEL, *FROC),
        (TRUTH, STATS),
        {"calibration": "Could it fail?", "n": "p against n", "power": "Power", "froc": "FROC calibration"},
    ),
    "learn": Screen(
        "Learn",
        (LESSON, LEVEL, CASE, *MODES),
        tuple(FIELDS.values()),  # a lesson may have any control
        {"lessons": "Lessons", "mystery": "Mystery data", "glossary": "Glossary", "guide": "For lecturers"},
    ),
    "your_data": Screen(
        "Your data",
        _OF_A_MODEL,
        (),
        {"table": "Fit a model to your table", "draws": "Check draws from another program"},
    ),
}


def changed(link: Link, changes: Changes) -> Link:
    """The link with these changes, and without the values that they outdate."""
    texts = {each: "" if value is None else str(value) for each, value in changes.items()}
    differing = {each for each, text in texts.items() if link.get(each.key, "") != text}
    outdated = {key for key, each in FIELDS.items() if differing.intersection(each.follows)}
    kept = {key: text for key, text in link.items() if key not in outdated}
    return {key: text for key, text in (kept | {each.key: text for each, text in texts.items()}).items() if text}


def only(link: Link, fields: tuple[Field, ...]) -> Link:
    return {each.key: link[each.key] for each in fields if each.key in link}
