# %% [markdown]
# # Attention: any part may matter to any other
#
# A convolutional network is born knowing that neighbouring pixels belong together. A transformer is told almost
# nothing: it gets a set of parts, and works out for each input which parts bear on which. That is the old question
# of nature and nurture in a form that we can test. **How much structure must a learner have built in, and how much
# can it pick up from experience?** You will:
#
# - build a vision transformer from its pieces: patches, attention, heads, position embeddings and blocks;
# - see what it attends to in our held-out 4, and what happens when it does not know where the patches are;
# - race it against a convolutional network as the training set grows, and measure what attention costs;
# - build a graph network, and predict how a real club split from its friendships alone;
# - test which layers ignore the order of their inputs, and match assumptions to kinds of data.
#
# **Time:** about four hours. The whole notebook runs in a minute or two without a GPU.
#
# **Conventions.** Data are float32 tensors. A *token* is a row vector, so a weight matrix multiplies from the right:
# $XW$. No function may change its arguments. In sections 2 to 5 and 8, gradients must flow back to the inputs and
# weights, so use torch operations throughout, and prefer whole-tensor operations to loops: you will train with them.

# %%
import timeit
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.metrics import accuracy_score
from torch import nn

# %%
from cpsy_core import data
from cpsy_core.helpers.attention import convolutional_rival, jittered, rewired
from cpsy_core.helpers.convolution import n_parameters, train_classifier
from cpsy_core.plots import Slider, explore, image_grid, progress
from cpsy_core.plots import attention as plots

digits = data.digits()
train_images = torch.from_numpy(digits.train_images)[:, None]
train_labels = torch.from_numpy(digits.train_labels)
test_images = torch.from_numpy(digits.test_images)[:, None]
test_labels = torch.from_numpy(digits.test_labels)
four = torch.from_numpy(digits.four)[None, None]

# %% [markdown]
# ## 1. From an image to tokens
#
# A vision transformer (Dosovitskiy et al., 2021) cuts the image into square patches that do not overlap, and treats
# each as one token.
#
# Write `patchify`. Patches come in reading order: left to right along the top row of patches, then the next row.
# Within a patch, list the first channel's pixels in reading order, then the second channel's, and so on. Height and
# width may differ, and `size` divides both. **Do not call** `F.unfold` or `nn.Unfold`, which would be the whole
# answer. A tensor's own `unfold` method is allowed.


