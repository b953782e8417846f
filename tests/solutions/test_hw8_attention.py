"""The attention references against torch's own layers, networkx and planted answers."""

import networkx
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from sklearn.metrics import accuracy_score
from torch import nn
from torch.testing import assert_close

from cpsy_core import data
from cpsy_core.helpers.attention import convolutional_rival, jittered, rewired
from cpsy_core.helpers.circuits import simulated_circuit
from cpsy_core.helpers.convolution import train_classifier
from tests.references import course, reference


def answer(name):
    return reference("hw8_attention", name)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def torch_attention(matrices, n_heads):
    layer = nn.MultiheadAttention(matrices.shape[-1], n_heads, bias=False, batch_first=True)
    layer.load_state_dict({"in_proj_weight": matrices[:3].mT.flatten(0, 1), "out_proj.weight": matrices[3].T})
    return layer


@pytest.mark.parametrize("size", [1, 2, 4])
def test_patchify_agrees_with_unfold(size):
    images = torch.randn(2, 3, 8, 12)
    assert torch.equal(answer("patchify")(images, size), F.unfold(images, size, stride=size).mT)


@pytest.mark.parametrize("leading", [(), (2,), (2, 3)])
def test_attention_and_its_gradients_agree_with_torch(leading):
    inputs = [torch.randn(*leading, *shape, requires_grad=True) for shape in [(4, 5), (6, 5), (6, 3)]]
    ours, theirs = answer("attention")(*inputs)[0], F.scaled_dot_product_attention(*inputs)
    assert_close(ours, theirs)
    upstream = torch.randn_like(theirs)
    assert_close(torch.autograd.grad(ours, inputs, upstream), torch.autograd.grad(theirs, inputs, upstream))


@pytest.mark.parametrize("n_heads", [1, 2, 4])
def test_multi_head_attention_agrees_with_torch(n_heads):
    tokens, matrices = torch.randn(2, 5, 8), torch.randn(4, 8, 8) / 3
    expected = torch_attention(matrices, n_heads)(tokens, tokens, tokens, average_attn_weights=False)
    assert_close(answer("multi_head_attention")(tokens, *matrices, n_heads), expected)


def test_patch_embedding_is_a_strided_convolution_plus_positions():
    images, embed = torch.randn(2, 3, 8, 8), answer("PatchEmbedding")(4, 48, 5)
    maps = F.conv2d(images, embed.project.weight.view(5, 3, 4, 4), embed.project.bias, stride=4)
    assert_close(embed(answer("patchify")(images, 4)), maps.flatten(2).mT + embed.positions)


def test_block_agrees_with_torchs_encoder_layer():
    block = answer("TransformerBlock")(8, 12, answer("SelfAttention")(8, 2))
    for parameter in block.parameters():
        nn.init.normal_(parameter, std=0.5)
    theirs = nn.TransformerEncoderLayer(8, 2, 12, 0.0, "gelu", batch_first=True, norm_first=True)
    theirs.self_attn = torch_attention(block.attend.matrices, 2)
    theirs.norm1, theirs.norm2 = block.first_norm, block.second_norm
    theirs.linear1, theirs.linear2 = block.mlp[0], block.mlp[2]
    tokens = torch.randn(2, 5, 8)
    assert_close(block(tokens), theirs(tokens))


def test_messages_follow_networkxs_neighbours():
    graph = networkx.gnp_random_graph(12, 0.2, seed=0, directed=True)
    graph.add_node(12)
    features, weights = torch.randn(13, 4), torch.randn(4, 3)
    means = torch.stack([features[[node, *graph.predecessors(node)]].mean(0) for node in graph])
    receives = torch.from_numpy(networkx.to_numpy_array(graph).T).float()
    assert_close(answer("pass_messages")(features, receives, weights), (means @ weights).tanh())


