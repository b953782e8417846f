# %% [markdown]
# # Convolution: a stroke is a stroke anywhere
#
# You can read a 4 wherever it falls on the page. A network that has learned to read centred digits fails when they
# move by two pixels. **What must be built into a visual system so that what it learns in one place holds in every
# other?** Hubel and Wiesel found a candidate in the cat's visual cortex: simple cells that repeat one small
# detector across the visual field, and complex cells that respond to the same feature over a range of positions.
#
# An architecture is an assumption about the data, also called an *inductive bias*. Here you build two assumptions
# into a network, and measure what each one buys and where it is wrong. You will:
#
# - write convolution and pooling from tensor operations, and work out their sizes, weights and receptive fields;
# - build a convolutional network in torch, and follow one held-out 4 through its layers;
# - test it against a fully connected network on digits that are moved and turned;
# - build a network that cannot be affected by a quarter turn;
# - find out which parts of a photograph a large trained network relies on.
#
# **Time:** about four hours. The whole notebook runs in a minute or two without a GPU.
#
# **Conventions.** Images and maps are float32 tensors of shape (images, channels, height, width). Row 0 is at the
# top and column 0 on the left. Height and width may differ. No function may change its arguments.

# %%
from collections.abc import Callable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

# %%
from cpsy_core import data
from cpsy_core.helpers import networks
from cpsy_core.helpers.convolution import (
    edge_filters,
    maps_inside,
    n_parameters,
    occluded_probabilities,
    portrait,
    rotate,
    train_classifier,
)
from cpsy_core.plots import Slider, explore, image_grid
from cpsy_core.plots import convolution as plots

digits = data.digits()
train_images = torch.from_numpy(digits.train_images)[:, None]
train_labels = torch.from_numpy(digits.train_labels)
test_images = torch.from_numpy(digits.test_images)[:, None]
test_labels = torch.from_numpy(digits.test_labels)
four = torch.from_numpy(digits.four)[None, None]

print(f"{len(train_images):,} digits for training and {len(test_images):,} held out")
_ = image_grid([four[0], *train_images[:7]], ["our held-out 4", *train_labels[:7].tolist()])

# %% [markdown]
# ## 1. The size of a layer
#
# A convolutional layer makes two assumptions. *Locality:* nearby pixels belong together, so a unit looks only at a
# small $k \times k$ window, the kernel. *Translation:* a feature that is useful in one place is useful in all, so
# every window is read with the same weights.
#
# Along one axis, the input has $n$ pixels and gets $p$ zeros of *padding* on **each** side. The first window starts
# at the padded edge, each next one starts $s$ pixels further on (the *stride*), and a window that would stick out
# is dropped. The number of windows is
#
# $$n_\text{out} = \left\lfloor \frac{n + 2p - k}{s} \right\rfloor + 1 .$$
#
# Write `output_size`. It returns a whole number. The kernel always fits at least once.


# %%
def output_size(n: int, kernel: int, stride: int = 1, padding: int = 0) -> int:
    """The number of windows along an axis of `n` pixels."""
    ### BEGIN SOLUTION
    return (n + 2 * padding - kernel) // stride + 1
    ### END SOLUTION


# %% [markdown]
# A *filter* has one weight for each place in its $k \times k$ window in **every** input channel, and one bias. Each
# filter produces one output channel, called a *map*. Write `count_weights`, which counts all the numbers that a
# layer learns, biases included.


# %%
def count_weights(kernel: int, in_channels: int, out_channels: int) -> int:
    """The number of weights and biases in a layer of `out_channels` square filters."""
    ### BEGIN SOLUTION
    per_filter = kernel * kernel * in_channels + 1
    return per_filter * out_channels
    ### END SOLUTION


# %% [markdown]
# A fully connected layer is the special case whose kernel covers the whole input, so your function counts those too.

# %%
six_filters = count_weights(5, 3, 6)
print(f"Six 5 x 5 filters on a colour image: {six_filters} weights")
for side in (32, 224):
    n_outputs = 6 * output_size(side, 5) ** 2
    print(
        f"  On {side} x {side} pixels they give {n_outputs:,} outputs. "
        f"A fully connected layer with as many has {count_weights(side, 3, n_outputs):,} weights."
    )

