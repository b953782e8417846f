"""The course's data sets. Each loader returns fresh arrays, with a `.citation` and a `.simulated` flag."""

from cpsy_core.data.cue_conflict import cue_conflict_image, cue_conflict_trials
from cpsy_core.data.files import DataUnavailable
from cpsy_core.data.filters import alexnet_filters, v1_simple_cells
from cpsy_core.data.graphs import karate_club
from cpsy_core.data.mnist import digits
from cpsy_core.data.neural import pictured_recordings, recordings, v4_recordings
from cpsy_core.data.sets import (
    Digits,
    Filters,
    Graph,
    Picture,
    Recordings,
    RecordingsError,
    SimpleCells,
    Temperatures,
    Trials,
)
from cpsy_core.data.settings import is_simulated, use_simulated
from cpsy_core.data.weather import temperatures

__all__ = [
    "DataUnavailable",
    "Digits",
    "Filters",
    "Graph",
    "Picture",
    "Recordings",
    "RecordingsError",
    "SimpleCells",
    "Temperatures",
    "Trials",
    "alexnet_filters",
    "cue_conflict_image",
    "cue_conflict_trials",
    "digits",
    "is_simulated",
    "karate_club",
    "pictured_recordings",
    "recordings",
    "temperatures",
    "use_simulated",
    "v1_simple_cells",
    "v4_recordings",
]
