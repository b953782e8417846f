"""A small real social network."""

import numpy as np

from cpsy_core.data.credit import cite
from cpsy_core.data.sets import Graph


def karate_club() -> Graph:
    """Friendships in a club of 34 that split: label 0 went with the instructor, 1 with the officer."""
    import networkx

    club = networkx.karate_club_graph()
    labels = np.array([club.nodes[member]["club"] == "Officer" for member in club], dtype=np.int64)
    return Graph(networkx.to_numpy_array(club, weight=None), labels, citation=cite("karate_club"))