# %%
def patchify(images: torch.Tensor, size: int) -> torch.Tensor:
    """Cut images into flattened size x size patches.

    images: (n, channels, height, width)
    Returns (n, patches, channels * size * size), where patches = (height / size) * (width / size).
    """
    ### BEGIN SOLUTION
    n, channels, height, width = images.shape
    grid = images.reshape(n, channels, height // size, size, width // size, size)
    by_patch = grid.permute(0, 2, 4, 1, 3, 5)
    return by_patch.reshape(n, -1, channels * size * size)
    ### END SOLUTION


# %%
train_patches, test_patches, four_patches = (patchify(x, 4) for x in (train_images, test_images, four))
plots.tokens(four, four_patches[0])

# %% [markdown]
# ## 2. Attention
#
# Attention is memory addressed by content, as in models of cued recall. A *query* $q_i$ is compared with every *key*
# $k_j$, and what comes back is a blend of the stored *values* $v_j$, weighted by the match (Vaswani et al., 2017):
#
# $$\alpha_{ij} = \frac{\exp(q_i \cdot k_j / \sqrt{d})}{\sum_{j'} \exp(q_i \cdot k_{j'} / \sqrt{d})}, \qquad
# \text{output}_i = \sum_j \alpha_{ij}\, v_j .$$
#
# Here $d$ is the length of one query or key. Dot products of longer vectors spread more widely, and dividing by
# $\sqrt d$ keeps the softmax from saturating. Each query's weights sum to 1.
#
# Write `attention`, which returns the output and the weights $\alpha$. The `...` in the shapes stands for any number
# of leading axes, the same in all three arguments: none, a batch, or a batch and heads. Scores may be in the
# hundreds, where a bare `exp` overflows; torch's own softmax is safe, and allowed. **Do not call**
# `F.scaled_dot_product_attention` or `nn.MultiheadAttention`.


# %%
def attention(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Scaled dot-product attention.

    queries: (..., n_queries, d)
    keys: (..., n_keys, d)
    values: (..., n_keys, d_value)
    Returns the output (..., n_queries, d_value) and the weights (..., n_queries, n_keys).
    """
    ### BEGIN SOLUTION
    scores = queries @ keys.mT / keys.shape[-1] ** 0.5
    weights = scores.softmax(dim=-1)
    return weights @ values, weights
    ### END SOLUTION


# %% [markdown]
# Before any learning, let the 4's raw patches be their own queries, keys and values. `gain` multiplies the queries.
# Try a patch with ink and an empty one, at low and high gain.


# %%
def show_lookup(patch: int, gain: float) -> None:
    raw = four_patches[0]
    plots.lookup(four, attention(gain * raw, raw, raw)[1], patch)


explore(show_lookup, patch=Slider(0, 15, 6), gain=Slider(0.1, 100, 5, log=True))

# %% [markdown] written="soft_lookup" points=2
# What do the weights of a patch with ink become at very low gain, and at very high gain? Why does the row of an
# empty patch stay the same at every gain?
# ### BEGIN SOLUTION
# At low gain all scores are near 0, so every weight is near 1/16 and the output is the average patch. At high gain
# nearly all the weight goes to the key with the largest dot product, as in a dictionary look-up. That need not be
# the patch itself: a patch with more ink in the same places can win. An empty patch is a query of zeros, so all its
# scores are 0 whatever the gain, and its weights stay at 1/16.
#
# Rubric:
# - 1 point: uniform at low gain, and winner-take-all at high gain.
# - 1 point: a zero query gives equal scores.
# ### END SOLUTION

# %% [markdown]
# ## 3. Several heads
#
# In *self-attention* the tokens $X$ supply all three roles, through learned matrices:
# $Q = XW_Q$, $K = XW_K$ and $V = XW_V$. One softmax gives each token one blend. To let it look for several things at
# once, split the columns of $Q$, $K$ and $V$ among $H$ *heads*. With $d = \text{width} / H$, head 0 gets the first
# $d$ columns, head 1 the next $d$, and so on. Each head attends on its own, scaling by its own $\sqrt d$. Their
# outputs are put side by side in order, and mixed:
#
# $$\text{output} = [\,\text{head}_0 \;\cdots\; \text{head}_{H-1}\,]\; W_O .$$
#
# Write `multi_head_attention`, using your `attention`. There are no biases, and `n_heads` divides the width. Return
# each head's weights too, not their average. **Do not call** `F.scaled_dot_product_attention`,
# `nn.MultiheadAttention` or `F.multi_head_attention_forward`.


# %%
def multi_head_attention(
    tokens: torch.Tensor,
    w_q: torch.Tensor,
    w_k: torch.Tensor,
    w_v: torch.Tensor,
    w_o: torch.Tensor,
    n_heads: int,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Self-attention with several heads.

    tokens: (n, n_tokens, width)
    w_q, w_k, w_v, w_o: (width, width)
    Returns the output (n, n_tokens, width) and the weights (n, n_heads, n_tokens, n_tokens).
    """
    ### BEGIN SOLUTION
    n, n_tokens, width = tokens.shape

    def by_head(matrix: torch.Tensor) -> torch.Tensor:
        return (tokens @ matrix).reshape(n, n_tokens, n_heads, width // n_heads).transpose(1, 2)

    blends, weights = attention(by_head(w_q), by_head(w_k), by_head(w_v))
    joined = blends.transpose(1, 2).reshape(tokens.shape)
    return joined @ w_o, weights
    ### END SOLUTION


# %% [markdown]
# This module owns the four matrices, and keeps the latest attention weights for us to look at.


# %%
class SelfAttention(nn.Module):
    def __init__(self, width: int, n_heads: int) -> None:
        super().__init__()
        self.matrices = nn.Parameter(0.5 * torch.randn(4, width, width) / width**0.5)
        self.n_heads = n_heads

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        output, weights = multi_head_attention(tokens, *self.matrices, self.n_heads)
        self.latest_weights = weights.detach()
        return output


# %% [markdown]
# ## 4. Position embeddings
#
# Nothing in attention says where a token came from. So when patch $x_i$ is turned into a token, a learned vector
# $p_i$ is added, one for each place $i$ and the same for every image:
#
# $$\text{token}_i = \text{Linear}(x_i) + p_i .$$
#
# Write the module `PatchEmbedding`. It has three parameters, under any names: the weight and bias of one `nn.Linear`
# that all patches share, and a table of `n_patches` × `width` positions. A plain tensor is never trained, so make the
# table an `nn.Parameter` (or an `nn.Embedding`). Start it at small random values, such as a normal distribution with
# standard deviation 0.1. Starting values are not graded: the check replaces all three parameters with its own,
# then compares outputs and gradients.


# %%
class PatchEmbedding(nn.Module):
    """A linear map of each patch, plus a learned vector for its place."""

    def __init__(self, n_patches: int, patch_length: int, width: int) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.project = nn.Linear(patch_length, width)
        self.positions = nn.Parameter(0.1 * torch.randn(n_patches, width))
        ### END SOLUTION

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        """(n, n_patches, patch_length) patches to (n, n_patches, width) tokens."""
        ### BEGIN SOLUTION
        return self.project(patches) + self.positions
        ### END SOLUTION


# %% [markdown]
# ## 5. A transformer block
#
# A block has two steps. Attention moves information between tokens; then a small network, the MLP, works on each
# token alone. Each step reads a normalised copy of the tokens, and **adds** its result to them:
#
# $$Y = X + \text{attend}(\text{LayerNorm}_1(X)), \qquad Z = Y + \text{MLP}(\text{LayerNorm}_2(Y)) .$$
#
# Write `TransformerBlock`, which returns $Z$.
#
# - `attend` is given to you: a module, such as `SelfAttention`, that takes tokens and returns one tensor of the same
#   shape.
# - The two normalisations are separate `nn.LayerNorm(width)` layers, with torch's defaults.
# - The MLP is `nn.Linear` from `width` to `hidden`, then GELU (`nn.GELU()`, a smooth ReLU), then `nn.Linear` back to
#   `width`. Both have biases. There is no dropout.
#
# Use any names, with or without `nn.Sequential`. The check puts its own weights into your block, then compares
# outputs and gradients. **Do not use** `nn.TransformerEncoderLayer` or `nn.MultiheadAttention`.


# %%
class TransformerBlock(nn.Module):
    """Attention and an MLP, each on normalised tokens and each added to its input."""

    def __init__(self, width: int, hidden: int, attend: nn.Module) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.attend = attend
        self.first_norm = nn.LayerNorm(width)
        self.second_norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width))
        ### END SOLUTION

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """(n, n_tokens, width) to the same shape."""
        ### BEGIN SOLUTION
        mixed = tokens + self.attend(self.first_norm(tokens))
        return mixed + self.mlp(self.second_norm(mixed))
        ### END SOLUTION


# %% [markdown]
# Now put your pieces together: an embedding, two blocks of four heads, the mean over tokens, and ten scores.


# %%
class DigitTransformer(nn.Module):
    def __init__(self, with_positions: bool = True) -> None:
        super().__init__()
        self.embed = PatchEmbedding(16, 16, 32) if with_positions else nn.Linear(16, 32)
        self.attentions = [SelfAttention(32, n_heads=4) for _ in range(2)]
        self.blocks = nn.Sequential(*(TransformerBlock(32, 64, layer) for layer in self.attentions))
        self.classify = nn.Sequential(nn.LayerNorm(32), nn.Linear(32, 10))

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        return self.classify(self.blocks(self.embed(patches)).mean(dim=1))


@torch.no_grad()
def held_out(network: nn.Module, inputs: torch.Tensor) -> float:
    return accuracy_score(test_labels, network(inputs).argmax(dim=1))


def train(build: Callable[[], nn.Module], inputs: torch.Tensor, epochs: int = 16) -> nn.Module:
    labels = train_labels[: len(inputs)]
    return train_classifier(build, inputs, labels, epochs=epochs, slow_epochs=epochs // 4)


transformer = train(DigitTransformer, train_patches)
share_right = held_out(transformer, test_patches)
print(f"{n_parameters(transformer):,} weights; {share_right:.1%} of held-out digits right")


# %%
def show_heads(block: int, patch: int) -> None:
    answer = int(transformer(four_patches).argmax())
    weights = transformer.attentions[block].latest_weights[0]
    title = f"What patch {patch} draws from in block {block}. The network reads: {answer}"
    plots.heads(four, weights, patch, title)


explore(show_heads, block=Slider(0, 1, 0), patch=Slider(0, 15, 6))

# %% [markdown] written="attention_maps" points=3
# Describe two heads that behave differently on the 4. Does a patch draw only from its neighbours, and what would a
# bright vertical stripe in one of the tables mean? Name one way in which these weights differ from the weights of a
# convolution's filter.
# ### BEGIN SOLUTION
# The details depend on the run. The heads favour different patches: some put most of a row's weight on one or two
# patches, and others spread it more widely. Patches draw from distant parts of the image as well as from their
# neighbours, and there is no strong diagonal. A vertical stripe is a key that many queries draw from; it need not
# hold ink, since a blank at a known place is evidence too. A filter's weights are fixed after training and reach
# only a small window. Attention weights are computed afresh from each image, reach every patch, and sum to 1.
#
# Rubric:
# - 1 point: a difference between two heads that is visible in the student's figure.
# - 1 point: attention is not only local, and a stripe is one key that many queries use.
# - 1 point: one valid difference (depends on the input, unlimited reach, normalised).
# ### END SOLUTION

# %% [markdown]
# ## 6. Does it know where things are?
#
# We train a second transformer that has no position embeddings, and test both on digits whose patches are shuffled.

# %%
placeless = train(lambda: DigitTransformer(with_positions=False), train_patches)

# %%
patch_order = torch.from_numpy(np.random.default_rng(0).permutation(16))
shuffling, captions = {}, []
for name, network in {"with positions": transformer, "without positions": placeless}.items():
    shuffling[name] = held_out(network, test_patches), held_out(network, test_patches[:, patch_order])
    print(f"{name}: {shuffling[name][0]:.1%} intact, {shuffling[name][1]:.1%} shuffled")

versions = torch.cat([four_patches, four_patches[:, patch_order]])
for told, untold in zip(transformer(versions).argmax(dim=1), placeless(versions).argmax(dim=1)):
    captions.append(f"with positions: {told}\nwithout positions: {untold}")
_ = image_grid(F.fold(versions.mT, 16, 4, stride=4), captions, title="What each transformer calls our 4")

# %% [markdown] written="positions" points=3
# Explain the four accuracies. Why are the two without positions *identical*? How can that network be so far above
# chance, and what does shuffling show about the network with positions?
# ### BEGIN SOLUTION
# Without positions, shuffling the patches only shuffles the tokens of every block, and the final mean ignores their
# order, so the scores are the same. That network sees a bag of patches. It still reads more than 80% of the digits,
# because each 4 × 4 patch keeps its own piece of stroke, and different digits are made of different pieces. Positions
# add several points. The network that has them relies on them: with the patches in the wrong places it does far
# worse than the network that never knew the places.
#
# Rubric:
# - 1 point: the blocks carry the order along and the mean removes it.
# - 1 point: the contents of the patches are informative without their places.
# - 1 point: positions help on intact digits and mislead on shuffled ones, citing the numbers.
# ### END SOLUTION

# %% [markdown]
# ## 7. The price of assuming less
#
# The first price is data. We train the transformer and a small convolutional network of about the same size on more
# and more digits, all centred; smaller sets get more epochs. Then we test on centred digits, and on digits moved at
# random by up to 2 pixels along each axis.

# %%
moved_images = jittered(test_images, reach=2)
moved_patches = patchify(moved_images, 4)
sizes = [len(train_labels) // share for share in (16, 4, 1)]
centred = {"transformer": [], "convolutional": []}
moved = {"transformer": [], "convolutional": []}

for size, epochs in zip(sizes, (48, 32, 16)):
    rival = train(convolutional_rival, train_images[:size], epochs)
    centred["convolutional"].append(held_out(rival, test_images))
    moved["convolutional"].append(held_out(rival, moved_images))
    learner = transformer
    if size < len(train_labels):
        learner = train(DigitTransformer, train_patches[:size], epochs)
    centred["transformer"].append(held_out(learner, test_patches))
    moved["transformer"].append(held_out(learner, moved_patches))

# %%
for name, network, inputs in [("transformer", transformer, four_patches), ("convolutional", rival, four)]:
    print(f"{name} ({n_parameters(network):,} weights) calls our 4 a {int(network(inputs).argmax())}")
    for size, still, shifted in zip(sizes, centred[name], moved[name]):
        print(f"  from {size:>6,} digits: {still:.1%} centred, {shifted:.1%} moved")
plots.learning_from_data(sizes, centred, moved)

# %% [markdown] written="nature_and_nurture" points=3
# How does the gap between the networks change as the training set grows, on centred and on moved digits? Would more
# centred digits close both gaps? On 14 million to 300 million photographs, vision transformers match or beat
# convolutional networks: reconcile that with your figure. (From 16,000 digits, four times our default, the lecture's
# transformer reads 96% centred and 50% moved; its convolutional network, which is not ours, reads 80% moved.)
# ### BEGIN SOLUTION
# The convolutional network is ahead at every size. On centred digits the gap narrows, from over 10 points with 250
# digits to a few with 4,000, because the transformer learns from examples what convolution is given. On moved digits
# it stays at about 40 points or more. More centred digits would not close it: they never show that a moved digit is
# the same digit, and a small shift changes the contents of every patch. Very large sets of photographs do show
# objects in all positions, so a transformer can learn that regularity, and others that convolution does not assume.
# Built-in structure helps most when experience is scarce or narrow.
#
# Rubric:
# - 1 point: the centred gap narrows and the moved gap remains, with numbers.
# - 1 point: the training data must contain the variation for it to be learned.
# - 1 point: states the trade between built-in assumptions and the amount of data.
# ### END SOLUTION

# %% [markdown]
# The second price is computation: every token is compared with every other. We cut a 64 × 64 image into smaller and
# smaller patches, and time one head of your `attention` on that many tokens.

# %%
token_counts, table_sizes, seconds = [], [], []
for side in (16, 8, 4, 2, 1):
    x = torch.randn(patchify(torch.zeros(1, 1, 64, 64), side).shape[1], 8)
    token_counts.append(len(x))
    table_sizes.append(attention(x, x, x)[1].numel())
    seconds.append(min(timeit.repeat(lambda x=x: attention(x, x, x), number=1, repeat=3)))
plots.cost(token_counts, table_sizes, seconds)

# %% [markdown] written="quadratic_cost" points=3
# By what factor does the table of attention weights grow when the side of a patch is halved, and does the time follow?
# For a 224 × 224 photograph, how many weights does one head compute with 16 × 16 patches, and how many with one token
# per pixel?
# ### BEGIN SOLUTION
# Halving the side gives 4 times the tokens and 16 times the weights. Times vary between machines. For few tokens the
# fixed cost of a call dominates; from a few hundred the time grows as $n^2$, or faster once the table outgrows the
# processor's cache. With 16 × 16 patches there are 196 tokens and 38,416 weights. With single pixels there are 50,176
# tokens and about 2.5 billion weights, which is why vision transformers use patches.
#
# Rubric:
# - 1 point: a factor of 16.
# - 1 point: a reading of the timing panel that agrees with the student's figure.
# - 1 point: 38,416 and about 2.5 billion.
# ### END SOLUTION

# %% [markdown]
# ## 8. Things and links
#
# Sometimes we know which parts relate: neurons have synapses, and people have friends. A *graph network* passes
# messages only along those links. Let $A_{ij}$ be 1 if node $i$ **receives** from node $j$, and 0 otherwise. In one
# layer, each node takes the **mean** over itself and the nodes that it receives from, and all nodes then apply the
# same weights (a simple form of the graph convolution of Kipf and Welling, 2017):
#
# $$m_i = \frac{h_i + \sum_j A_{ij}\, h_j}{1 + \sum_j A_{ij}}, \qquad h_i' = \tanh(m_i W) .$$
#
# The mean is attention with weights that the graph fixes. It builds in the assumption that linked things are alike.
#
# Write `pass_messages`. Links may run one way, so $A$ need not be symmetric. Its diagonal is 0, and a node may have
# no links at all. Gradients must reach `features` and `weights`.


# %%
def pass_messages(features: torch.Tensor, adjacency: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """One layer of a graph network.

    features: (nodes, d_in)
    adjacency: (nodes, nodes), float zeros and ones
    weights: (d_in, d_out)
    Returns (nodes, d_out).
    """
    ### BEGIN SOLUTION
    totals = features + adjacency @ features
    counts = 1 + adjacency.sum(dim=1, keepdim=True)
    return torch.tanh(totals / counts @ weights)
    ### END SOLUTION


# %% [markdown]
# Zachary (1977) recorded the friendships among 34 members of a karate club, which then split in two after a dispute
# between its instructor (member 0) and an officer (member 33). We tell a network the sides of **those two only**, and
# ask for the other 32. A member's features say only who they are: a row of the identity matrix.
#
# There are two controls: the same network with no links, and with links rewired at random so that everyone keeps
# their number of friends.


# %%
class GraphNet(nn.Module):
    def __init__(self, n_features: int) -> None:
        super().__init__()
        widths = [n_features, 16, 2]
        self.layers = nn.ParameterList(torch.randn(a, b) / a**0.5 for a, b in zip(widths, widths[1:]))

    def forward(self, features: torch.Tensor, adjacency: torch.Tensor) -> torch.Tensor:
        for matrix in self.layers:
            features = pass_messages(features, adjacency, matrix)
        return features


# %%
club = data.karate_club()
friendships, sides = torch.from_numpy(club.adjacency).float(), torch.from_numpy(club.labels)
identities = torch.eye(len(sides))
leaders = [0, 33]
others = [member for member in range(len(sides)) if member not in leaders]


def train_on_leaders(links: torch.Tensor, seed: int) -> GraphNet:
    torch.manual_seed(seed)
    model = GraphNet(len(identities))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=0.01)
    for _ in range(60):
        F.cross_entropy(model(identities, links)[leaders], sides[leaders]).backward()
        optimiser.step()
        optimiser.zero_grad()
    return model


placed = {"real links": [], "no links": [], "rewired links": []}
for seed in progress(range(10), "Graph networks"):
    for name, links in zip(placed, [friendships, torch.zeros_like(friendships), rewired(friendships, seed)]):
        guesses = train_on_leaders(links, seed)(identities, links).argmax(dim=1)
        placed[name].append(accuracy_score(sides[others], guesses[others]))
print(", ".join(f"{name}: {np.mean(scores):.0%}" for name, scores in placed.items()))
plots.runs(placed)

graph_net = train_on_leaders(friendships, seed=0)
predicted_sides = graph_net(identities, friendships).argmax(dim=1)
misplaced = (predicted_sides != sides).nonzero().flatten().tolist()
print("Misplaced members:", misplaced)
plots.club(
    friendships,
    {"What happened": sides, "The graph network's prediction": predicted_sides},
    leaders,
    misplaced,
)

# %% [markdown] written="karate" points=3
# How can two labels be enough? What does each control rule out? Find a misplaced member in the graph, and suggest
# why the network got them wrong.
# ### BEGIN SOLUTION
# The network assumes that linked people are alike, and here friends mostly did take the same side. Messages carry
# what is learned about each leader to the members within a few links, so over 90% are placed correctly. Without links
# it is at chance, so the members' own features hold no answer. With rewired links it is near chance too, so it is who
# is friends with whom that matters, not the extra computation or the number of friends. Member 8, who is misplaced,
# lies between the groups, with friends in both and more of them on the officer's side, yet went with the instructor.
#
# Rubric:
# - 1 point: information spreads along links, and friends tend to share a side.
# - 1 point: interprets both controls.
# - 1 point: an error lies at the boundary between the groups (or the run has none, and the student says so).
# ### END SOLUTION

# %% [markdown]
# ## 9. Does the order matter?
#
# The members' numbers are arbitrary, so listing them in another order should only reorder the results. Such a layer
# is *permutation equivariant*. Let `order` be a permutation $\pi$, where new node $i$ is old node $\pi_i$:
#
# $$X'_i = X_{\pi_i}, \qquad A'_{ij} = A_{\pi_i \pi_j}, \qquad
# \text{error} = \max_{i, c} \left| f(X', A')_{ic} - f(X, A)_{\pi_i c} \right| .$$
#
# Write `equivariance_error`, which returns that one number for a layer $f$: 0, up to rounding, if it is equivariant.
# The adjacency matrix need not be symmetric.


# %%
def equivariance_error(
    layer: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    features: torch.Tensor,
    adjacency: torch.Tensor,
    order: torch.Tensor,
) -> float:
    """The largest difference between reordering before the layer and reordering after it.

    layer: takes (features, adjacency) and returns (nodes, d_out)
    features: (nodes, d_in)
    adjacency: (nodes, nodes)
    order: (nodes,) integers, a permutation of 0 to nodes - 1
    """
    ### BEGIN SOLUTION
    reordered_first = layer(features[order], adjacency[order][:, order])
    reordered_last = layer(features, adjacency)[order]
    return (reordered_first - reordered_last).abs().max().item()
    ### END SOLUTION


# %%
torch.manual_seed(0)
along_the_list = nn.Conv1d(16, 16, 3, padding=1)
patch_layers = {
    "transformer blocks without positions": lambda x, _: placeless.blocks(placeless.embed(x[None]))[0],
    "transformer blocks with positions": lambda x, _: transformer.blocks(transformer.embed(x[None]))[0],
    "convolution along the list of patches": lambda x, _: along_the_list(x.T).T,
}
member_order = torch.randperm(len(sides))
with torch.no_grad():
    errors = {"graph network": equivariance_error(graph_net, identities, friendships, member_order)}
    for name, layer in patch_layers.items():
        errors[name] = equivariance_error(layer, four_patches[0], torch.ones(16, 16), patch_order)
for name, error in errors.items():
    print(f"{name:<40}{error:>10.1e}   {'equivariant' if error < 1e-3 else 'depends on the order'}")

# %% [markdown]
# ## 10. Which assumption for which data?
#
# Every network in this course is trained in the same way: differentiable pieces, a loss, and gradient descent. They
# differ in what they assume.
#
# | Architecture | Assumes | Built in by | Suits |
# |---|---|---|---|
# | Fully connected | nothing about how inputs are arranged | a weight for every input | lists of measurements |
# | Convolutional | local features, alike in every place | small shared filters, pooling | images |
# | Group-equivariant | the same, at every orientation | turned copies of each filter | images with no "up" |
# | Recurrent, LSTM | an order, and the same rule at every step | one reused cell, gates | sequences |
# | Autoencoder, VAE | few underlying dimensions | a bottleneck | data without labels |
# | GAN | a good sample passes for a real one | a trained critic | examples to imitate |
# | Transformer | any part may matter to any other | attention over all pairs | large sets of related parts |
# | Graph network | links matter, and the order of listing does not | messages along links | things and links |

# %% [markdown] written="which_assumption" points=3
# Choose an architecture for each task, and name the assumption that makes it fit. For (a), use your equivariance
# errors to rule out one alternative.
#
# (a) Predict each neuron's cell type from a wiring diagram in which neurons are numbered arbitrarily.
# (b) Classify 500 microscope images of cells, which lie at any position and angle.
# (c) Predict which earlier word a pronoun refers to, given billions of sentences.
# ### BEGIN SOLUTION
# (a) A graph network: the links are known and the numbering means nothing. Its error is at the level of rounding,
# whereas a convolution along the list, or a transformer with positions, changes its answer with the numbering.
# (b) A group-equivariant convolutional network: position and angle are irrelevant, and 500 images are too few to
# learn that from. (c) A transformer with position embeddings: the relevant word may be anywhere and depends on the
# content, word order matters, and there are enough data to pay for the weak assumption.
#
# Rubric:
# - 1 point for each sensible choice with its assumption; (a) must cite the measured errors.
# ### END SOLUTION

# %% [markdown]
# ## 11. Open task: cell types from wiring
#
# Friends take the same side, but neurons need not connect to their own kind. You get a wiring diagram in which a fifth
# of the cells have been identified. **Beat a baseline at naming the rest**, by a method of your own design.
#
# Allow about 40 minutes. To save some time, just run the picture of the tokens in section 1, and move the sliders of
# sections 2 and 5 only as far as their questions need: nothing else is graded on those experiments.
#
# The circuits are **simulated**, with 300 cells of five types. A graph is a dict of two NumPy arrays. `"links"` is the
# matrix $A$ of section 8, where $A_{ij} = 1$ if cell $i$ receives from cell $j$. `"types"` holds each cell's type,
# counted from 0, or -1 if it is unknown. In the baseline, each cell takes the commonest type among its known partners.

# %%
from cpsy_core.helpers.circuits import simulated_circuit
from cpsy_core.plots import panels


def partners_vote(graph: dict[str, np.ndarray]) -> np.ndarray:
    linked, types = (graph["links"] + graph["links"].T) > 0, graph["types"]
    return np.array([np.bincount(types[row & (types >= 0)], minlength=1).argmax() for row in linked])


def share_named(method: Callable, graph: dict[str, np.ndarray], truth: np.ndarray) -> float:
    """A method's accuracy on the cells whose type was unknown."""
    unknown = graph["types"] < 0
    return accuracy_score(truth[unknown], np.asarray(method(graph))[unknown])


circuit, true_types = simulated_circuit(seed=0)

# %%
print(f"The baseline names {share_named(partners_vote, circuit, true_types):.0%} of the unknown cells. Chance is 20%.")

# %% [markdown]
# Test the baseline's assumption first. Set `like_to_like` to the fraction of all the links in `circuit` that join two
# cells of the same type, according to `true_types`. Then explore the wiring in any way that you like.

# %%
### BEGIN SOLUTION
receivers, senders = circuit["links"].nonzero()
like_to_like = np.sum(true_types[receivers] == true_types[senders]) / len(receivers)
### END SOLUTION
like_to_like

# %% [markdown]
# Write `infer_types`, which returns a type for every cell. It is graded on the unknown cells of a circuit that you have
# not seen. That one is built in the same way, but **which type connects to which is drawn anew**. An accuracy of 50%
# earns half the points, and 75% all.
#
# Use any method, with or without learning. Keep one call under ten seconds, and allow for any number of cells and
# types. The check below only counts your answers: measure the accuracy yourself, with `simulated_circuit` and other
# seeds.


# %%
def infer_types(graph: dict[str, np.ndarray]) -> np.ndarray:
    """(cells,) types, from graph["links"], (cells, cells), and graph["types"], (cells,), where -1 is unknown."""
    ### BEGIN SOLUTION
    wiring, given = graph["links"], graph["types"]
    profiles = np.hstack([wiring, wiring.T])
    profiles = profiles - profiles.mean(axis=0)
    guess = given
    for _ in range(3):
        prototypes = np.array([profiles[guess == kind].mean(axis=0) for kind in range(given.max() + 1)])
        guess = np.where(given < 0, (profiles @ prototypes.T).argmax(axis=1), given)
    return guess
    ### END SOLUTION


# %% [markdown]
# The real karate club can be put in the same form, with only its two leaders known.

# %%
club_graph = {"links": club.adjacency.astype(np.float32), "types": np.full(len(club.labels), -1)}
club_graph["types"][leaders] = club.labels[leaders]

# %% [markdown]
# Draw one figure that compares `infer_types` with the baseline, on simulated circuits and on the club. Show how much
# the result varies between circuits, and find a condition in which your method breaks down. You might change
# `known_per_type` in `simulated_circuit`, or damage the links.

# %% written="types_figure" points=2
### BEGIN SOLUTION
def traced(seed: int, share: float) -> tuple[dict[str, np.ndarray], np.ndarray]:
    graph, truth = simulated_circuit(seed)
    found = np.random.default_rng(100 + seed).random(graph["links"].shape) < share
    return graph | {"links": graph["links"] * found}, truth


shares, type_scores, club_scores = [0.05, 0.1, 0.2, 0.35, 0.5, 1], {}, {}
_, (circuit_axes, club_axes) = panels(2, width_ratios=[3, 2])
for method, marker in [(partners_vote, "s--"), (infer_types, "o-")]:
    label = method.__name__
    runs = np.array([[share_named(method, *traced(s, share)) for share in shares] for s in range(1, 9)])
    type_scores[label], club_scores[label] = runs, share_named(method, club_graph, club.labels)
    circuit_axes.plot(shares, runs.mean(axis=0), marker, label=label)
    circuit_axes.fill_between(shares, runs.min(axis=0), runs.max(axis=0), alpha=0.2)
    club_axes.bar_label(club_axes.bar(label, club_scores[label]), fmt="%.2f")
circuit_axes.axhline(0.2, color="grey", linestyle=":", label="chance")
circuit_axes.set(xlabel="Fraction of links kept", ylabel="Accuracy on the unknown", ylim=(0, 1.08))
circuit_axes.set_title("Eight simulated circuits: mean and range")
circuit_axes.legend()
_ = club_axes.set(ylim=(0, 1.08), ylabel="Accuracy on the unknown", title="The real club")
# Rubric:
# - 1 point: both methods on the same graphs, simulated and real, with labels that say which is which.
# - 1 point: shows the spread over circuits, and a condition in which their method does clearly worse.
### END SOLUTION

# %% [markdown] written="types_design" points=2
# Defend your design. Why does the baseline fail on the circuits, and what does your method assume instead? Does that
# assumption hold in the club, and how far can one club tell two methods apart?
# ### BEGIN SOLUTION
# Many designs are sound. Only 8% of the links join cells of one type, against 20% by chance, so the partners' vote
# points away from the truth. Ours assumes that cells of a type have *the same partners*, whether or not they are
# linked to each other. It gives each cell the type whose mean row and column of links match its own best, then
# estimates those means again from all the cells. That names every cell, but only about half once nine links in ten are
# lost, since two cells then rarely share a partner. In the club, members of one side do share friends, and it places
# 97% against the baseline's 91%. That is two people in one graph, which is too little to rank the methods.
#
# Rubric:
# - 1 point: uses the wiring to explain the baseline's failure, and states the assumption of their own method.
# - 1 point: explains their result on the club by that assumption, and allows for one graph with 32 unknown members.
# ### END SOLUTION
