"""What the canary, traffic and the label queue add to every run on the configured database."""

from monitor.canary.completion import check_model
from monitor.runs.hooks import Hooks
from monitor.traffic.queueing import follow_run
from monitor.traffic.weighting import weighted_figures

HOOKS = Hooks(weighted_figures=weighted_figures, check_model=check_model, completed=follow_run)
