import numpy as np
from sklearn.linear_model import LogisticRegression

from autograder.checks import Mistake, Threshold
from cpsy_core.helpers.circuits import simulated_circuit


def held_out(rng):
    graph, true_types = simulated_circuit(rng.integers(2**62))
    return graph, np.where(graph["types"] < 0, true_types, -1)


def example(rng):
    """A part of a circuit, since students download it."""
    graph, _ = simulated_circuit(1, known_per_type=30)
    return {"links": graph["links"][:80, :80], "types": graph["types"][:80]}


def accuracy_on_the_unknown(predictions, labels):
    return np.mean((predictions == labels)[labels >= 0])


def marks_of(graph):
    return (graph["types"][:, None] == np.arange(graph["types"].max() + 1)).astype(float)


def classified(features, graph):
    known = graph["types"] >= 0
    return LogisticRegression(max_iter=500).fit(features[known], graph["types"][known]).predict(features)


def by_a_block_model(graph):
    """Estimate the chance of a link between each two types, and take each cell's likeliest type."""
    links, marks = graph["links"], marks_of(graph)
    sizes = marks.sum(axis=0)
    chances = (marks.T @ links @ marks + 1) / (np.outer(sizes, sizes) + 2)
    return np.argmax(links @ marks @ np.log(chances).T + links.T @ marks @ np.log(chances), axis=1)


def by_a_spectral_embedding(graph):
    left, _, right = np.linalg.svd(graph["links"])
    return classified(10 * np.hstack([left[:, :6], right[:6].T]), graph)


def by_a_classifier_on_partners(graph):
    return classified(np.hstack([graph["links"], graph["links"].T]), graph)


def by_the_neighbours_vote(graph):
    return np.argmax((graph["links"] + graph["links"].T) @ marks_of(graph), axis=1)


def by_the_rarest_neighbour(graph):
    return np.argmin((graph["links"] + graph["links"].T) @ marks_of(graph), axis=1)


exercise = Threshold(
    points=5,
    held_out=held_out,
    example=example,
    score=accuracy_on_the_unknown,
    at_least=[0.5, 0.75],
    seconds=60,
    alternatives=[by_a_block_model, by_a_spectral_embedding, by_a_classifier_on_partners],
    mistakes=[
        Mistake(
            "assumes that linked cells are alike",
            "That is the baseline's assumption. Look at which types are linked to which in the practice circuit.",
            by_the_neighbours_vote,
        ),
        Mistake(
            "assumes only that linked cells differ",
            "That rules out some types and leaves the rest to chance. What do two cells of one type have in common?",
            by_the_rarest_neighbour,
        ),
    ],
)
