"""What the canary and traffic add to every run on the configured database."""

from monitor.canary.completion import check_model
from monitor.runs.hooks import Hooks
from monitor.traffic.weighting import weighted_figures

HOOKS = Hooks(weighted_figures=weighted_figures, check_model=check_model)