def test_equivariance_error_recovers_a_planted_violation():
    features, adjacency, order = torch.randn(4, 2), torch.rand(4, 4), torch.tensor([1, 2, 3, 0])
    error = answer("equivariance_error")
    assert error(lambda x, a: a @ x, features, adjacency, order) == pytest.approx(0, abs=1e-6)
    places = torch.arange(4.0)[:, None]
    assert error(lambda x, a: a @ x + places, features, adjacency, order) == pytest.approx(3)


def test_jitter_uses_every_offset_within_reach():
    dots = torch.zeros(300, 1, 7, 7)
    dots[:, :, 3, 3] = 1
    places = jittered(dots, reach=2).nonzero()[:, 2:]
    assert len(places) == 300
    assert {tuple(place) for place in (places - 1).tolist()} == set(np.ndindex(5, 5))


def test_rewiring_keeps_each_degree_and_changes_most_links():
    links = torch.from_numpy(data.karate_club().adjacency).float()
    other = rewired(links, seed=0)
    assert torch.equal(other.sum(0), links.sum(0))
    assert (other * links).sum() < links.sum() / 2


@pytest.mark.notebook
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_convolution_leads_on_few_digits_and_more_so_on_moved_ones(seed):
    digits, patchify = data.digits(), answer("patchify")
    images, labels = torch.from_numpy(digits.images)[:, None], torch.from_numpy(digits.labels)
    conv = train_classifier(convolutional_rival, images[:250], labels[:250], epochs=60, seed=seed)
    patches = patchify(images[:250], 4)
    transformer = train_classifier(answer("DigitTransformer"), patches, labels[:250], epochs=60, seed=seed)

    def lead(test):
        guesses = conv(test).argmax(1), transformer(patchify(test, 4)).argmax(1)
        return np.subtract(*(accuracy_score(labels[4000:], guess) for guess in guesses))

    assert 0.03 < lead(images[4000:]) < lead(jittered(images[4000:], 2))


def open_task():
    return course().assignment("hw8_attention").checks("infer_types").exercise


def type_scores(method, n_circuits=8):
    circuits = [open_task().held_out(np.random.default_rng(seed)) for seed in range(n_circuits)]
    return np.array([open_task().score(method(graph), labels) for graph, labels in circuits])


def test_a_circuit_shows_the_true_types_of_a_few_cells_and_those_earn_nothing():
    graph, true_types = simulated_circuit(0, known_per_type=3)
    known = graph["types"] >= 0
    assert np.array_equal(graph["types"][known], true_types[known])
    assert np.bincount(graph["types"][known]).tolist() == [3] * 5
    assert type_scores(lambda graph: graph["types"]).max() == 0


def test_every_design_names_the_cells_with_room_to_spare():
    for method in [answer("infer_types"), *open_task().alternatives]:
        assert type_scores(method).min() > max(open_task().at_least) + 0.1


def test_a_trained_graph_network_names_the_cells_too():
    def trained(graph):
        links, types = torch.from_numpy(graph["links"]), torch.from_numpy(graph["types"])
        weights = nn.ParameterList([torch.randn(300, 16) / 17, torch.randn(16, 5) / 4])
        optimiser, layer = torch.optim.Adam(weights, lr=0.01), answer("pass_messages")
        for _ in range(100):
            scores = layer(layer(torch.eye(300), links, weights[0]), links, weights[1])
            optimiser.zero_grad()
            F.cross_entropy(scores, types, ignore_index=-1).backward()
            optimiser.step()
        return scores.argmax(dim=1).numpy()

    assert type_scores(trained, 2).min() > max(open_task().at_least)


@pytest.mark.parametrize(
    "method",
    [
        lambda graph: np.arange(300) % 5,
        lambda graph: graph["links"].sum(axis=1).argsort().argsort() // 60,
        lambda graph: simulated_circuit(0)[1],
    ],
    ids=["by position", "by number of links", "the practice answers"],
)
def test_a_cheap_guess_earns_nothing(method):
    assert type_scores(method).max() < min(open_task().at_least) - 0.1
