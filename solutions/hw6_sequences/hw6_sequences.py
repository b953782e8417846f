# %% [markdown]
# # Sequences: how can a network remember?
#
# You hold a phone number in mind while you look for a pen. Nothing in the room carries the number, so the
# activity of your neurons must. **What lets a network of simple units keep the past, and what lets it learn
# which part of the past to keep?**
#
# An architecture is an assumption about the data. A recurrent network assumes that the data come in an order,
# and that one rule takes the past into the present at every step. You will build two such networks from their
# equations, and try them on real weather and on a task that needs working memory.
#
# By the end you can:
#
# - make a fair test of a forecast, with baselines that are hard to beat;
# - write an Elman network and an LSTM in torch, and run them on sequences of any length;
# - measure gradients as they vanish or explode, and say which remedy treats which.
#
# **Time:** about 3 hours. The whole notebook runs in about a minute, and needs no GPU.

# %%
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from sklearn.metrics import root_mean_squared_error
from torch import nn

from cpsy_core import data
from cpsy_core.helpers import networks, sequences
from cpsy_core.helpers.fitting import fit
from cpsy_core.plots import Slider, explore
from cpsy_core.plots import sequences as plots

device = networks.device()
weather = data.temperatures()
weather

# %% [markdown]
# ## 1. Examples from one long record
#
# The task is to forecast a day's mean temperature from the days before it. One example is a **window** of
# `length` consecutive days and its **target**, the day that follows:
#
# $$(x_{t-\text{length}}, \dots, x_{t-1}) \;\longrightarrow\; x_t .$$
#
# Neighbouring windows share all their days but one, so a random split would put nearly every test target inside
# some training window. Split by time instead.
#
# Write `split_windows`.
#
# - Every day $t$ that has `length` days before it is the target of exactly one example. Days count from 0.
# - An example is for training if its target has $t <$ `split`, and for testing otherwise. A test window may reach
#   back into the training days, since a forecaster does know the past.
# - Keep the examples in order of time, and the oldest day first in each window. Do not rescale the values.
# - Leave `series` unchanged. You may assume `1 <= length < split < len(series)`.


