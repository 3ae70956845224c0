# The public names. `__init__.py` imports each on first use.
from . import plots
from .checks.calibration import Calibration, calibrate
from .checks.checking import check, check_all, check_table
from .checks.leave_one_out import compare, loo
from .checks.result import Check
from .diagnosis.result import Diagnosis, Finding
from .diagnosis.search import diagnose
from .errors import InputError
from .examples import example, example_study
from .examples.dataset import subsample
from .export.csv import to_csv
from .export.document import Report
from .export.report import report
from .fitting import Fit, bootstrap, fit, prior_predictive
from .froc.areas import auc_differences, auc_table
from .froc.chi_square import ChiSquare, chi_square
from .froc.model import Froc
from .froc.reading import read_froc
from .froc.study import FrocStudy
from .models.custom import Custom
from .models.regression import Regression
from .readers.draws import read_draws
from .readers.tables import read_table
from .replicates import Replicates
from .serving.explore import Explorer, explore

__all__ = [
    "Calibration",
    "Check",
    "ChiSquare",
    "Custom",
    "Diagnosis",
    "Explorer",
    "Finding",
    "Fit",
    "Froc",
    "FrocStudy",
    "InputError",
    "Regression",
    "Replicates",
    "Report",
    "auc_differences",
    "auc_table",
    "bootstrap",
    "calibrate",
    "check",
    "check_all",
    "check_table",
    "chi_square",
    "compare",
    "diagnose",
    "example",
    "example_study",
    "explore",
    "fit",
    "loo",
    "plots",
    "prior_predictive",
    "read_draws",
    "read_froc",
    "read_table",
    "report",
    "subsample",
    "to_csv",
]  # fmt: skip
