"""Posterior predictive checks: model → Fit → Replicates → Check → chart."""

from ppc_core import plots
from ppc_core.checks.calibration import Calibration, calibrate
from ppc_core.checks.checking import check, check_all, check_table
from ppc_core.checks.leave_one_out import compare, loo
from ppc_core.checks.result import Check
from ppc_core.diagnosis.result import Diagnosis, Finding
from ppc_core.diagnosis.search import diagnose
from ppc_core.errors import InputError
from ppc_core.examples import example, example_study
from ppc_core.examples.dataset import subsample
from ppc_core.export.csv import to_csv
from ppc_core.export.document import Report
from ppc_core.export.report import report
from ppc_core.fitting import Fit, bootstrap, fit, prior_predictive
from ppc_core.froc.areas import auc_differences, auc_table
from ppc_core.froc.chi_square import ChiSquare, chi_square
from ppc_core.froc.model import Froc
from ppc_core.froc.reading import read_froc
from ppc_core.froc.study import FrocStudy
from ppc_core.models.custom import Custom
from ppc_core.models.regression import Regression
from ppc_core.readers.draws import read_draws
from ppc_core.readers.tables import read_table
from ppc_core.replicates import Replicates
from ppc_core.serving.explore import Explorer, explore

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