# %%
def split_windows(
    series: np.ndarray, length: int, split: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Cut `series`, of shape (days,), into windows and targets, and split them by time.

    Returns X_train (n_train, length), y_train (n_train,), X_test (n_test, length) and y_test (n_test,).
    """
    ### BEGIN SOLUTION
    days = np.arange(length, len(series))
    windows = np.array([series[day - length : day] for day in days])
    targets = series[days]
    early = days < split
    return windows[early], targets[early], windows[~early], targets[~early]
    ### END SOLUTION


# %% [markdown]
# We test on the last quarter of the record. Networks learn best from values near 0, so we standardise the
# temperatures, with the mean and the standard deviation of the **training days only**.

# %%
LENGTH = 30
first_test_day = round(0.75 * len(weather.celsius))
centre, spread = weather.celsius[:first_test_day].mean(), weather.celsius[:first_test_day].std()
standardised = (weather.celsius - centre) / spread


def in_celsius(values: np.ndarray) -> np.ndarray:
    return centre + spread * np.asarray(values)


# %%
train_windows, train_targets, test_windows, test_targets = split_windows(standardised, LENGTH, first_test_day)
print(f"{len(train_targets)} training examples and {len(test_targets)} test examples")
plots.split_series(weather, first_test_day, in_celsius(test_windows[0]), in_celsius(test_targets[0]))

# %% [markdown]
# ## 2. Two forecasts to beat
#
# An error means little until you know what a simple rule achieves.
#
# - **Persistence** says that tomorrow will be like today: $\hat x_t = x_{t-1}$.
# - The **linear** forecast gives each day of the window a weight of its own, and adds an intercept:
#   $\hat x_t = b + \sum_k w_k \, x_{t-k}$.
#
# Write `baseline_forecasts`. Fit $w$ and $b$ by ordinary least squares on the training examples, with no penalty.
# There are always enough examples for one best fit. You may use `np.linalg.lstsq` or scikit-learn. Leave the
# arguments unchanged.


# %%
def baseline_forecasts(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The persistence forecast and the linear forecast for each test window, both of shape (n_test,).

    X_train is (n_train, length), y_train is (n_train,) and X_test is (n_test, length), oldest day first.
    """
    ### BEGIN SOLUTION
    persistence = X_test[:, -1]
    design = np.insert(X_train, 0, 1, axis=1)
    solution = np.linalg.lstsq(design, y_train)[0]
    return persistence, solution[0] + X_test @ solution[1:]
    ### END SOLUTION


# %%
def error_in_celsius(forecast: np.ndarray) -> float:
    return root_mean_squared_error(in_celsius(test_targets), in_celsius(forecast))


def compare(forecasts: dict[str, np.ndarray]) -> dict[str, float]:
    """Plot standardised forecasts of the test days, and return their errors."""
    errors = {name: error_in_celsius(forecast) for name, forecast in forecasts.items()}
    shown = {name: in_celsius(forecast) for name, forecast in forecasts.items()}
    plots.forecasts(in_celsius(test_targets), shown, errors, error_in_celsius(np.zeros(len(test_targets))))
    return errors


# %%
by_persistence, by_regression = baseline_forecasts(train_windows, train_targets, test_windows)
baselines = {"persistence": by_persistence, "linear": by_regression}
_ = compare(baselines)

# %% [markdown] written="reading_baselines" points=3
# A colleague's model forecasts these test days with an RMSE of 2.5 °C. They call it a success, because that is
# far below the error of always saying the mean. Use your figure to reply. Then explain what would be wrong
# with testing on a random quarter of the windows.
# ### BEGIN SOLUTION
# On Seattle's data, always saying the mean is off by 6.0 °C, mostly because it ignores the seasons. Persistence has
# no weights and is off by 1.94 °C, so a model at 2.5 °C is worse than repeating today's value. With a random split,
# a test day would also be an input of the training windows that follow it, and would sit between nearly identical
# training examples. A flexible model could use them, so its score would not measure a forecast of unseen days.
#
# Rubric:
# - 1 point: compares 2.5 °C with their own persistence error.
# - 1 point: concludes that the mean is too weak a baseline, and that the model is no success.
# - 1 point: overlapping windows put the test days into the training set.
# ### END SOLUTION

# %% [markdown]
# ## 3. One step of a recurrent network
#
# The linear forecast has a weight for each of 30 days, and cannot read 31. Elman's network (1990) reads one day at
# a time and keeps a summary of the past in a **state** $h$:
#
# $$h_t = \tanh(W_x x_t + W_h h_{t-1} + b).$$
#
# Write `elman_step` for a whole batch. The formula is for column vectors, but in a batch each **row** is one
# example. The weights are laid out as in `nn.Linear`: `W_h[i, j]` is the weight from unit `j` to unit `i`.
#
# Use torch operations, so that gradients reach every argument. Do not change the arguments. Torch's own recurrent
# layers (`nn.RNNCell`, `nn.RNN`, `nn.LSTMCell`, `nn.LSTM` and the functions behind them) are not allowed here or
# in `lstm_step`.


# %%
def elman_step(
    x: torch.Tensor, h: torch.Tensor, W_x: torch.Tensor, W_h: torch.Tensor, b: torch.Tensor
) -> torch.Tensor:
    """The next state, (batch, hidden).

    x is (batch, features) and h is (batch, hidden).
    W_x is (hidden, features), W_h is (hidden, hidden) and b is (hidden,).
    """
    ### BEGIN SOLUTION
    return torch.tanh(x @ W_x.T + h @ W_h.T + b)
    ### END SOLUTION


# %% [markdown]
# ## 4. Any length, with the same weights
#
# A convolution uses the same weights at every place; a recurrent network uses them at every time. To **unroll**
# it is to apply one step over and over:
#
# $$s_1 = \text{step}(x_1, s_0), \quad \dots, \quad s_T = \text{step}(x_T, s_{T-1}).$$
#
# Write `unroll`, for any number of steps $T \ge 1$. Return the list $[s_1, \dots, s_T]$, without $s_0$. A state is
# whatever `step` takes and returns: one tensor now, a pair of tensors for the LSTM. So pass it on without looking
# inside. Gradients must be able to flow from every state back to the inputs and to $s_0$.


# %%
def unroll(step: Callable[[torch.Tensor, Any], Any], inputs: torch.Tensor, state: Any) -> list[Any]:
    """The state after each time step, first to last, starting from `state`.

    inputs is (batch, time, features). step(x, state) takes x, (batch, features), and returns the next state.
    """
    ### BEGIN SOLUTION
    states = []
    for x in inputs.unbind(dim=1):
        state = step(x, state)
        states.append(state)
    return states
    ### END SOLUTION


# %% [markdown]
# Here is a network made of your two functions. It reads a sequence, and turns its last state into one number. Its
# recurrent weights start at random, scaled so that $W_h$ stretches a typical vector by the factor `gain`.


# %%
class ElmanNetwork(nn.Module):
    def __init__(self, n_hidden: int = 16, gain: float = 0.5) -> None:
        super().__init__()
        self.W_x = nn.Parameter(0.3 * torch.randn(n_hidden, 1))
        self.W_h = nn.Parameter(gain / n_hidden**0.5 * torch.randn(n_hidden, n_hidden))
        self.b = nn.Parameter(torch.zeros(n_hidden))
        self.readout = nn.Linear(n_hidden, 1)

    def states(self, inputs: torch.Tensor) -> list[torch.Tensor]:
        blank = inputs.new_zeros(len(inputs), len(self.W_h))
        return unroll(lambda x, h: elman_step(x, h, self.W_x, self.W_h, self.b), inputs, blank)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.readout(self.states(inputs)[-1])[:, 0]


def seeded(kind: type[nn.Module], seed: int = 0, **settings: float) -> nn.Module:
    """A new network, with the same starting weights on every run."""
    torch.manual_seed(seed)
    return kind(**settings).to(device)


# %% [markdown]
# Give an untrained network one pulse of input, then silence. How long does the pulse echo? Try gains below 1, near
# 1 and far above 1.


# %%
@torch.no_grad()
def show_echo(gain: float) -> None:
    pulse = sequences.as_sequences(np.eye(1, 60), device)
    states = seeded(ElmanNetwork, n_hidden=128, gain=gain).states(pulse)
    plots.echo(torch.cat(list(states)).cpu().numpy(), gain)


explore(show_echo, gain=Slider(0.2, 3.0, 0.8))

# %% [markdown]
# ## 5. A memory with gates
#
# Elman's network rewrites its whole state at every step. The **long short-term memory** (LSTM; Hochreiter and
# Schmidhuber, 1997, with the forget gate of Gers, Schmidhuber and Cummins, 2000) adds a **cell** $c$, which changes
# only as far as its gates allow. One affine map gives four numbers for each unit:
#
# $$a = W_x x_t + W_h h_{t-1} + b.$$
#
# Cut $a$ into four consecutive blocks of `hidden` numbers. **Their order is torch's**, which differs from that of
# many books:
#
# | Block | Name | Value | Role |
# |---|---|---|---|
# | first | input gate | $i = \sigma(a_1)$ | how much to write |
# | second | forget gate | $f = \sigma(a_2)$ | how much of the cell to **keep** |
# | third | new content | $g = \tanh(a_3)$ | what to write |
# | fourth | output gate | $o = \sigma(a_4)$ | how much to show |
#
# Here $\sigma$ is the logistic sigmoid. With $\odot$ for the product element by element,
#
# $$c_t = f \odot c_{t-1} + i \odot g, \qquad h_t = o \odot \tanh(c_t).$$
#
# Write `lstm_step`. It agrees with `nn.LSTMCell` (whose two biases add up to our one), but may not call it or any
# other recurrent layer. Gradients must reach every argument, and the arguments must stay unchanged.


# %%
def lstm_step(
    x: torch.Tensor,
    state: tuple[torch.Tensor, torch.Tensor],
    W_x: torch.Tensor,
    W_h: torch.Tensor,
    b: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The next state (h, c).

    x is (batch, features). state is (h, c), each (batch, hidden).
    W_x is (4 * hidden, features), W_h is (4 * hidden, hidden) and b is (4 * hidden,).
    """
    ### BEGIN SOLUTION
    h, c = state
    drive = x @ W_x.T + h @ W_h.T + b
    i, f, g, o = drive.chunk(4, dim=1)
    cell = torch.sigmoid(f) * c + torch.sigmoid(i) * torch.tanh(g)
    return torch.sigmoid(o) * torch.tanh(cell), cell
    ### END SOLUTION


# %% [markdown]
# The same `unroll` runs the LSTM. Train both networks on the 30-day windows, and set them against the baselines.


# %%
class LSTMNetwork(nn.Module):
    def __init__(self, n_hidden: int = 16, forget_bias: float = 0.0) -> None:
        super().__init__()
        self.W_x = nn.Parameter(0.3 * torch.randn(4 * n_hidden, 1))
        self.W_h = nn.Parameter(0.5 / n_hidden**0.5 * torch.randn(4 * n_hidden, n_hidden))
        self.b = nn.Parameter(torch.tensor([0.0, forget_bias, 0.0, 0.0]).repeat_interleave(n_hidden))
        self.readout = nn.Linear(n_hidden, 1)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        blank = inputs.new_zeros(len(inputs), self.readout.in_features)
        states = unroll(lambda x, s: lstm_step(x, s, self.W_x, self.W_h, self.b), inputs, (blank, blank))
        last_h, _ = states[-1]
        return self.readout(last_h)[:, 0]


def train(network: nn.Module, windows: np.ndarray, targets: np.ndarray, **settings: Any) -> nn.Module:
    def squared_error(inputs: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        return nn.functional.mse_loss(network(inputs), wanted)

    fit(network, squared_error, [sequences.as_sequences(windows, device), np.array(targets)], **settings)
    return network


@torch.no_grad()
def predict(network: nn.Module, windows: np.ndarray) -> np.ndarray:
    return network(sequences.as_sequences(windows, device)).cpu().numpy()


# %%
forecasters = {
    name: train(seeded(kind), train_windows, train_targets, epochs=25, lr=3e-3, description=name)
    for name, kind in [("Elman", ElmanNetwork), ("LSTM", LSTMNetwork)]
}
test_errors = compare(baselines | {name: predict(net, test_windows) for name, net in forecasters.items()})

# %% [markdown] written="reading_forecasts" points=3
# By what percentage do your two networks improve on persistence? Is there good evidence that they beat the linear
# forecast? Look at the days on which the temperature jumps, and say what limits all four methods.
# ### BEGIN SOLUTION
# On Seattle's data the networks reach 1.87 and 1.86 °C against 1.94 °C, about 4% better. (The lecture has 1.38 and
# 1.35 against 1.46 °C, for another city and a longer record.) The linear forecast has 1.88 °C. A gap of 0.02 °C from
# one seed and one test year is no evidence: we would need several seeds and a paired interval. Every forecast
# follows a jump one day late. The jumps come from weather that arrives from elsewhere, and past temperatures at
# one place say little about it. The limit is in the inputs, not in the architecture.
#
# Rubric:
# - 1 point: a percentage that agrees with their bars.
# - 1 point: the gap to the linear forecast is too small to trust without a measure of uncertainty.
# - 1 point: forecasts lag the jumps, because the inputs do not hold the information.
# ### END SOLUTION

# %% [markdown]
# The networks have only ever seen 30 days at a time. With no new weights and no more training, let them read from
# 1 to 90 days before each of the same test targets.

# %%
lengths = [1, 2, 3, 5, 10, 20, 30, 60, 90]
errors_by_length = {
    name: [error_in_celsius(predict(net, split_windows(standardised, n, first_test_day)[2])) for n in lengths]
    for name, net in forecasters.items()
}
plots.error_by_length(lengths, errors_by_length, test_errors["persistence"], LENGTH)

# %% [markdown] written="reading_lengths" points=3
# Why can these networks read 90 days when the linear forecast cannot? After about how many days does each curve level
# out? A network may need those days for what they say about the weather, or only to warm up: its state starts at
# zero, and in training it always had 30 steps to settle. Which reading do you favour for the LSTM, and why?
# ### BEGIN SOLUTION
# The same weights serve every step, so a longer sequence only means more steps. The linear forecast needs a new
# weight for each new day. The Elman curve is flat from about 10 days and the LSTM's from about 20, so days before
# those add nothing. The curves alone cannot separate use from warm-up, but warm-up is likelier: with up to 5 days
# the LSTM is worse than persistence, which needs only one. (Fed the last day 30 times over, which warms it up with
# no older weather, our LSTM's error falls from 4.2 to 1.93 °C.)
#
# Rubric:
# - 1 point: the weights are shared across time.
# - 1 point: reads off where their curves level out, well short of 90 days.
# - 1 point: either reading, use of old days or warm-up, with a reason from their curves.
# ### END SOLUTION

# %% [markdown]
# ## 6. How far back does the gradient reach?
#
# A network can learn to use an input only if its output is sensitive to that input. In Elman's network the chain
# rule crosses one matrix for each step back:
#
# $$\frac{\partial h_T}{\partial h_{T-k}} = J_T \, J_{T-1} \cdots J_{T-k+1},
# \qquad J_t = \operatorname{diag}(1 - h_t^2)\, W_h .$$
#
# If these matrices shrink vectors the product **vanishes**, and if they stretch them it **explodes** (Bengio, Simard
# and Frasconi, 1994). Measure it. For $N$ sequences with outputs $y^{(n)}$, the size of the gradient $k$ steps back is
#
# $$G_k = \frac{1}{N} \sum_{n=1}^{N} \left\lVert \frac{\partial y^{(n)}}{\partial x^{(n)}_{T-k}} \right\rVert ,$$
#
# where $\lVert \cdot \rVert$ is the Euclidean length over the features. So $G_0$ belongs to the **last** input.
#
# Write `gradient_by_lag` with autograd. Each output depends on its own sequence only, so one backward pass can serve
# the whole batch. `inputs` may arrive without `requires_grad`. Leave its values unchanged, and make sure that a
# second call with the same tensor gives the same result.


# %%
def gradient_by_lag(network: Callable[[torch.Tensor], torch.Tensor], inputs: torch.Tensor) -> torch.Tensor:
    """G_0, G_1, ... as a tensor of shape (time,).

    inputs is (batch, time, features), and network(inputs) is (batch,).
    """
    ### BEGIN SOLUTION
    watched = inputs.detach().requires_grad_()
    (slopes,) = torch.autograd.grad(network(watched).sum(), watched)
    return slopes.norm(dim=2).mean(dim=0).flip(0)
    ### END SOLUTION


# %%
def reach(network: nn.Module, windows: np.ndarray) -> np.ndarray:
    sizes = gradient_by_lag(network, sequences.as_sequences(windows, device))
    return torch.as_tensor(sizes).detach().cpu().numpy()


untrained_reach = {
    f"gain {gain}": reach(seeded(ElmanNetwork, n_hidden=128, gain=gain), test_windows)
    for gain in (0.5, 1.2, 4)
}
trained_reach = {name: reach(net, test_windows) for name, net in forecasters.items()}
plots.gradients({"Untrained Elman networks": untrained_reach, "Your trained forecasters": trained_reach})

# %% [markdown] written="reading_gradients" points=4
# For gains 0.5 and 4, estimate the factor by which the gradient changes with each step back. Why is the second
# factor so far below 4? The gradients of your trained forecasters fade too: does that show that they failed to learn?
# ### BEGIN SOLUTION
# At gain 0.5 the gradient falls by about 10 powers of ten in 29 steps, a factor of about 0.45 per step. At gain 4 it
# rises by nearly 6 powers of ten, about 1.6 per step. That is far below 4 because large weights drive the units
# towards ±1, where the slope $1 - h^2$ is near 0. The trained networks did not fail: they match or beat a linear
# forecast that has direct access to all 30 days, so the old days have little to add. A small gradient is a problem
# only when the task depends on the distant past.
#
# Rubric:
# - 1 point: a factor near 0.5 at gain 0.5, from the slope on the log axis.
# - 1 point: a factor near 1.5 at gain 4.
# - 1 point: tanh saturates, and its slope multiplies the weights.
# - 1 point: fading suits this task, since recent days carry nearly all the information.
# ### END SOLUTION

# %% [markdown]
# ## 7. Clipping
#
# One exploding gradient can throw the weights far from anything learned so far. **Clipping** (Pascanu, Mikolov and
# Bengio, 2013) keeps the gradient's direction and limits its length. Think of the gradients of **all** the parameters
# as one long vector $g$, with Euclidean length $\lVert g \rVert$:
#
# $$g \leftarrow \frac{m}{\lVert g \rVert} \, g \quad \text{if } \lVert g \rVert > m,$$
#
# where $m$ is `max_norm`. A shorter gradient stays as it is.
#
# Write `clip_gradients`.
#
# - Update each parameter's `.grad`, and leave the parameter's own values alone.
# - Skip parameters whose `.grad` is `None`. At least one has a gradient, which may be all zeros. `max_norm` is
#   positive.
# - `parameters` may be a list, or a generator such as `network.parameters()`, which can be read only once.
# - Return the length from **before** clipping.
# - Do not call `clip_grad_norm_`, `clip_grads_with_norm_` or `get_total_norm` from `torch.nn.utils`.


# %%
def clip_gradients(parameters: Iterable[torch.Tensor], max_norm: float) -> float:
    """Shorten the joint gradient of `parameters`, of any shapes, to at most `max_norm`. Return its old length."""
    ### BEGIN SOLUTION
    grads = [p.grad for p in parameters if p.grad is not None]
    norm = float(torch.cat([grad.flatten() for grad in grads]).norm())
    if norm > max_norm:
        for grad in grads:
            grad.mul_(max_norm / norm)
    return norm
    ### END SOLUTION


# %% [markdown]
# Start an Elman network with gain 2, where gradients grow on their way back, and train it by plain gradient descent.
# At each learning rate it runs twice, from the same weights and on the same minibatches: once with a limit of 1, and
# once with an infinite limit, which never applies.

# %%
MAX_NORM = 1.0
RATES = [0.01, 0.03, 0.1]


def descend_with_limit(max_norm: float, lr: float, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    return sequences.descend(
        seeded(ElmanNetwork, seed, n_hidden=32, gain=2),
        sequences.as_sequences(train_windows, device),
        train_targets,
        before_update=lambda parameters: clip_gradients(parameters, max_norm),
        lr=lr,
        steps=250,
    )


descents = {
    lr: {"not clipped": descend_with_limit(np.inf, lr), "clipped": descend_with_limit(MAX_NORM, lr)}
    for lr in RATES
}
plots.clipping(descents, MAX_NORM)

# %% [markdown] written="reading_clipping" points=3
# At which learning rates does clipping help, and at which does it cost something? Could it also cure a vanishing
# gradient?
# ### BEGIN SOLUTION
# At 0.1 the unclipped run blows up: a large gradient makes a large step, which makes a larger gradient. The clipped
# run, whose steps are at most 0.1 long, learns. At 0.01 and 0.03 both runs are stable, and the clipped one learns
# more slowly, because it shortens steps that were safe. Clipping cannot cure a vanishing gradient. It never
# lengthens one, and it scales the shares of recent and distant days by the same factor.
#
# Rubric:
# - 1 point: it prevents divergence at the high rate.
# - 1 point: it slows learning at the low ones.
# - 1 point: no, since it only shrinks the gradient, and all of it alike.
# ### END SOLUTION

# %% [markdown]
# ## 8. Working memory: a forget gate near 1
#
# Tomorrow's temperature hardly needs a memory, so here is a task that does. In a delayed-response experiment a monkey
# sees a cue, waits, and then reports it. In our simulated version the first input is $-1$ or $+1$, a delay filled with
# noise follows, and the network must give the cue's sign at the end.
#
# Along the LSTM's cell, one step back multiplies the gradient by the forget gate $f$ and by no weight matrix. A forget
# bias of 0 starts the gate near $\sigma(0) = 0.5$, and a bias of 4 starts it near $\sigma(4) = 0.98$. The two LSTMs
# below differ in nothing else.

# %%
DELAY = 40
trials, cues = sequences.recall_trials(1024, DELAY, seed=0)
new_trials, new_cues = sequences.recall_trials(500, DELAY, seed=1)


def learn_to_recall(network: nn.Module) -> list[float]:
    """Train, and return the accuracy on new trials after each epoch."""
    scores = []

    def score() -> None:
        scores.append(float(np.mean(np.sign(predict(network, new_trials)) == new_cues)))

    train(network, trials, cues, epochs=15, lr=5e-3, after_epoch=score)
    return scores


# %%
learners = {
    "Elman, gain 0.5": seeded(ElmanNetwork),
    "LSTM, forget bias 0": seeded(LSTMNetwork),
    "LSTM, forget bias 4": seeded(LSTMNetwork, forget_bias=4.0),
}
recall_reach = {name: reach(net, new_trials) for name, net in learners.items()}
recall_scores = {name: learn_to_recall(net) for name, net in learners.items()}
plots.recall(recall_reach, recall_scores)

# %% [markdown] written="reading_recall" points=4
# Which network learns the task first, and how could you have told from the left panel before any training? For each
# LSTM, read off the ratio $G_{40} / G_0$ and compare it with $f^{40}$. Expect only a rough match: the gradient also
# travels through $h$, so a curve can even rise. What do the two LSTMs say about the claim that "LSTMs solve the
# vanishing gradient"?
# ### BEGIN SOLUTION
# The LSTM with forget bias 4 is above 95% after one epoch, and it alone starts with a gradient that reaches the cue.
# Its ratio is about 1.6, against $0.98^{40} \approx 0.5$. With bias 0 the ratio is about $3 \times 10^{-10}$,
# against $0.5^{40} \approx 10^{-12}$. So the gates explain most of the gap between the two, and paths through $h$
# add the rest. The LSTM with bias 0 is still at chance when training ends: gates alone are not enough, and it is
# the forget gate near 1 that keeps the gradient.
#
# Rubric:
# - 1 point: names the LSTM with bias 4, and ties that to its gradient at 40 steps back.
# - 1 point: both ratios, each within a factor of about 10 of their curves.
# - 1 point: works out both powers, and finds that they explain the contrast but not the exact values.
# - 1 point: the architecture alone is not enough; the gate has to be open.
# ### END SOLUTION

# %% [markdown]
# Your Elman network may reach 100% too, late and suddenly. The left panel shows only its starting weights, and
# training changes $W_h$. In our run its $G_{40} / G_0$ stayed near $10^{-9}$ for six epochs, then climbed to about 1
# by the tenth, when its accuracy jumped. A gradient that vanishes at the start delays learning, but need not forbid it.

# %% [markdown]
# ## 9. Open task: a forecast that is too good
#
# A colleague has beaten all your networks with a linear model. "And it is a fair test," they say, "because I split by
# time." Find out what went wrong, and design an analysis that you would put your name to.
#
# Allow about 40 minutes. To save some time, skip the experiment with the echo's slider in section 4: nothing is graded
# on it.

# %%
from sklearn.linear_model import Ridge

from cpsy_core.plots import panels


def colleague_forecast(series: np.ndarray, split: int) -> np.ndarray:
    """A forecast for each day from `split` on, in the units of `series`."""
    # scale: bring the values near 0
    offset, unit = series[:split].mean(), series[:split].std()
    scaled = (series - offset) / unit
    # smooth: average away the thermometer's noise
    smooth = np.convolve(scaled, np.ones(3) / 3, mode="same")
    # window: two weeks of inputs for each target
    inputs, targets = np.lib.stride_tricks.sliding_window_view(smooth[:-1], 14), scaled[14:]
    n_train = split - 14
    # fit: one model for each penalty
    models = [Ridge(penalty).fit(inputs[:n_train], targets[:n_train]) for penalty in (0.001, 0.1, 10, 1000)]
    # select: keep the best
    best = max(models, key=lambda model: model.score(inputs[n_train:], targets[n_train:]))
    return offset + unit * best.predict(inputs[n_train:])


# %%
test_days = weather.celsius[first_test_day:]
too_good = colleague_forecast(weather.celsius, first_test_day)
print(f"The colleague's RMSE: {root_mean_squared_error(test_days, too_good):.2f} °C")

# %% [markdown]
# Start with a control. The days of the **simulated** record `pure_noise` are independent, with a standard deviation
# of 1, so no honest forecast can expect an RMSE below 1. Set `error_on_noise` to the colleague's RMSE on it, with
# the first 750 days for training.

# %%
pure_noise = np.random.default_rng(0).normal(size=1000)
error_on_noise = root_mean_squared_error(pure_noise[750:], colleague_forecast(pure_noise, 750))  # SOLUTION
error_on_noise

# %% [markdown]
# A step *leaks* if it lets a forecast depend, however slightly, on something that was not known the evening before.
# Set `leaky_steps` to a list of those that do, from `"scale"`, `"smooth"`, `"window"`, `"fit"` and `"select"`.

# %%
leaky_steps = ["smooth", "select"]  # SOLUTION

# %% [markdown]
# Write `honest_forecast`. Mend the colleague's analysis or start afresh, with any method. It is checked on
# **simulated** records of three or four years, which have seasons and a noisy thermometer, and must meet two demands:
#
# - Nothing leaks. The check rewrites parts of the record, and watches your forecasts.
# - Its RMSE is at least 5% below that of persistence. That is much easier there than on the real record.
#
# Keep one call under two seconds, and leave `series` unchanged. If you draw random numbers, fix their seed.


# %%
def honest_forecast(series: np.ndarray, split: int) -> np.ndarray:
    """A forecast for each day from `split` on, (days - split,), in the units of `series`, (days,)."""
    ### BEGIN SOLUTION
    def summaries(day: int) -> list[float]:
        return [series[day - span : day].mean() for span in (1, 2, 7, 28)]

    learner = Ridge(1.0).fit([summaries(day) for day in range(28, split)], series[28:split])
    return learner.predict([summaries(day) for day in range(split, len(series))])
    ### END SOLUTION


# %% [markdown]
# Draw one figure, from the real record, that would convince your colleague. It should show how the two analyses compare
# with persistence, and give direct evidence of a leak: a low error alone proves nothing.

# %% written="leak_figure" points=2
### BEGIN SOLUTION
analyses = {"colleague": colleague_forecast, "honest": honest_forecast}
warm_day = weather.celsius + 10 * (np.arange(len(weather.celsius)) == first_test_day + 20)
leak_errors = {}
_, (error_axes, pulse_axes) = panels(2)
for (label, analysis), marker in zip(analyses.items(), ["o-", "s--"]):
    as_it_was = analysis(weather.celsius, first_test_day)
    leak_errors[label] = root_mean_squared_error(test_days, as_it_was)
    response = analysis(warm_day, first_test_day) - as_it_was
    pulse_axes.plot(range(-4, 7), response[16:27], marker, label=label)
leak_errors["persistence"] = root_mean_squared_error(test_days, weather.celsius[first_test_day - 1 : -1])
bars = error_axes.bar(list(leak_errors), list(leak_errors.values()), color=["#0072B2", "#E69F00", "grey"])
error_axes.bar_label(bars, fmt="%.2f")
error_axes.set(ylabel="Test RMSE (°C)", title="The real record", ymargin=0.1)
pulse_axes.set(xlabel="Days after the changed day", ylabel="Change in forecast (°C)", title="One day made 10 °C warmer")
_ = pulse_axes.legend()
# Rubric:
# - 1 point: both analyses and persistence on the same test days, with labels and units.
# - 1 point: direct evidence, such as a changed day, a shuffled record, or the error with each step mended in turn.
### END SOLUTION

# %% [markdown] written="leak_report" points=2
# Write to your colleague. How does the future get into their forecasts in spite of the split by time, and which step
# does most of the harm? Then say what your own result lets you claim about tomorrow's temperature.
# ### BEGIN SOLUTION
# Your mean is centred, so the last input of each window already holds a third of the target, and the regression can
# undo the averaging to recover most of it. The split only decides which *examples* are for testing, and this leak is
# inside each example. You also select the penalty by its test score. That is wrong too, but it only picks among four
# models, while the smoothing hands over the answer. Warm one day by 10 °C, and your forecast *for that day* rises by
# about 9 °C. On Seattle's data you report 0.41 °C. Our forecast from trailing means has 1.85 °C against 1.94 °C for
# persistence: about 5% better, in one test year, and much the same as the linear forecast and the networks.
#
# Rubric:
# - 1 point: the centred mean puts the target into its own window, which no split prevents, and is the main harm.
# - 1 point: a claim that fits their own error beside persistence's, and does not make much of a small gap.
# ### END SOLUTION

# %% [markdown]
# ## What you built
#
# One step, used again at every time, reads a sequence of any length. The price is a long product in the gradient.
# Clipping tames a product that grows, and a gate near 1 keeps one from fading. Whether the memory is worth having is a
# question about the data, and a baseline answers it.