# %% [markdown]
# ## 2. Convolution
#
# Let $\tilde x$ be an image with its zero padding. Filter $o$ has weights $w_o$ and a bias $b_o$, and its map is
#
# $$y_o[i, j] = b_o + \sum_{c} \sum_{u=0}^{k-1} \sum_{v=0}^{k-1} w_o[c, u, v] \; \tilde x[c,\; s\,i + u,\; s\,j + v] .$$
#
# As everywhere in deep learning, the filter is **not flipped**, and the layer itself has no ReLU.
#
# Write `convolve`. Filters are square, of any size, and the stride and padding apply to both axes. Use torch
# operations throughout, so that gradients flow back to `images`, `filters` and `bias`; a detour through NumPy or
# `.item()` would cut them off. Loops are fine, and so are `F.pad`, `unfold` and `einsum`. **Do not call** a
# ready-made convolution (`F.conv2d`, `nn.Conv2d`, or their 1-D, 3-D and transposed relatives).


# %%
def convolve(
    images: torch.Tensor, filters: torch.Tensor, bias: torch.Tensor, stride: int = 1, padding: int = 0
) -> torch.Tensor:
    """Slide each filter over each image.

    images: (n, in_channels, height, width)
    filters: (out_channels, in_channels, kernel, kernel)
    bias: (out_channels,)
    Returns (n, out_channels, out_height, out_width), with sizes as in section 1.
    """
    ### BEGIN SOLUTION
    kernel = filters.shape[-1]
    padded = F.pad(images, (padding, padding, padding, padding))
    windows = padded.unfold(2, kernel, stride).unfold(3, kernel, stride)
    maps = torch.einsum("ncijuv,ocuv->noij", windows, filters)
    return maps + bias[:, None, None]
    ### END SOLUTION


# %% [markdown]
# To test the translation assumption we need to move images. Write `shift`, which moves the content of every image
# `down` rows and `right` columns:
#
# $$y[i, j] = x[i - \text{down},\; j - \text{right}] ,$$
#
# and $y[i, j] = 0$ where that place lies outside $x$. Negative amounts move up or left. Whatever leaves the frame is
# lost, and does not come back on the other side. Each amount is a whole number, possibly 0, whose size is less than
# the image's along that axis. **Do not call** `scipy.ndimage.shift`.


# %%
def shift(images: torch.Tensor, down: int, right: int) -> torch.Tensor:
    """Move (n, channels, height, width) images, filling in with zeros. Returns the same shape."""
    ### BEGIN SOLUTION
    # Negative padding crops.
    return F.pad(images, (right, -right, down, -down))
    ### END SOLUTION


# %% [markdown]
# A layer $f$ is *equivariant* to shifts if moving its input moves its output and changes nothing else:
# $f(\text{shift}(x)) = \text{shift}(f(x))$. It is *invariant* if the output does not change at all. Here are two
# edge filters on our 4. Move the sliders, and try pushing the digit over the border.


# %%
def find_edges(images: torch.Tensor) -> torch.Tensor:
    return convolve(images, edge_filters(), torch.zeros(2), padding=1)


def show_shift(down: int, right: int) -> None:
    moved = shift(four, down, right)
    plots.edge_maps({"Original": (four, find_edges(four)), "Moved": (moved, find_edges(moved))})


explore(show_shift, down=Slider(-6, 6, 0), right=Slider(-6, 6, 2))

# %% [markdown]
# ## 3. Pooling
#
# *Max pooling* keeps the largest value in each window, in each channel separately. Like a complex cell, it reports
# that a feature is there and forgets exactly where:
#
# $$y[c, i, j] = \max_{0 \le u, v < k} x[c,\; s\,i + u,\; s\,j + v] .$$
#
# Write `max_pool`. There is no padding, windows may overlap, and a window that would stick out is dropped. Values
# may be negative. Gradients must flow back to `maps`; the checks have no ties within a window. **Do not call** a
# ready-made max pooling (`F.max_pool2d`, `nn.MaxPool2d`, or their 1-D, 3-D and adaptive relatives).


# %%
def max_pool(maps: torch.Tensor, kernel: int, stride: int) -> torch.Tensor:
    """The largest value in each kernel x kernel window.

    maps: (n, channels, height, width)
    Returns (n, channels, out_height, out_width), with sizes as in section 1.
    """
    ### BEGIN SOLUTION
    tiles = maps.unfold(2, kernel, stride).unfold(3, kernel, stride)
    return tiles.amax(dim=(4, 5))
    ### END SOLUTION


# %% [markdown]
# How much does each stage change when the 4 moves? We put it in a wide frame, so that no ink is lost, and measure
# $\lVert a - b \rVert / \lVert a \rVert$ between the response $a$ to the original and the response $b$ to the moved
# digit. The last column first moves $a$ along with the digit, so a 0 there means equivariance.

