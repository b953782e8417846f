import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def inputs(rng, adjacency, d_in, d_out):
    features = rng.standard_normal((len(adjacency), d_in), dtype=np.float32)
    weights = rng.normal(0, d_in**-0.5, (d_in, d_out)).astype(np.float32)
    return features, np.array(adjacency, dtype=np.float32), weights


def one_way(rng, n):
    """Each link runs from a later node to an earlier one. Node 0 receives from all the others."""
    links = np.triu(rng.random((n, n)) < 0.4, k=1)
    links[0, 1:] = True
    return links


def public(rng):
    features, row = np.float32([[1, 0], [0, 1], [2, 2]]), np.float32([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    yield Case(
        "three nodes in a row, with whole-number features and weights",
        features,
        row,
        np.float32([[1, 0], [-2, 1]]),
    )
    yield Case("links that run one way", *inputs(rng, one_way(rng, 4), 3, 2))
    yield Case("a node with no links", *inputs(rng, [[0, 1, 0], [1, 0, 0], [0, 0, 0]], 2, 4))


def hidden(rng):
    links = one_way(rng, 9)
    yield Case("links that run both ways", *inputs(rng, links | links.T, 4, 3))
    yield Case("links that run one way", *inputs(rng, one_way(rng, 7), 3, 5))
    yield Case("as many features as nodes", *inputs(rng, one_way(rng, 6).T, 6, 6))
    yield Case("nodes with no links", *inputs(rng, np.pad(one_way(rng, 5), (1, 2)), 3, 2))


def probe(answer, features, adjacency, weights):
    given = tracked(features=features, weights=weights)
    output = answer(given["features"], torch.from_numpy(adjacency), given["weights"])
    return {"output": output, **gradients(output, given)}


def node_by_node(features, adjacency, weights):
    sent = features @ weights
    senders = [[i, *row.nonzero().flatten().tolist()] for i, row in enumerate(adjacency)]
    return torch.stack([sent[group].mean(dim=0) for group in senders]).tanh()


def senders_alone(features, adjacency, weights):
    return torch.tanh(torch.stack([features[row > 0].mean(dim=0) for row in adjacency]) @ weights)


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    atol=1e-4,
    alternatives=[node_by_node],
    mistakes=[
        Mistake(
            "sums the messages",
            "You add the messages up, so nodes with many links get large inputs. Take their mean.",
            {"totals / counts": "totals"},
            share=0.5,
        ),
        Mistake(
            "leaves the node out",
            "A node's own features belong in its mean, as if it were linked to itself.",
            {
                "features + adjacency": "adjacency",
                "1 + adjacency.sum(": "adjacency.sum(",
                "/ counts": "/ counts.clamp(min=1)",
            },
            share=0.55,
        ),
        Mistake(
            "a mean of the senders alone",
            "Your mean leaves out the node itself, so a node that receives from nobody has nothing to average.",
            senders_alone,
            share=0.5,
        ),
        Mistake(
            "does not count the node",
            "The node's own features are in your sum, but the node is missing from the count that you divide by.",
            {"1 + adjacency.sum(": "adjacency.sum("},
            share=0.65,
        ),
        Mistake(
            "messages run backward",
            "Your messages run against the links. Row i of the matrix lists those that node i receives from.",
            {"    totals = ": "    adjacency = adjacency.T\n    totals = "},
            share=0.7,
        ),
        Mistake(
            "divides by the sender's count",
            "You divide each message by its sender's count. Check which way your counts broadcast over the matrix.",
            {"totals / counts": "(adjacency + torch.eye(len(counts))) / counts.T @ features"},
            share=0.65,
        ),
        Mistake("no nonlinearity", "What comes after the weights?", {"torch.tanh": ""}, share=0.7),
    ],
)