# %%
framed = F.pad(four, (4, 4, 4, 4))
stages = {  # name: (response, pixels from one cell to the next)
    "convolution + ReLU": (lambda x: find_edges(x).relu(), 1),
    "then 2 x 2 pooling": (lambda x: max_pool(find_edges(x).relu(), 2, 2), 2),
    "then whole-map pooling": (lambda x: max_pool(find_edges(x).relu(), 24, 24), 24),
}
change, mismatch = {}, {}
print(f"{'stage':<24}{'pixels moved':>13}{'change':>9}{'after moving a':>16}")
for stage, (respond, spacing) in stages.items():
    for step in (1, 2):
        before, after = respond(framed), respond(shift(framed, 0, step))
        change[stage, step] = float((after - before).norm() / before.norm())
        mismatch[stage, step] = float((after - shift(before, 0, step // spacing)).norm() / before.norm())
        print(f"{stage:<24}{step:>13}{change[stage, step]:>9.2f}{mismatch[stage, step]:>16.2f}")

# %% [markdown] written="equivariant_or_invariant" points=3
# Use your table to say, for each of the three stages, whether it is equivariant to shifts, invariant, or neither.
# Why do shifts of 1 and 2 pixels behave differently after 2 × 2 pooling?
# ### BEGIN SOLUTION
# Convolution is equivariant and not invariant: its maps change a lot, but the difference is 0 once the original maps
# are moved too. After 2 × 2 pooling that holds only for the 2-pixel shift, which moves every value by one whole
# window. A 1-pixel shift regroups the values into different windows, so the pooled map is neither the same nor a
# moved copy, although it changes less than before pooling. Whole-map pooling is invariant: its change is 0.
#
# Rubric:
# - 1 point: convolution is equivariant, from the 0 in the last column.
# - 1 point: 2 × 2 pooling is equivariant only to multiples of its stride, with the reason.
# - 1 point: whole-map pooling is invariant, from the 0 in the change column.
# ### END SOLUTION

# %% [markdown]
# ## 4. What one cell sees
#
# A cell's *receptive field* is the part of the image that can affect it. Track two numbers through the layers: the
# field's width $r$, and the *jump* $j$, which is the distance in image pixels between neighbouring cells. In the
# image, $r_0 = j_0 = 1$. A convolution or pooling layer with kernel $k_l$ and stride $s_l$ gives
#
# $$r_l = r_{l-1} + (k_l - 1)\, j_{l-1}, \qquad j_l = j_{l-1}\, s_l .$$
#
# Write `receptive_fields`. It returns $r_1, r_2, \dots$, one whole number per layer, without $r_0$. There is at
# least one layer. Ignore the image's border: a field may be wider than the image.


# %%
def receptive_fields(layers: Sequence[tuple[int, int]]) -> list[int]:
    """The width in pixels of one cell's field after each layer. `layers` holds (kernel, stride) pairs."""
    ### BEGIN SOLUTION
    width, jump = 1, 1
    widths = []
    for kernel, stride in layers:
        width += (kernel - 1) * jump
        jump *= stride
        widths.append(width)
    return widths
    ### END SOLUTION


# %%
layer_names = ["convolution 1", "pooling 1", "convolution 2", "pooling 2", "convolution 3"]
field_widths = receptive_fields([(3, 1), (2, 2), (3, 1), (2, 2), (3, 1)])
plots.windows(four, layer_names, field_widths)

# %% [markdown]
# ## 5. A network for digits
#
# Those five layers are the body of our network:
#
# | Layer | Output for one image |
# |---|---|
# | Input | 1 × 16 × 16 |
# | Convolution 1: 16 filters of 3 × 3, stride 1, padding 1; then ReLU | 16 × 16 × 16 |
# | Max pooling: 2 × 2, stride 2 | 16 × 8 × 8 |
# | Convolution 2: 32 filters of 3 × 3, stride 1, padding 1; then ReLU | 32 × 8 × 8 |
# | Max pooling: 2 × 2, stride 2 | 32 × 4 × 4 |
# | Convolution 3: 32 filters of 3 × 3, stride 1, padding 1; then ReLU | 32 × 4 × 4 |
# | The mean of each map | 32 |
# | Linear layer | 10 |
#
# Write `DigitNet`. From here on, use torch's own layers, which are much faster than ours: `nn.Conv2d` and
# `nn.Linear`, each with its bias, and torch's pooling. Create the layers in `__init__`, under any names, with or
# without `nn.Sequential`. Return raw scores, with **no softmax**, because the cross-entropy loss applies its own. A
# batch of one image gives shape (1, 10). The check puts its own weights into your network, then compares the scores
# and their gradients.


# %%
class DigitNet(nn.Module):
    """The convolutional network of the table above."""

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.first = nn.Conv2d(1, 16, 3, padding=1)
        self.second = nn.Conv2d(16, 32, 3, padding=1)
        self.third = nn.Conv2d(32, 32, 3, padding=1)
        self.readout = nn.Linear(32, 10)
        ### END SOLUTION

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """(n, 1, 16, 16) images to (n, 10) scores."""
        ### BEGIN SOLUTION
        maps = F.max_pool2d(self.first(images).relu(), 2)
        maps = F.max_pool2d(self.second(maps).relu(), 2)
        maps = self.third(maps).relu()
        return self.readout(maps.mean(dim=(2, 3)))
        ### END SOLUTION


# %% [markdown]
# The rival of `DigitNet` is a fully connected network with 256 inputs, 32 hidden units and 10 outputs, which
# assumes nothing about which pixels are neighbours. Both learn from the same centred, upright digits.


# %%
def fully_connected() -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(256, 32), nn.ReLU(), nn.Linear(32, 10))


dense_net = train_classifier(fully_connected, train_images, train_labels, epochs=25)
conv_net = train_classifier(DigitNet, train_images, train_labels, epochs=25)

# %%
conv_counts = [count_weights(*layer) for layer in [(3, 1, 16), (3, 16, 32), (3, 32, 32), (1, 32, 10)]]
dense_counts = [count_weights(16, 1, 32), count_weights(1, 32, 10)]
counted = {"Convolutional": (conv_counts, conv_net), "Fully connected": (dense_counts, dense_net)}
for name, (counts, net) in counted.items():
    print(f"{name}: {counts}, in all {sum(counts):,}; torch counts {n_parameters(net):,}")

# %%
four_probabilities = conv_net(four).softmax(dim=1)[0].detach()
plots.layers(maps_inside(conv_net, four), four_probabilities)

# %% [markdown] written="the_hierarchy" points=3
# Compare the maps of convolution 1 with those of convolution 3. In which can you still see the 4, and what can one
# cell in each be responding to? Use your receptive-field widths, and name one parallel with the path from V1 to
# inferotemporal cortex (IT).
# ### BEGIN SOLUTION
# The maps of convolution 1 still look like the 4, with some strokes or edges picked out: a cell sees 3 × 3 pixels,
# enough for a piece of a stroke. Those of convolution 3 are coarse 4 × 4 patterns with no visible digit. A cell there
# has an 18 × 18 field, wider than the image, so it can respond to an arrangement of strokes. From V1 to IT, likewise,
# receptive fields grow, preferred features become more complex, and exact position matters less.
#
# Rubric:
# - 1 point: the 4 is visible in the maps of convolution 1, and not in those of convolution 3.
# - 1 point: contrasts local strokes with large arrangements, citing the widths 3 and 18.
# - 1 point: one valid parallel (larger fields, more complex features or more tolerance to position).
# ### END SOLUTION

# %% [markdown]
# ## 6. Moving and turning the digits
#
# Now test both networks on changes that neither saw in training. Write `accuracy_under`. For each of the `amounts`,
# in order, it gives `transform(images, amount)` to the network and records the fraction, from 0 to 1, of images
# whose highest score is at their label. Each amount is applied to the **original** images. Scores do not tie, and
# there may be any number of classes.
#
# The network may arrive in training mode, in which layers such as dropout are random: **switch it to evaluation
# mode** first. You may leave it there. `torch.no_grad()` saves memory, but is not required.


# %%
def accuracy_under(
    network: nn.Module,
    images: torch.Tensor,
    labels: torch.Tensor,
    transform: Callable[[torch.Tensor, int], torch.Tensor],
    amounts: Sequence[int],
) -> np.ndarray:
    """The network's accuracy at each amount of a transformation.

    network: takes (n, channels, height, width) images and returns (n, classes) scores
    labels: (n,) integers
    Returns (len(amounts),) fractions.
    """
    ### BEGIN SOLUTION
    network.eval()
    accuracies = []
    for amount in amounts:
        with torch.no_grad():
            scores = network(transform(images, amount))
        correct = scores.argmax(dim=1) == labels
        accuracies.append(correct.float().mean().item())
    return np.array(accuracies)
    ### END SOLUTION


# %%
rivals = {"fully connected": dense_net, "convolutional": conv_net}
pixels = list(range(-4, 5))
sideways, vertical = {}, {}
for name, rival in rivals.items():
    sideways[name] = accuracy_under(rival, test_images, test_labels, lambda x, d: shift(x, 0, d), pixels)
    vertical[name] = accuracy_under(rival, test_images, test_labels, lambda x, d: shift(x, d, 0), pixels)
    print(
        f"{name}: {sideways[name][pixels.index(0)]:.1%} centred, "
        f"{sideways[name][pixels.index(2)]:.1%} moved 2 right, {vertical[name][pixels.index(2)]:.1%} moved 2 down"
    )
for direction, offsets in {"right": (0, 3), "down": (3, 0)}.items():
    ink_lost = 1 - shift(test_images, *offsets).sum() / test_images.sum()
    print(f"Ink lost by moving 3 pixels {direction}: {ink_lost:.1%}")
plots.shift_curves(pixels, sideways, vertical)

# %% [markdown]
# The lecture trained on 16,000 digits, four times our default, so its numbers differ from ours. It reports 96.5%
# centred and 32.8% moved 2 pixels right for the fully connected network, and 97.4% and 94.8% for the convolutional one.

# %% [markdown] written="what_sharing_buys" points=3
# A classmate says: "Convolutional networks generalise better because they have fewer weights." Judge that claim
# with your weight counts and your accuracies, and give a better explanation. Then explain why vertical shifts hurt
# the convolutional network more than horizontal ones.
# ### BEGIN SOLUTION
# The convolutional network has more weights, 14,378 against 8,554, so their number cannot be the reason. Both read
# centred digits well (about 95% and 91%), but 2 pixels to the right it keeps about 90% while the fully connected
# network falls to about 30%. The reason is that each filter is reused at every position, and the final mean discards
# position, so a stroke learned in one place is recognised in others. Digits are taller than they are wide, so a
# vertical shift pushes more ink out of the frame and brings strokes to the border sooner. Sharing weights cannot
# restore what is lost.
#
# Rubric:
# - 1 point: rejects the claim, citing both counts.
# - 1 point: explains the gap on moved digits by shared weights and pooling, citing accuracies.
# - 1 point: links the vertical cost to ink reaching or leaving the border.
# ### END SOLUTION

# %% [markdown]
# ## 7. Building in quarter turns
#
# Sharing weights across positions says nothing about rotation. A *group convolution* (Cohen and Welling, 2016) also
# shares them across orientations, much as V1 repeats an edge detector at every angle. Its first layer *lifts* an
# image to four orientation channels per filter:
#
# $$y[o, r] = x \star R^r w_o, \qquad r = 0, 1, 2, 3 .$$
#
# Here $\star$ is the convolution of section 2, summed over input channels, and $R^r$ is $r$ **anticlockwise**
# quarter turns of the last two axes: `torch.rot90(w, r, dims=(-2, -1))`.
#
# Write `lift`. Filters are square with an odd size $k$. Use stride 1, no bias, and zero padding of $(k - 1) / 2$, so
# that maps keep the image's size. You **may** call `F.conv2d` in this section. Gradients must flow back to both
# arguments.


# %%
def lift(images: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    """Apply each filter at four orientations.

    images: (n, in_channels, height, width)
    filters: (out_channels, in_channels, k, k)
    Returns (n, out_channels, 4, height, width).
    """
    ### BEGIN SOLUTION
    channels = [F.conv2d(images, filters.rot90(turns, (-2, -1)), padding="same") for turns in range(4)]
    return torch.stack(channels, dim=2)
    ### END SOLUTION


# %%
turned_four = rotate(four, 90)
plots.orientation_channels(
    {
        "Upright": (four, lift(four, edge_filters())[0, 0]),
        "Turned 90°": (turned_four, lift(turned_four, edge_filters())[0, 0]),
    }
)

# %% [markdown]
# Find each map of the top row in the bottom row. Turning the image does two things: each map turns, **and** it moves
# on by one orientation channel, with the last wrapping round to the first.
#
# Later layers receive such maps, so their filters have an orientation axis too, and turning a filter must do the
# same two things. With $c$ for the input channel and $t$ for its orientation,
#
# $$y[o, r] = \sum_c \sum_{t=0}^{3} x[c, t] \star R^r w_o[c,\; (t - r) \bmod 4] .$$
#
# Write `group_convolve`, with the same stride, padding and odd filter sizes as `lift`, and no bias. Gradients must
# flow back to both arguments. One way is to treat each pair $(c, t)$ as an ordinary channel. That also trains
# several times faster than a loop over $t$.


# %%
def group_convolve(maps: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    """Convolve over positions and orientations.

    maps: (n, in_channels, 4, height, width)
    filters: (out_channels, in_channels, 4, k, k)
    Returns (n, out_channels, 4, height, width).
    """
    ### BEGIN SOLUTION
    outputs = []
    for turns in range(4):
        turned = filters.roll(turns, dims=2).rot90(turns, (-2, -1))
        outputs.append(F.conv2d(maps.flatten(1, 2), turned.flatten(1, 2), padding="same"))
    return torch.stack(outputs, dim=2)
    ### END SOLUTION


# %% [markdown]
# `GroupNet` stacks your two layers. Each step is equivariant to quarter turns until the last, a maximum over all
# positions and orientations, which makes the scores invariant. It too is trained on upright digits only.


# %%
class GroupNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        shapes = [(4, 1, 3, 3), (8, 4, 4, 3, 3), (16, 8, 4, 3, 3)]
        self.banks = nn.ParameterList(torch.randn(shape) / np.prod(shape[1:]) ** 0.5 for shape in shapes)
        # Normalising speeds up learning. It treats all orientations alike, so it keeps the symmetry.
        self.norms = nn.ModuleList(nn.GroupNorm(1, shape[0]) for shape in shapes)
        self.classify = nn.Linear(16, 10)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        x = lift(images, self.banks[0])
        for norm, bank in zip(self.norms, self.banks[1:]):
            halved = F.max_pool2d(x.flatten(0, 1), 2).unflatten(0, x.shape[:2])
            x = group_convolve(norm(halved).relu(), bank)
        return self.classify(self.norms[-1](x).flatten(2).amax(dim=2))


group_net = train_classifier(GroupNet, train_images, train_labels, epochs=15)

# %%
readers = {**rivals, "group-equivariant": group_net}
degrees = list(range(0, 361, 15))
turning = {}
for name, reader in readers.items():
    turning[name] = accuracy_under(reader, test_images, test_labels, rotate, degrees)
    at_angles = [f"{turning[name][degrees.index(angle)]:.1%} at {angle}°" for angle in (0, 45, 90, 180)]
    print(f"{name} ({n_parameters(reader):,} weights):", ", ".join(at_angles))
plots.rotation_curves(degrees, turning)

# %%
poses = {"Upright": four, "Moved 3 right": shift(four, 0, 3)}
poses |= {f"Turned {angle}°": rotate(four, angle) for angle in (45, 90, 180)}
captions = [
    "\n".join([label, *(f"{name}: {int(reader(pose).argmax())}" for name, reader in readers.items())])
    for label, pose in poses.items()
]
_ = image_grid(torch.cat(list(poses.values())), captions, title="What each network calls our 4")

# %% [markdown] written="quarter_turns" points=4
# Describe the three curves. Why is the group-equivariant network *exactly* as accurate at 90°, 180° and 270° as at
# 0°, although it never saw a turned digit? Why does it dip in between, and what would you change to fill the dips?
# (The lecture's plain convolutional network, trained on more digits, reads 38.1% at 45°.)
# ### BEGIN SOLUTION
# The fully connected and convolutional networks both fall to about 30% at 45° and to about chance at 90°, with a
# partial recovery at 180°, where digits such as 0, 1 and 8 look much the same. The group-equivariant network returns
# to its upright accuracy, above 90%, at every quarter turn. A quarter turn only rearranges the positions and
# orientation channels of its last maps, and their maximum ignores the arrangement, so this holds for any weights.
# A turn of 45° is not among the four that were built in. More orientations per filter, or training on turned digits,
# would fill the dips.
#
# Rubric:
# - 1 point: plain convolution gives no tolerance to large rotations; the group network peaks at each quarter turn.
# - 1 point: equivariant layers and a maximum give invariance by construction, not by learning.
# - 1 point: the dips are angles outside the built-in group.
# - 1 point: a sensible remedy, such as more orientations or training on turned digits.
# ### END SOLUTION

# %% [markdown]
# Is that invariance always right? Here are the held-out sixes, turned upside down.

# %%
turned_sixes = rotate(test_images[test_labels == 6], 180)
six_answers = {}
for name, reader in readers.items():
    six_answers[name] = reader(turned_sixes).argmax(dim=1)
    nine_answers = reader(test_images[test_labels == 9]).argmax(dim=1)
    print(f"{name}: reads {(nine_answers == 9).float().mean():.0%} of real, upright nines correctly")
plots.answers_given(turned_sixes, six_answers, "Sixes, turned 180°")

# %% [markdown] written="six_or_nine" points=4
# What would you call these images, and what does each network call them? Could more training make the
# group-equivariant network call an upright 6 "6" and the same image upside down "9"? It still gets most real nines
# right: how can that be? Name one kind of image for which invariance to rotation is the right assumption.
# ### BEGIN SOLUTION
# Most look like nines, and the plain convolutional network mostly says 9. The group-equivariant network calls nearly
# all of them 6. No training can change that: its scores for an image and its half turn are equal for any weights. It
# can still tell real nines from sixes because people do not write a 9 as an exact turned 6: a 9 usually has a
# straight stem and a 6 a curved one. It must rely on such habits, having given up the clearest cue. Invariance to
# rotation suits images with no "up", such as cells under a microscope, galaxies or aerial photographs.
#
# Rubric:
# - 1 point: reads from the figure what each network calls the turned sixes.
# - 1 point: training cannot remove a built-in invariance.
# - 1 point: real nines differ from turned sixes in shape.
# - 1 point: a suitable kind of image.
# ### END SOLUTION

# %% [markdown]
# ## 8. What does a large network look at?
#
# ResNet-18 is a deeper convolutional network, trained to name 1,000 kinds of object in the ImageNet photographs
# ("person" is not one of them). Following Zeiler and Fergus (2014), we slide a grey square over a photograph, and
# record how the probabilities of the network's two favourite answers change. This is a lesion study on the stimulus.
# The photograph is the US Navy's portrait of the computer scientist Grace Hopper.

# %%
resnet = networks.resnet18()
photograph = portrait()
class_names = networks.imagenet_classes()
square, square_stride = 56, 24

uncovered = resnet(networks.preprocess(photograph)).softmax(dim=1)[0].detach()
covered = occluded_probabilities(resnet, photograph, square, square_stride)
favourites = {class_names[c]: (float(uncovered[c]), covered[..., c]) for c in uncovered.topk(2).indices}
plots.occlusion(photograph, favourites, square, square_stride)

# %% [markdown] written="occlusion" points=3
# Which part of the photograph does the network's first answer depend on? Covering some places *raises* a
# probability: how can that happen? Give one reason for caution in reading such a map as "what the network uses".
# ### BEGIN SOLUTION
# The first answer, "bow tie", collapses when the square covers the collar and the knot of the tie, and depends much
# less on the rest. The probabilities sum to 1, so hiding the evidence for one class hands probability to its rivals.
# As for caution: a grey square is itself an unnatural stimulus, and evidence that is repeated in several places
# survives any single square, so a place with no effect may still be used.
#
# Rubric:
# - 1 point: locates the region from the map.
# - 1 point: explains a rise by competition between classes.
# - 1 point: one valid caution (unnatural occluder, redundant evidence, size of the square, a single image).
# ### END SOLUTION

# %% [markdown]
# ## 9. Open task: read a new alphabet
#
# People can read a letter of a foreign alphabet after seeing it once or twice. With so little experience, nearly
# everything has to be built in, and here **you decide what**. No formula is given, and many designs work.
#
# Allow about 40 minutes. To save some time, just run the sliders of section 2 and the picture "What each network
# calls our 4" in section 7, and move on: nothing is graded on those experiments.
#
# The alphabets are **simulated**. A *task* is a dict of NumPy arrays: three tidy `"examples"` of each of twelve
# letters, (36, 16, 16), their `"labels"`, (36,), and the `"images"` to be read, (n, 16, 16), which were written with
# less care. The baseline gives each image the label of the example with the closest pixels.

# %%
from sklearn.neighbors import KNeighborsClassifier

from cpsy_core.helpers.alphabets import simulated_alphabet
from cpsy_core.plots import panels


def closest_pixels(task: dict[str, np.ndarray]) -> np.ndarray:
    neighbours = KNeighborsClassifier(1).fit(task["examples"].reshape(-1, 256), task["labels"])
    return neighbours.predict(task["images"].reshape(-1, 256))


practice, practice_answers = simulated_alphabet(seed=0)
written_out = [practice["images"][practice_answers == letter][row] for row in range(3) for letter in range(12)]
_ = image_grid(practice["examples"][:12], range(12), columns=12, title="A simulated alphabet")
_ = image_grid(written_out, columns=12, title="Three images of each letter, in the same order")
print(f"The baseline reads {np.mean(closest_pixels(practice) == practice_answers):.0%}. Chance is 8%.")

# %% [markdown]
# Study the pictures first. Which changes occur between an example and its images, and so must not alter your answer?
# Set `harmless_changes` to a list of some of `"shift"`, `"quarter turn"`, `"mirror image"` and `"change of size"`.

# %%
harmless_changes = ["shift", "quarter turn"]  # SOLUTION

# %% [markdown]
# Write `read_letters`, which returns a label for each of the task's images. It is graded on an alphabet that you have
# not seen, written with the same kinds of change, so it must learn the letters from the task that it is given. An
# accuracy of 42% earns half the points, and 80% all.
#
# Use any method, with NumPy, SciPy, scikit-learn, torch or your own functions above. Keep one call under ten seconds,
# and allow for any number of examples and labels. The check below only counts your answers: measure the accuracy
# yourself, with `simulated_alphabet` and other seeds.


# %%
def read_letters(task: dict[str, np.ndarray]) -> np.ndarray:
    """(n,) labels for the (n, 16, 16) task["images"], learned from task["examples"] and task["labels"]."""
    ### BEGIN SOLUTION
    templates = torch.from_numpy(task["examples"])[:, None]
    templates = templates / templates.square().sum(dim=(2, 3), keepdim=True).sqrt()
    pages = torch.from_numpy(task["images"])[:, None]
    poses = [templates.rot90(k, (2, 3)) for k in range(4)]
    matches = torch.stack([F.conv2d(pages, pose, padding=4).amax(dim=(2, 3)) for pose in poses])
    return task["labels"][matches.amax(dim=0).argmax(dim=1).numpy()]
    ### END SOLUTION


# %% [markdown]
# An assumption that helps in one world can hurt in another. `digit_task` makes a task from real handwritten digits,
# with three examples of each. Pass it 300 held-out digits, as they are or changed as you like.


# %%
def digit_task(images: torch.Tensor) -> dict[str, np.ndarray]:
    rows = torch.cat([torch.where(train_labels == digit)[0][:3] for digit in range(10)])
    parts = {"examples": train_images[rows, 0], "labels": train_labels[rows], "images": images[:, 0]}
    return {part: values.numpy().copy() for part, values in parts.items()}


some_digits, their_labels = test_images[:300], test_labels[:300].numpy()

# %% [markdown]
# Draw one figure that compares `read_letters` with the baseline, on simulated alphabets and on real digits. Choose
# the conditions so that it shows both what your design gains and where it gains nothing, or loses.

# %% written="letters_figure" points=2
### BEGIN SOLUTION
letter_tests = {
    "Simulated\nalphabets": [simulated_alphabet(seed) for seed in (1, 2, 3)],
    "Digits,\nupright": [(digit_task(some_digits), their_labels)],
    "Digits,\nmoved 3": [(digit_task(shift(some_digits, 0, 3)), their_labels)],
    "Digits,\nturned 90°": [(digit_task(rotate(some_digits, 90)), their_labels)],
    "Digits,\nturned 45°": [(digit_task(rotate(some_digits, 45)), their_labels)],
}
letter_scores = {}
_, letter_axes = panels(width=7)
for offset, method in [(-0.2, closest_pixels), (0.2, read_letters)]:
    heights = [np.mean([method(task) == truth for task, truth in tests]) for tests in letter_tests.values()]
    letter_scores[method.__name__] = heights
    letter_axes.bar_label(letter_axes.bar(np.arange(5) + offset, heights, 0.4, label=method.__name__), fmt="%.2f")
letter_axes.set_xticks(range(5), letter_tests)
letter_axes.set(ylabel="Fraction read correctly", ylim=(0, 1.1), title="Learning from three examples of each class")
_ = letter_axes.legend()
# Rubric:
# - 1 point: both methods on the same images, simulated and real, with labels that say which is which.
# - 1 point: one condition in which the design gains, and one in which it gains nothing or loses.
### END SOLUTION

# %% [markdown] written="letters_design" points=2
# Defend your design. What does it assume about letters, which part of it builds that in, and what did you take care
# *not* to build in? Then explain the condition in your figure in which it does worst against the baseline.
# ### BEGIN SOLUTION
# Many designs are sound. Ours assumes that a letter keeps its name when it is moved or given a quarter turn. Each
# example serves as a filter at four orientations, and a maximum over places and orientations discards the pose. We left
# out mirror images, because the letters come in mirrored pairs, and ignoring that would halve the accuracy. It reads
# all the simulated letters, and about 53% of the digits whether they are upright, moved or given a quarter turn. On
# upright digits it gains nothing (the baseline has 55%). There the pose needs no mending, and a wrong example gets
# many more chances to match. What does vary is the handwriting, and nothing in our design tolerates that.
#
# Rubric:
# - 1 point: ties each tolerated change to a part of their own method, and says why mirror images must stay distinct.
# - 1 point: explains their weakest condition by an assumption that is wrong, missing or not needed there, with numbers.
# ### END SOLUTION
