# %% [markdown]
# # Training: how does a network find its weights?
#
# A monkey glances at a picture, and a tenth of a second later the neurons of its inferior temporal (IT)
# cortex respond. **Could a neuron downstream learn, from examples alone, to tell from those responses what
# kind of object is in view?** And would it need a hidden layer to do so?
#
# To find out you need a way to learn weights, and you will build all of it. You start on a neuron with two
# weights, where every step can be drawn, and finish on recordings from IT.
#
# **By the end you can**
# - explain what minibatches, a shrinking learning rate, momentum and Adam each repair in gradient descent;
# - write the loss and the gradients of a network with one hidden layer, in NumPy;
# - train a network in PyTorch, choose its learning rate, and stop it in time.
#
# **Time:** about 4 to 5 hours. Part 1 (optimisers) takes 2 hours, Part 2 (networks) 1.5 hours
# and Part 3 (PyTorch) 1 hour.
#
# **In every exercise,** leave the arrays that you are given unchanged and return new ones. On an array,
# `x -= step` overwrites the caller's values, and `x = x - step` does not.

# %% [markdown]
# **The open task** at the end takes about 30 minutes. Do it last, and leave it out first if it is extra credit and
# time is short: every other experiment here feeds a question.

# %%
import copy
from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from cpsy_core import data
from cpsy_core.helpers import networks, training
from cpsy_core.plots import Slider, explore, progress
from cpsy_core.plots import training as plots

# %% [markdown]
# ## Part 1. Optimisers
#
# Our first learner is a linear neuron, $\hat y = w_1 x_1 + w_2 x_2$. Its 24 examples are simulated from the
# weights $(1, -0.3)$ plus noise, and its loss $L$ is the mean squared error. Gradient descent moves the
# parameters $\theta$, here the two weights, a little way downhill at each step:
#
# $$\theta \leftarrow \theta - \eta\, \nabla L(\theta)$$
#
# The **learning rate** $\eta$ sets how far. The examples are not the same 24 as in the lecture, so expect its
# patterns, but other numbers.

# %%
neuron = training.two_weight_neuron()
print("The loss is lowest at", neuron.optimum.round(2))

# %% [markdown]
# ### Minibatches
#
# A gradient from all the examples is exact, but costs a whole pass through the data. A gradient from a few
# examples, a **minibatch**, is noisy and cheap. One **epoch** shuffles the examples, cuts them into batches,
# and takes one step for each batch.
#
# Write `minibatches`, which returns one epoch as a list of arrays of row indices.
# - Every index from `0` to `n - 1` appears exactly once, in random order.
# - Every batch holds `batch_size` indices, except that the last holds whatever is left: 10 examples in
#   batches of 4 give the sizes 4, 4 and 2. No batch is empty. If `batch_size` exceeds `n`, there is one
#   batch.
# - All randomness comes from `rng`. So a second call with the same generator gives a new shuffle, and a new
#   generator with the same seed repeats the first.


# %%
def minibatches(n: int, batch_size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One epoch of shuffled batches.

    n: the number of examples, 1 or more.
    batch_size: the number of examples in a full batch, 1 or more.
    Returns a list of integer arrays, each of shape (batch_size,) but for a shorter last one.
    """
    ### BEGIN SOLUTION
    order = rng.permutation(n)
    return [order[start : start + batch_size] for start in range(0, n, batch_size)]
    ### END SOLUTION


# %% [markdown]
# Three runs share a start, a learning rate and a budget of 10 epochs. They differ only in the batch size.


# %%
def descend(problem, batch_size, n_epochs, rate_at, seed=0):
    """The weights at the start and after every step. `rate_at(t)` is the learning rate of step t."""
    rng = np.random.default_rng(seed)
    path = [np.array([-1.0, 1.2])]
    for _ in range(n_epochs):
        for rows in minibatches(len(problem.targets), batch_size, rng):
            path.append(path[-1] - rate_at(len(path) - 1) * problem.gradient(path[-1], rows))
    return np.array(path)


BATCH_SIZES = {"online (1)": 1, "minibatch (5)": 5, "full batch (24)": 24}
batch_paths = {name: descend(neuron, size, 10, lambda t: 0.3) for name, size in BATCH_SIZES.items()}
plots.batch_sizes(neuron, batch_paths, n_epochs=10)

# %% [markdown] written="batch_size" points=2
# All three runs computed the gradients of 240 examples. Which one is furthest from the lowest loss after
# 10 epochs, and why? Which one would you expect to end lowest after 1,000 epochs at this rate, and what in
# your figure tells you so?
# ### BEGIN SOLUTION
# The full batch is furthest: it spent its 240 gradients on 10 steps, where minibatches took 50 and online
# descent 240. Given 1,000 epochs it would end lowest, because its gradient is exact and vanishes at the
# optimum. Its curve falls smoothly, while the online curve stops improving after about two epochs and then
# jitters above the dashed line: single examples disagree even at the optimum, so the steps never die out.
#
# Rubric:
# - 1 point: the full batch is behind because the same work bought fewer steps.
# - 1 point: the full batch wins in the long run, with the jitter of the noisy runs as evidence.
# ### END SOLUTION

# %% [markdown]
# ### Learning-rate schedules
#
# Long steps cover ground and short steps settle, so a **schedule** starts at $\eta_0$ and shrinks. After $s$
# steps of the schedule, with the time scale $\tau$:
#
# | `kind` | Learning rate | In words |
# |---|---|---|
# | `"constant"` | $\eta_0$ | Never changes |
# | `"step"` | $\eta_0 \, (1/2)^{\lfloor s/\tau \rfloor}$ | Halves after every $\tau$ whole steps |
# | `"inverse"` | $\eta_0 / (1 + s/\tau)$ | Is at half after $\tau$ steps, and at a third after $2\tau$ |
# | `"cosine"` | $\eta_0 \, (1 + \cos(\pi s/\tau)) / 2$ | Reaches 0 after $\tau$ steps, **and stays at 0** |
#
# The first gradients of a run can be wild, so a schedule may open with a **warm-up** of $W$ steps.
#
# Write `scheduled_rate` for step $t$, which counts from 0.
# - While $t < W$, the rate climbs in a straight line, whatever the `kind`: it is $\eta_0 \, (t + 1) / W$.
# - From $t = W$ on, the schedule runs from its beginning: $s = t - W$. With $W = 0$ there is no warm-up.
# - Do not use `torch.optim.lr_scheduler`.


# %%
def scheduled_rate(kind: str, t: int, lr0: float, tau: int, warmup: int = 0) -> float:
    """The learning rate of one step, as one number.

    kind: "constant", "step", "inverse" or "cosine".
    t: the step, 0 for the first.
    lr0: the rate at which the schedule starts.
    tau: the schedule's time scale in steps, 1 or more.
    warmup: the number of warm-up steps, 0 or more.
    """
    ### BEGIN SOLUTION
    if t < warmup:
        return lr0 * (t + 1) / warmup
    elapsed = (t - warmup) / tau
    factors = {
        "constant": 1.0,
        "step": 0.5 ** int(elapsed),
        "inverse": 1 / (1 + elapsed),
        "cosine": (1 + np.cos(np.pi * min(elapsed, 1))) / 2,
    }
    return lr0 * factors[kind]
    ### END SOLUTION


# %% [markdown]
# Each schedule now trains the neuron for 600 steps from $\eta_0 = 0.8$, on the same batches of two. The
# figure shows the last 300 steps. In the lecture their mean distance from the optimum was 0.12 at a constant
# rate and 0.01 under the inverse schedule.

# %%
SCHEDULES = {
    "constant": lambda t: scheduled_rate("constant", t, 0.8, 1),
    "step": lambda t: scheduled_rate("step", t, 0.8, 100),
    "inverse": lambda t: scheduled_rate("inverse", t, 0.8, 20),
    "cosine": lambda t: scheduled_rate("cosine", t, 0.8, 600),
    "warm-up, cosine": lambda t: scheduled_rate("cosine", t, 0.8, 540, warmup=60),
}
late_paths = {name: descend(neuron, 2, 50, schedule)[-300:] for name, schedule in SCHEDULES.items()}
distances = {name: np.linalg.norm(path - neuron.optimum, axis=1).mean() for name, path in late_paths.items()}
plots.settling(neuron, late_paths, distances)

# %% [markdown]
# Robbins and Monro (1951) found when noisy steps are sure to reach the bottom of a bowl like this one, from
# any start. They need two conditions:
#
# $$\sum_{t=0}^{\infty} \eta_t = \infty \qquad \text{and} \qquad \sum_{t=0}^{\infty} \eta_t^2 < \infty$$
#
# Here are both sums for your schedules, over 100,000 steps. A sum that is finite levels off.

# %%
long_schedules = {name: [schedule(t) for t in range(100_000)] for name, schedule in SCHEDULES.items()}
plots.schedules(long_schedules, shown_steps=600)

# %% [markdown] written="robbins_monro" points=3
# Compare the late distances of the constant and the inverse schedule, and explain the difference. Then read
# from the sums which schedules meet both conditions. What can go wrong when the first condition fails, and
# did it go wrong here?
# ### BEGIN SOLUTION
# The constant rate stays about 0.15 from the optimum and the inverse schedule about 0.005. A batch of two has
# a noisy gradient even at the optimum, so the scatter shrinks only if the rate does. Only the inverse
# schedule meets both conditions: its sum keeps climbing (a straight line against log steps) while its sum of
# squares levels off. The constant rate fails the second. The step and both cosine schedules fail the first:
# their sums stop near 160 and 240, so the weights have a limited range and could stall short of a distant
# optimum. That did not happen here, since their clouds are centred on the star.
#
# Rubric:
# - 1 point: gradient noise does not vanish, so a constant rate keeps bouncing; quotes both distances.
# - 1 point: only inverse meets both; constant fails the second, and step and cosine the first.
# - 1 point: a finite sum can strand the weights, but here the optimum was within reach.
# ### END SOLUTION

# %% [markdown]
# ### Momentum
#
# Suppose that $x_2$ is recorded in other units, so that its values are five times larger. The loss becomes a
# narrow valley, about 50 times more curved across than along. A rate that makes headway along the valley
# overshoots across it. **Momentum** steps along a running average $m$ of the gradients $g$, in which pushes
# that alternate cancel:
#
# $$m \leftarrow \beta\, m + (1 - \beta)\, g, \qquad \theta \leftarrow \theta - \eta\, m$$
#
# Write `momentum_step`. The step uses the new $m$. Do not use `torch.optim`. (Its `SGD` leaves out the factor
# $1 - \beta$, so at $\beta = 0.9$ its steps are ten times longer than ours.)


# %%
def momentum_step(
    theta: np.ndarray, grad: np.ndarray, m: np.ndarray, lr: float, beta: float = 0.9
) -> tuple[np.ndarray, np.ndarray]:
    """One step of gradient descent with momentum.

    theta, grad, m: the parameters, their gradient and its running average, all of one shape (any).
    Returns the new (theta, m), in that shape.
    """
    ### BEGIN SOLUTION
    average = beta * m + (1 - beta) * grad
    return theta - lr * average, average
    ### END SOLUTION


# %% [markdown]
# ### Adam
#
# Momentum still has one rate for all weights. **Adam** (Kingma and Ba, 2015) also keeps a running average $v$
# of the *squared* gradient, and divides each weight's step by that weight's typical gradient, $\sqrt{v}$.
# Every operation acts on each weight separately:
#
# $$m \leftarrow \beta_1 m + (1 - \beta_1)\, g, \qquad v \leftarrow \beta_2 v + (1 - \beta_2)\, g^2$$
#
# **The start-up correction.** The lecture's slide leaves out one part. Both averages start at zero, so at
# first they are too small. If the gradient is always $g$, then $m$ is $0.1\,g$ after one step, $0.19\,g$
# after two, and $(1 - \beta_1^t)\, g$ after $t$. In the same way $v$ is $(1 - \beta_2^t)\, g^2$. Adam divides
# out these factors before it steps:
#
# $$\hat m = \frac{m}{1 - \beta_1^t}, \qquad \hat v = \frac{v}{1 - \beta_2^t}, \qquad
# \theta \leftarrow \theta - \eta\, \frac{\hat m}{\sqrt{\hat v} + \epsilon}$$
#
# Write `adam_step`.
# - `t` is **1** on the first call, and the caller counts it up.
# - Return `m` and `v` **uncorrected**. The corrected values serve for this step only.
# - $\epsilon$ guards against division by zero. It is added after the correction and outside the square root.
# - Your result should agree with `torch.optim.Adam`, but may not use it or any other library's optimiser.


# %%
def adam_step(
    theta: np.ndarray,
    grad: np.ndarray,
    m: np.ndarray,
    v: np.ndarray,
    t: int,
    lr: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One step of Adam.

    theta, grad: the parameters and their gradient, of one shape (any).
    m, v: the running averages of the gradient and its square, in that shape. Zeros before the first step.
    t: the number of this step, 1 for the first.
    Returns the new (theta, m, v), in that shape, with m and v uncorrected.
    """
    ### BEGIN SOLUTION
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    m_hat = m / (1 - beta1**t)
    v_hat = v / (1 - beta2**t)
    return theta - lr * m_hat / (np.sqrt(v_hat) + eps), m, v
    ### END SOLUTION


# %% [markdown]
# How much does the correction matter? We give your Adam a gradient that never changes. To switch the
# correction off we pretend that $t$ is huge, so that both factors are 1.


# %%
def adam_step_lengths(corrected):
    m, v, lengths = np.zeros(1), np.zeros(1), []
    for t in range(1, 5001):
        theta, m, v = adam_step(np.zeros(1), np.full(1, 3.0), m, v, t if corrected else 10**6, lr=1.0)
        lengths.append(abs(theta[0]))
    return np.array(lengths)


step_lengths = {"corrected": adam_step_lengths(True), "uncorrected": adam_step_lengths(False)}
plots.start_up(step_lengths)

# %% [markdown] written="start_up" points=2
# Without the correction $m$ is too small, and yet the early steps in your figure are too *long*. Explain this
# by working out the length of the first uncorrected step. About how many steps does the error last, and which
# constant sets that time?
# ### BEGIN SOLUTION
# $v$ falls short by more than $m$ does, and it is in the denominator. After one step $m = 0.1\,g$ and
# $\sqrt{v} = \sqrt{0.001}\,|g| = 0.032\,|g|$, so the step is $3.2\,\eta$ where the corrected one is $\eta$.
# As $m$ fills up the error grows, to 6.6 times at step 12. It fades over one or two thousand steps, because
# $v$ takes about $1 / (1 - \beta_2) = 1000$ steps to fill.
#
# Rubric:
# - 1 point: $\sqrt{v}$ is underestimated more than $m$, giving a first step of about $3.2\,\eta$.
# - 1 point: on the order of 1,000 steps, set by $\beta_2$.
# ### END SOLUTION

# %% [markdown]
# ### A race down the valley

# %% [markdown]
# Now the three methods race down the valley for 40 steps, on full batches. The slider sets their common
# learning rate. It starts where plain descent converges fastest in the long run: move it a little to the
# right, then a long way. In the lecture the up-and-down travel was 4.4, 0.8 and 0.6, with Adam at a rate of
# 0.076.
#
# No weights can remove the noise in the targets, so the figure shows the **excess loss**: the loss minus the
# lowest possible.

# %%
valley = training.two_weight_neuron(x2_scale=5)
METHODS = ("plain", "momentum", "Adam")


def valley_path(problem, method, lr, n_steps=40):
    theta, m, v = np.array([-0.5, 0.25]), np.zeros(2), np.zeros(2)
    path = [theta]
    for t in range(1, n_steps + 1):
        grad = problem.gradient(theta)
        if method == "plain":
            theta = theta - lr * grad
        elif method == "momentum":
            theta, m = momentum_step(theta, grad, m, lr)
        else:
            theta, m, v = adam_step(theta, grad, m, v, t, lr)
        path.append(theta)
    return np.array(path)


def race(learning_rate):
    plots.valley(valley, {method: valley_path(valley, method, learning_rate) for method in METHODS})


valley_rate = 2 / valley.curvatures.sum()
explore(race, learning_rate=Slider(0.01, 3.0, start=valley_rate, log=True))

# %% [markdown]
# A fair race lets each method have its own best rate. At each of 61 rates we run 200 steps, and count those
# until the excess loss drops to 1% of its starting value **and stays there**: swinging past the bottom is
# not arriving. The lecture's best counts, over 40, 8 and 6, were on other examples, and ours are higher.


# %%
def steps_to_one_percent(problem, method, lr):
    with np.errstate(all="ignore"):  # the highest rates overflow
        losses = problem.excess_loss(valley_path(problem, method, lr, n_steps=200))
    arrived = losses <= 0.01 * losses[0]  # false of NaN
    steps = np.flatnonzero(~arrived)[-1] + 1
    return steps if steps <= 100 else np.inf


race_rates = np.geomspace(0.01, 10, 61)
race_steps = {method: [steps_to_one_percent(valley, method, r) for r in race_rates] for method in METHODS}
plots.steps_to_target(race_rates, race_steps, limit=100)

# %% [markdown] written="valley" points=3
# In the first figure, why does plain descent zigzag, and what happens to it at a slightly higher rate? In the
# second, compare momentum with plain descent at one rate, and then each at its best rate: where does
# momentum's advantage in *speed* come from? Which method would you pick if you could try only one rate?
# ### BEGIN SOLUTION
# The gradient points mostly across the valley, and each plain step overshoots to the opposite wall (travel
# 3.7, against momentum's 0.48). Just above 0.09 each overshoot is larger than the last, and the run diverges.
# At the same rate momentum is only a little faster: 48 steps against 58 at 0.09. Most of its advantage comes
# from staying stable at higher rates, up to about 1.6: at its best it needs 28 steps. Adam's best is about
# the same, 26. With one try, pick Adam: it arrives at every rate from 0.02 to about 5, momentum from 0.05 to
# 1.6, and plain descent only from 0.06 to 0.09.
#
# Rubric:
# - 1 point: overshooting in the steep direction, which turns into divergence.
# - 1 point: momentum gains little at an equal rate, and most by permitting a higher one.
# - 1 point: Adam, for its wide range of working rates, read from the figure.
# ### END SOLUTION

# %% [markdown]
# ### Weight decay
#
# To keep weights small, we can add a penalty to the loss: $L + \lambda \lVert\theta\rVert^2$. Optimisers do
# this through a setting $d$ called `weight_decay`, in one of two ways.
#
# - **Coupled** (`torch.optim.Adam`): Adam is given $g + d\,\theta$ in place of the gradient $g$.
# - **Decoupled** (AdamW; Loshchilov and Hutter, 2019): first the parameters shrink to
#   $(1 - \eta\, d)\, \theta$. From there Adam steps with the unchanged $g$, so the decay never enters $m$ or
#   $v$.
#
# Write `adam_decay_step`, which does either. Call your `adam_step`, with its default $\beta_1$, $\beta_2$ and
# $\epsilon$. Do not use `torch.optim`.


# %%
def adam_decay_step(
    theta: np.ndarray,
    grad: np.ndarray,
    m: np.ndarray,
    v: np.ndarray,
    t: int,
    lr: float,
    weight_decay: float,
    decoupled: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One step of Adam with weight decay: AdamW if `decoupled`, else coupled.

    theta, grad, m, v: arrays of one shape (any), as in adam_step. grad holds no penalty.
    Returns the new (theta, m, v), in that shape.
    """
    ### BEGIN SOLUTION
    if decoupled:
        return adam_step(theta * (1 - lr * weight_decay), grad, m, v, t, lr)
    return adam_step(theta, grad + weight_decay * theta, m, v, t, lr)
    ### END SOLUTION


# %% [markdown]
# Papers report $\lambda$, and code takes `weight_decay`. Are they the same number? SciPy finds the minimum of
# the penalised loss directly, and your optimiser tries to land on it.


# %%
def penalised_minimum(lam):
    return minimize(lambda w: neuron.loss(w) + lam * w @ w, np.zeros(2), tol=1e-9).x


def train_with_decay(weight_decay):
    theta, m, v = np.zeros(2), np.zeros(2), np.zeros(2)
    for t in range(1, 501):
        theta, m, v = adam_decay_step(theta, neuron.gradient(theta), m, v, t, 0.03, weight_decay, False)
    return theta


decay_lambdas = np.geomspace(0.01, 3, 9)
penalised_minima = np.array([penalised_minimum(lam) for lam in decay_lambdas])
decayed_weights = {
    "weight_decay = λ": np.array([train_with_decay(lam) for lam in decay_lambdas]),
    "weight_decay = 2λ": np.array([train_with_decay(2 * lam) for lam in decay_lambdas]),
}
plots.penalty_strength(decay_lambdas, penalised_minima, decayed_weights)

# %% [markdown]
# Next, take weights that are of no use to the task: they start at 1, and their gradients are pure noise,
# small for one group and large for the other. Decay ought to remove them all.


# %%
def useless_weights(noise, decoupled):
    """The mean of 500 weights, at the start and after each step."""
    rng = np.random.default_rng(0)
    theta, m, v = np.ones(500), np.zeros(500), np.zeros(500)
    means = [theta.mean()]
    for t in range(1, 1001):
        theta, m, v = adam_decay_step(theta, rng.normal(0, noise, 500), m, v, t, 0.01, 0.2, decoupled)
        means.append(theta.mean())
    return means


decay_runs = {
    name: {f"gradient noise {noise}": useless_weights(noise, decoupled) for noise in (0.1, 10)}
    for name, decoupled in {"Coupled (Adam)": False, "Decoupled (AdamW)": True}.items()
}
plots.decay(decay_runs)

# %% [markdown] written="weight_decay" points=2
# Which `weight_decay` lands on the minimum of the penalised loss, and why that one? In the second figure, why
# does coupled decay treat the two groups so differently, when AdamW does not?
# ### BEGIN SOLUTION
# `weight_decay` $= 2\lambda$, because the gradient of $\lambda\lVert\theta\rVert^2$ is $2\lambda\theta$.
# Coupled decay is part of the gradient, so it is divided by $\sqrt{\hat v}$ with the rest: the quiet weights
# are gone within about 300 steps, and the noisy ones still average 0.8 after 1,000. AdamW's shrinking
# bypasses that division, so both groups lose the same 0.2% a step and end near 0.12.
#
# Rubric:
# - 1 point: $2\lambda$, from the derivative of the square.
# - 1 point: coupled decay is divided by the typical size of the gradient, and decoupled decay is not.
# ### END SOLUTION

# %% [markdown]
# ## Part 2. A network in NumPy
#
# ### Softmax and cross-entropy
#
# A classifier gives each of $C$ classes a score $z_c$, called a **logit**. The softmax turns one example's
# logits into probabilities. The cross-entropy loss is the mean, over $N$ examples, of minus the natural log
# of the probability of the true class $y_i$:
#
# $$p_{ic} = \frac{e^{z_{ic}}}{\sum_k e^{z_{ik}}}, \qquad L = -\frac{1}{N} \sum_i \log p_{i y_i}, \qquad
# \frac{\partial L}{\partial z_{ic}} = \frac{p_{ic} - [c = y_i]}{N}$$
#
# Here $[c = y_i]$ is 1 for the true class and 0 for the others.
#
# Write `softmax_cross_entropy`, which returns the loss and its gradient.
# - Both must stay right for logits in the thousands, although `np.exp(1000)` overflows. Subtracting one
#   number from all of an example's logits leaves its probabilities as they were: which number is safest?
# - A probability can also round to 0 when its log is still an ordinary number, such as $-2000$. So work out
#   $\log p$ on paper first, and do not clip or pad $p$.
# - A batch need not contain every class.
# - Do not use a library's softmax, log-softmax or cross-entropy.


# %%
def softmax_cross_entropy(logits: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean cross-entropy, and its gradient with respect to the logits.

    logits: (N, C) floats.
    labels: (N,) integers from 0 to C - 1.
    Returns (loss, grad_logits): one number, and an array of shape (N, C).
    """
    ### BEGIN SOLUTION
    shifted = logits - logits.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    is_true = np.eye(logits.shape[1])[labels]
    loss = -(is_true * log_p).sum() / len(labels)
    return loss, (np.exp(log_p) - is_true) / len(labels)
    ### END SOLUTION


# %% [markdown]
# That is all you need to read out IT. Majaj, Hong, Solomon and DiCarlo (2015) recorded from macaques that
# viewed objects of eight categories, each in many different views. The input to our **readout** is one
# image's response at 100 recording sites, and its output is the category. (The lecture used other recordings,
# from Bao et al. 2020, with six categories. Your course may have put its own in place of ours: the next cell
# says what was loaded.)

# %%
recordings = data.recordings().with_sites(100)
train_set, validation_set, test_set = training.category_splits(recordings)
n_classes = train_set.n_classes
print(f"{recordings.name}: {train_set.n_features} sites, {n_classes} categories")
print(f"{len(train_set)} training, {len(validation_set)} validation and {len(test_set)} test images")

# %% [markdown]
# The simplest readout is linear: each category's logit is a weighted sum of the sites, as one downstream
# neuron might compute it. The loop below is made of your batches, your schedule and your Adam. Its settings
# are fixed in advance, so in this part the validation images can join the training images.


# %%
def fit_with_my_adam(params, gradients, examples, n_epochs, lr0, weight_decay=0.0, seed=0):
    """Train a dict of arrays. `gradients(params, X, labels)` returns a dict with the same keys."""
    rng = np.random.default_rng(seed)
    batches = [rows for _ in range(n_epochs) for rows in minibatches(len(examples), 64, rng)]
    params = dict(params)
    m = {name: np.zeros_like(value) for name, value in params.items()}
    v = {name: np.zeros_like(value) for name, value in params.items()}
    for t, rows in enumerate(progress(batches, "Training")):
        lr = scheduled_rate("cosine", t, lr0, len(batches))
        grads = gradients(params, examples.inputs[rows], examples.labels[rows])
        for name in params:
            decay = weight_decay if name.startswith("W") else 0.0  # biases are not penalised
            params[name], m[name], v[name] = adam_decay_step(
                params[name], grads[name], m[name], v[name], t + 1, lr, decay, False
            )
    return params


def linear_gradients(params, X, labels):
    _, errors = softmax_cross_entropy(X @ params["W"] + params["b"], labels)
    return {"W": X.T @ errors, "b": errors.sum(axis=0)}


def accuracy(logits, examples):
    return np.mean(logits.argmax(axis=1) == examples.labels)


def linear_readout(examples, held_out):
    """Its accuracy on its own training images and on the held-out images."""
    zeros = {"W": np.zeros((examples.n_features, n_classes)), "b": np.zeros(n_classes)}
    # This decay is the penalty of scikit-learn's LogisticRegression(C=0.1).
    fitted = fit_with_my_adam(zeros, linear_gradients, examples, 60, 0.02, weight_decay=10 / len(examples))
    return [accuracy(part.inputs @ fitted["W"] + fitted["b"], part) for part in (examples, held_out)]


many_images, few_images = train_set + validation_set, train_set[:300]
linear_few, linear_many = linear_readout(few_images, test_set), linear_readout(many_images, test_set)
print(f"Test accuracy after training on {len(few_images)} images: {linear_few[1]:.2f}")
print(f"Test accuracy after training on {len(many_images)} images: {linear_many[1]:.2f}")
print(f"Chance: {1 / n_classes:.3f}")

# %% [markdown]
# ### A hidden layer
#
# A linear readout can only cut its inputs apart with flat boundaries. A hidden layer first re-describes them.
# With one example in each row of $X$:
#
# $$H = \mathrm{ReLU}(X W_1 + b_1), \qquad Z = H W_2 + b_2, \qquad \mathrm{ReLU}(a) = \max(a, 0)$$
#
# Write `forward`, which returns the hidden activity $H$ and the logits $Z$. The softmax belongs to the loss,
# so it has no place here.


# %%
def forward(params: dict[str, np.ndarray], X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run a network with D inputs, K hidden units and C classes.

    params: "W1" (D, K), "b1" (K,), "W2" (K, C) and "b2" (C,).
    X: (N, D).
    Returns (hidden, logits), of shapes (N, K) and (N, C).
    """
    ### BEGIN SOLUTION
    drive = X @ params["W1"] + params["b1"]
    hidden = np.maximum(drive, 0)
    return hidden, hidden @ params["W2"] + params["b2"]
    ### END SOLUTION


# %% [markdown]
# ### Backpropagation
#
# Call $\partial L / \partial Z$ the **error** of the output layer: your loss function returns it. Three rules
# give all the gradients.
#
# 1. A weight's gradient is the activity that enters it times the error of the unit that it feeds, summed over
#    examples. A bias is a weight whose input is always 1.
# 2. Error travels backward through the same weights that carried activity forward.
# 3. A ReLU passes error back only on the examples for which it was active. At an input of exactly 0, count it
#    as inactive.
#
# So, with $\delta^{\text{out}} = \partial L / \partial Z$, hidden unit $k$ has on example $i$ the error
#
# $$\delta^{\text{hid}}_{ik} = [H_{ik} > 0] \, \sum_c \delta^{\text{out}}_{ic} \, (W_2)_{kc}$$
#
# Write `backprop`, with your `forward` and `softmax_cross_entropy`. Each gradient has the shape of its
# parameter, which is a good guide to the transposes. Do not use automatic differentiation.


# %%
def backprop(
    params: dict[str, np.ndarray], X: np.ndarray, labels: np.ndarray
) -> tuple[float, dict[str, np.ndarray]]:
    """The network's mean cross-entropy on a batch, and its gradients.

    params: "W1" (D, K), "b1" (K,), "W2" (K, C) and "b2" (C,).
    X: (N, D).
    labels: (N,) integers from 0 to C - 1.
    Returns (loss, grads): one number, and a dict with the keys and shapes of params.
    """
    ### BEGIN SOLUTION
    hidden, logits = forward(params, X)
    loss, output_error = softmax_cross_entropy(logits, labels)
    hidden_error = (output_error @ params["W2"].T) * (hidden > 0)
    grads = {"W2": hidden.T @ output_error, "W1": X.T @ hidden_error}
    grads["b1"] = hidden_error.sum(axis=0)
    grads["b2"] = output_error.sum(axis=0)
    return loss, grads
    ### END SOLUTION


# %% [markdown]
# First, the classic problem that no straight line solves: XOR, whose label is 1 when its two inputs differ.
# Each network is trained from 20 random starts, and the figure shows the run with the lowest loss.


# %%
def hidden_readout(examples, n_hidden, n_epochs, lr0, weight_decay=0.0, seed=0):
    start = training.initial_params(examples.n_features, n_hidden, examples.n_classes, seed)
    return fit_with_my_adam(start, lambda *batch: backprop(*batch)[1], examples, n_epochs, lr0, weight_decay)


xor = training.xor()
xor_solved, xor_classifiers = {}, {}
for width in progress((1, 2, 16), "XOR"):
    xor_runs = [hidden_readout(xor, width, 150, 0.1, seed=start) for start in range(20)]
    xor_solved[width] = sum(accuracy(forward(run, xor.inputs)[1], xor) == 1 for run in xor_runs)
    xor_best = min(xor_runs, key=lambda run: backprop(run, xor.inputs, xor.labels)[0])
    xor_title = f"hidden units: {width}\nsolved from {xor_solved[width]} of 20 starts"
    xor_classifiers[xor_title] = lambda points, run=xor_best: forward(run, points)[1].argmax(axis=1)
plots.decision_maps(xor, xor_classifiers)

# %% [markdown]
# Is category in IT a problem like XOR? We add 64 hidden units to the readout, and keep the other settings.

# %%
it_network = hidden_readout(many_images, 64, 60, 0.02, weight_decay=10 / len(many_images))
hidden_many = [accuracy(forward(it_network, part.inputs)[1], part) for part in (many_images, test_set)]
readout_accuracies = {
    f"linear\n{len(few_images)} images": linear_few,
    f"linear\n{len(many_images)} images": linear_many,
    f"64 hidden units\n{len(many_images)} images": hidden_many,
}
plots.readouts(readout_accuracies, n_classes, f"Category from {recordings.name}")

# %% [markdown] written="hidden_layer" points=3
# Two hidden units *can* solve XOR. Why do so many of their runs fail, when 16 units hardly ever do? Then
# compare what a hidden layer adds on XOR with what it adds on IT. What does this say about how IT represents
# category, and what does it leave open about the monkey?
# ### BEGIN SOLUTION
# With two units, both must end up in just the right places. Most starts (17 of 20 here) end in a dead end,
# for instance with a unit silent where it is needed, which gets no gradient there. Among 16 units some start
# well placed. On XOR the hidden layer turns an impossible task into an easy one. On IT it raises training
# accuracy from 0.88 to 1.00 and leaves test accuracy at 0.84, far above the chance level of 0.125; more
# images help more (0.74 to 0.84). So the category information that these readouts can find is already
# available to a weighted sum: the layers before IT have done the untangling. That a neuron *could* read it
# this way does not show that the monkey's brain does.
#
# Rubric (numbers vary a little with the student's shuffle):
# - 1 point: bad starts trap a minimal network, and spare units give more chances.
# - 1 point: next to no gain on IT *test* images, so category is close to linearly readable.
# - 1 point: a limit, such as decodable is not the same as used, or only 100 sites, or no new objects were
#   tested.
# ### END SOLUTION

# %% [markdown]
# ## Part 3. Training in PyTorch
#
# ### One epoch
#
# PyTorch has a ready version of each part that you wrote.
#
# | Yours | PyTorch's |
# |---|---|
# | `minibatches` | A `DataLoader`. Looping over it gives one epoch of `(inputs, labels)` pairs |
# | `forward` | Calling the model on the inputs, which gives the logits |
# | `softmax_cross_entropy` | `nn.functional.cross_entropy` of logits and labels: the batch's mean |
# | `backprop` | The loss's `backward` method, which **adds** to each parameter's stored gradient |
# | `adam_step` | An optimiser's `step` method. Its `zero_grad` method clears the stored gradients |
#
# Write `train_epoch`.
# - Put the model in training mode, with its `train` method. Validation may have left it in evaluation mode,
#   in which layers such as dropout behave differently.
# - Go through `loader` once. For each batch take one step, on the gradient of that batch's mean cross-entropy
#   alone. The batches are already on the model's device.
# - The model starts with no gradients, so you may clear them either before each `backward` or after each
#   `step`.
# - Return the epoch's mean loss **per example**, using each batch's loss from before its step. A short last
#   batch counts for less than a full one. A loss's `item` method gives its value as a plain number.


# %%
def train_epoch(model: nn.Module, loader: DataLoader, optimizer: torch.optim.Optimizer) -> float:
    """Train `model` in place for one epoch.

    model: maps inputs of shape (B, D) to logits of shape (B, C).
    loader: gives (inputs, labels) of shapes (B, D) and (B,). The last B may be smaller.
    optimizer: already holds the model's parameters.
    Returns the mean cross-entropy per example, as one number.
    """
    ### BEGIN SOLUTION
    model.train()
    total, count = 0.0, 0
    for inputs, labels in loader:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(labels)
        count += len(labels)
    return total / count
    ### END SOLUTION


# %% [markdown]
# These helpers make the loader and the network, and score the network without training it.


# %%
def as_tensors(examples):
    inputs = torch.tensor(examples.inputs, dtype=torch.float32, device=networks.device())
    return inputs, torch.tensor(examples.labels, device=networks.device())


def make_loader(examples, seed=0):
    shuffler = torch.Generator().manual_seed(seed)
    return DataLoader(TensorDataset(*as_tensors(examples)), batch_size=32, shuffle=True, generator=shuffler)


def make_network(n_hidden, seed=0):
    torch.manual_seed(seed)
    layers = nn.Linear(train_set.n_features, n_hidden), nn.ReLU(), nn.Linear(n_hidden, n_classes)
    return nn.Sequential(*layers).to(networks.device())


@torch.no_grad()
def evaluate(model, examples):
    """The loss and the accuracy."""
    inputs, labels = as_tensors(examples)
    logits = model.eval()(inputs)
    return nn.functional.cross_entropy(logits, labels).item(), accuracy(logits.cpu().numpy(), examples)


# %% [markdown]
# ### Sweeping the learning rate
#
# Good rates differ from problem to problem by powers of ten, so try several, widely spaced, before you tune
# anything else. Some runs will blow up. The sweep has to outlive them, and must never pick one.
#
# Write `sweep_learning_rates`. `run(rate)` trains a fresh network and returns its validation loss after each
# epoch.
# - Call `run` once for each rate.
# - A run has **diverged** if any of its losses is NaN or infinite, or if it raises `FloatingPointError`. Its
#   final loss counts as `np.inf`. Any other error is a bug, so let it through.
# - Otherwise its final loss is its last one, even if an earlier one was lower.
# - The best rate is the one with the lowest final loss (either, in a tie), or `None` if all runs diverged.


# %%
def sweep_learning_rates(
    run: Callable[[float], list[float]], rates: Sequence[float]
) -> tuple[float | None, list[float]]:
    """Try each learning rate.

    run: takes a rate, and returns a list of one or more losses, one per epoch.
    rates: one or more learning rates, in any order.
    Returns (best_rate, final_losses), with one final loss per rate, in the order of `rates`.
    """
    ### BEGIN SOLUTION
    finals = []
    for rate in rates:
        try:
            curve = run(rate)
        except FloatingPointError:
            curve = [np.inf]
        finals.append(curve[-1] if np.isfinite(curve).all() else np.inf)
    if np.isinf(finals).all():
        return None, finals
    return rates[np.argmin(finals)], finals
    ### END SOLUTION


# %% [markdown]
# We sweep the readout with 64 hidden units, for 30 epochs of plain gradient steps. On the lecture's
# recordings these four rates gave test accuracies of 0.18, 0.62 and 0.91, and a run that diverged.

# %%
SWEEP_RATES = [1e-5, 1e-3, 0.1, 3.0]
sweep_curves, sweep_models = {}, {}


def sgd_run(rate, seed=0):
    model, loader = make_network(64, seed), make_loader(train_set, seed)
    optimizer = torch.optim.SGD(model.parameters(), lr=rate)
    sweep_models[rate], sweep_curves[rate] = model, [evaluate(model, train_set)[0]]
    validation_losses = []
    for _ in progress(range(30), f"Rate {rate:g}"):
        sweep_curves[rate].append(train_epoch(model, loader, optimizer))
        if not sweep_curves[rate][-1] < 1e6:  # also true of NaN
            raise FloatingPointError("The loss has exploded.")
        validation_losses.append(evaluate(model, validation_set)[0])
    return validation_losses


chosen_rate, sweep_losses = sweep_learning_rates(sgd_run, SWEEP_RATES)
plots.sweep(sweep_curves, dict(zip(SWEEP_RATES, sweep_losses)), n_classes)
chosen_accuracy = evaluate(sweep_models[chosen_rate], test_set)[1]
print(f"Best rate: {chosen_rate:g}. Its test accuracy: {chosen_accuracy:.2f}")

# %% [markdown] written="sweep" points=2
# Describe each of the four runs in a few words. The lowest and the highest rate both give a useless network:
# how would you tell the two faults apart from a single loss curve? Which rates would you try next, and why?
# ### BEGIN SOLUTION
# At $10^{-5}$ the loss is stuck at the level of guessing. At $10^{-3}$ it falls steadily but slowly
# (validation 1.77). At 0.1 it falls fast and ends best (0.91). At 3 it explodes in the first epoch. A rate
# that is too low gives a flat, smooth curve; one that is too high gives a curve that rises, jumps about or
# turns to NaN. Next try rates around the best, spaced by a constant factor, such as 0.01, 0.03 and 0.3. The
# grid is coarse, and at 0.1 the training loss (0.05) is far below the validation loss, so a lower rate may
# well win.
#
# Rubric:
# - 1 point: stuck, slow, best and diverged, with flat against rising as the sign of each fault.
# - 1 point: rates between the neighbours of the best, on a log scale.
# ### END SOLUTION

# %% [markdown]
# ### Early stopping
#
# A network that trains for long enough memorises its examples, errors included. **Early stopping** watches a
# validation score, saves the parameters (a **checkpoint**) whenever the score improves, and goes back to the
# best checkpoint at the end.
#
# Write `early_stopping`. Epochs count from 1. In each, call `run_epoch()` and then `validate()`, once each.
# - Lower scores are better. An epoch **improves** if its score is strictly below every earlier one, so a tie
#   or a NaN does not. The first score is always finite, and counts as an improvement.
# - Stop as soon as `patience` epochs in a row have failed to improve, or after `max_epochs`. With a patience
#   of 2, the scores 5, 3, 4, 3 end the run at epoch 4, and the best epoch is 2.
# - However the run ends, `model` itself must then hold the parameters that it had after the best epoch.
#
# A model's `state_dict` method gives its parameters, and `load_state_dict` puts them back. Take care: what
# `state_dict` gives you shares its memory with the model, which goes on training. The module `copy` is
# imported.


# %%
def early_stopping(
    model: nn.Module,
    run_epoch: Callable[[], object],
    validate: Callable[[], float],
    max_epochs: int,
    patience: int,
) -> tuple[int, list[float]]:
    """Train until the validation score stops improving, then restore the best checkpoint.

    run_epoch: trains `model` in place for one epoch.
    validate: returns the model's present score, one number. Lower is better.
    max_epochs, patience: 1 or more.
    Returns (best_epoch, scores), with one score for each epoch that was run.
    """
    ### BEGIN SOLUTION
    scores, lowest = [], np.inf
    for epoch in range(1, max_epochs + 1):
        run_epoch()
        scores.append(validate())
        if scores[-1] < lowest:
            lowest, best_epoch = scores[-1], epoch
            checkpoint = copy.deepcopy(model.state_dict())
        if epoch - best_epoch >= patience:
            break
    model.load_state_dict(checkpoint)
    return best_epoch, scores
    ### END SOLUTION


# %% [markdown]
# Now we make overfitting easy: 256 hidden units, only 300 training images, and a fifth of their labels
# redrawn at random. The validation and test labels stay true. One run has the patience to last all 400
# epochs, so that you see whole curves. Two more runs, from the same start, stop early: one by loss and one by
# accuracy. In the lecture the best epoch was 20 by loss and 8 by accuracy.

# %%
noisy_set = training.redraw_labels(few_images, share=0.2)
print(f"{np.sum(noisy_set.labels != few_images.labels)} of {len(noisy_set)} training labels are now wrong.")


def noisy_run(criterion, patience, seed=0):
    """The best epoch, the restored model, and each epoch's (loss, accuracy) on three sets of images."""
    model, loader = make_network(256, seed), make_loader(noisy_set, seed)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    ticks, history = progress(range(400), f"Best {criterion}"), []

    def run_epoch():
        next(ticks, None)
        train_epoch(model, loader, optimizer)
        history.append([evaluate(model, part) for part in (noisy_set, validation_set, test_set)])

    def validate():
        loss, share_correct = evaluate(model, validation_set)
        return loss if criterion == "loss" else 1 - share_correct

    best_epoch, _ = early_stopping(model, run_epoch, validate, 400, patience)
    ticks.close()
    return best_epoch, model, np.array(history)


_, _, full_history = noisy_run("loss", patience=400)
stopped = {criterion: noisy_run(criterion, patience=30) for criterion in ("loss", "accuracy")}
plots.learning_curves(full_history[:, 0], full_history[:, 1], [run[0] for run in stopped.values()], n_classes)

checkpoint_scores = {
    f"best {name} (epoch {epoch})": [evaluate(model, part) for part in (validation_set, test_set)]
    for name, (epoch, model, _) in stopped.items()
}
checkpoint_scores["last (epoch 400)"] = full_history[-1, 1:]
for checkpoint_name, (on_validation, on_test) in checkpoint_scores.items():
    print(
        f"{checkpoint_name:>26}: validation loss {on_validation[0]:.2f}, accuracy {on_validation[1]:.2f};"
        f"  test loss {on_test[0]:.2f}, accuracy {on_test[1]:.2f}"
    )

# %% [markdown] written="learning_curves" points=3
# Where does the training accuracy end, and what must the network have learned to get there? Compare the best
# epochs by loss and by accuracy: why need they not agree? What did early stopping gain on the test images?
# A score that was picked as the best of many flatters *on average*. Do your best validation scores beat the
# test scores? Use the last epoch, which nothing picked, to explain what you find, and say which to report.
# ### BEGIN SOLUTION
# Training accuracy reaches 1.00 although 54 labels are wrong, so the network has memorised those images. The
# validation loss is lowest at epoch 14 and then climbs from 1.14 to 2.05. Accuracy peaks at epoch 12 and
# slips only from 0.61 to 0.55. Accuracy asks only which logit is largest, while the loss also punishes
# confidence in wrong answers, so their best epochs can differ, in either order. On the test images the two
# checkpoints score 0.66 and 0.69 against the last epoch's 0.63, with losses near 0.95 against 1.52. Here the
# best validation scores (1.14 and 0.61) are *worse* than the test scores. But so are the last epoch's (0.55
# against 0.63), which nothing picked: these test images happen to be the easier sample, and that hides any
# flattery. One split cannot show the bias. We still report the test scores, because those images took no part
# in the choice.
#
# Rubric (epochs and scores vary between machines):
# - 1 point: perfect training accuracy means memorising the wrong labels.
# - 1 point: the loss depends on confidence, and accuracy does not.
# - 1 point: quotes the gain on test images, puts the gap between the two sets down to sampling, and reports
#   the test score because it had no part in the choice.
# ### END SOLUTION

# %% [markdown]
# ## Part 4. Open task: find the leak
#
# A colleague trains a readout 12 times, for 40 epochs each, and has to pick one **checkpoint**: a run and an
# epoch. They report that checkpoint's test accuracy. "I used early stopping on validation data," they say, "so
# the number is fair." Yet their readouts keep doing worse on next month's recordings than they reported.
#
# Their code is below. `curves` holds six arrays of shape (runs, epochs), called `"training_loss"`,
# `"training_accuracy"`, `"validation_loss"`, `"validation_accuracy"`, `"test_loss"` and `"test_accuracy"`.
# Set `leaky_step` to the number of the step that makes the report unfair.

# %%
from cpsy_core.helpers import simulated_studies
from cpsy_core.plots import panels


def colleagues_checkpoint(curves):
    """(run, epoch), both counted from 0."""
    parts = ("training", "test", "validation")
    losses = np.stack([curves[f"{part}_loss"] for part in parts])
    accuracies = np.stack([curves[f"{part}_accuracy"] for part in parts])
    # Step 1: drop the runs that hardly learned.
    learned = np.flatnonzero(accuracies[0, :, -1] >= 0.5 * accuracies[0, :, -1].max())
    # Step 2: skip the first two epochs, which are erratic.
    candidates = np.arange(2, losses.shape[2])
    # Step 3: stop each run early.
    stops = candidates[losses[2][learned][:, candidates].argmin(axis=1)]
    # Step 4: keep the best of the stopped runs.
    best = accuracies[1, learned, stops].argmax()
    return learned[best], stops[best]


# %%
leaky_step = 4  # SOLUTION

# %% [markdown]
# How much does it matter? In a simulation we can know. `simulated_studies.training_runs(seed)` gives the
# **simulated** `curves` of one study, and `truth`, of shape (runs, epochs): the accuracy that each checkpoint
# would have on endless new images.
#
# Set `overstatement` to the amount by which your colleague's report exceeds the truth about their checkpoint, on
# average over the seeds 0 to 199. Give it as an accuracy, so that one percentage point is 0.01.

# %%
### BEGIN SOLUTION
excesses = []
for study_seed in range(200):
    study_curves, study_truth = simulated_studies.training_runs(study_seed)
    picked = colleagues_checkpoint(study_curves)
    excesses.append(study_curves["test_accuracy"][picked] - study_truth[picked])
overstatement = np.mean(excesses)
### END SOLUTION

# %% [markdown]
# Now design a rule of your own, `fair_checkpoint`. Any rule gets the points if
# - the test accuracy of the checkpoint that it picks is a fair thing to report;
# - it picks well: over many simulated studies, its checkpoints are on average within 0.06 of the best `truth`;
# - it has no randomness, and works for other numbers of runs and epochs.


# %%
def fair_checkpoint(curves: dict[str, np.ndarray]) -> tuple[int, int]:
    """The checkpoint whose test accuracy you would report.

    curves: the six arrays, each (runs, epochs). Returns (run, epoch), whole numbers counted from 0.
    """
    ### BEGIN SOLUTION
    guide = curves["validation_loss"]
    return divmod(int(guide.argmin()), guide.shape[1])
    ### END SOLUTION


# %% [markdown]
# Does the leak matter on the real recordings? The next cell trains 8 small networks on the 300 IT images, and
# takes up to a minute. `it_curves(rows)` gives their `curves` as if only those `rows` of `test_set` had been
# recorded. The other rows can then play the part of next month's recordings.


# %% needs="train_epoch fair_checkpoint"
def recorded_run(seed):
    """For each epoch, the logits of the training, validation and test images."""
    model, loader = make_network(32, seed), make_loader(few_images, seed)
    optimizer, logits = torch.optim.Adam(model.parameters(), lr=3e-3), []
    inputs = as_tensors(few_images + validation_set + test_set)[0]
    for _ in range(30):
        train_epoch(model, loader, optimizer)
        logits.append(model(inputs).detach().cpu())
    return torch.stack(logits)


it_log_p = torch.stack([recorded_run(seed) for seed in progress(range(8), "Runs")]).log_softmax(-1).numpy()
it_labels = (few_images + validation_set + test_set).labels
it_outcomes = {
    "loss": -it_log_p[:, :, np.arange(len(it_labels)), it_labels],
    "accuracy": it_log_p.argmax(axis=-1) == it_labels,
}


def it_curves(rows):
    ends = np.cumsum([len(few_images), len(validation_set)])
    curves = {}
    for kind, outcomes in it_outcomes.items():
        on_training, on_validation, on_test = np.split(outcomes, ends, axis=-1)
        for part, values in {"training": on_training, "validation": on_validation, "test": on_test[..., rows]}.items():
            curves[f"{part}_{kind}"] = values.mean(axis=-1)
    return curves


# %% [markdown]
# Draw one figure that would convince your colleague, from the real recordings. What to compare, and how, is up
# to you. `figure, ax = panels()` gives you Matplotlib axes in the course's style.

# %% written="leak_figure" points=2
### BEGIN SOLUTION
def excess_over_fresh_images(rule, n_test, seed):
    reported, fresh = map(it_curves, np.split(np.random.default_rng(seed).permutation(len(test_set)), [n_test]))
    picked = rule(reported)
    return reported["test_accuracy"][picked] - fresh["test_accuracy"][picked]


test_sizes = [len(test_set) // part for part in (16, 8, 4, 2)]
leak_excess = {}
figure, ax = panels(width=6)
for label, rule in {"colleague's rule": colleagues_checkpoint, "my rule": fair_checkpoint}.items():
    leak_excess[label] = np.array([[excess_over_fresh_images(rule, n, s) for s in range(300)] for n in test_sizes])
    means, errors = leak_excess[label].mean(axis=1), leak_excess[label].std(axis=1) / np.sqrt(300)
    ax.errorbar(test_sizes, means, errors, marker="o", capsize=3, label=label)
ax.axhline(0, color="grey", linestyle="--")
ax.set(xlabel="test images", ylabel="reported minus fresh accuracy", title="Mean ± s.e. over 300 test sets")
_ = ax.legend()
# Rubric:
# - 1 point: sets both rules' reports against images that took no part in either choice.
# - 1 point: shows more than one draw, or its spread, and has labelled axes and a key.
### END SOLUTION

# %% [markdown] written="leak_defence" points=2
# Write to your colleague. Why is their number too high, although no weight was trained on a test image, and why
# is yours fair? From your figure, how large is the error, and what would make it larger or smaller?
# ### BEGIN SOLUTION
# Step 4 keeps the run with the highest *test* accuracy. The runs are about equally good, so the winner is mostly
# the one that was lucky on those images, and the luck does not come back. My rule reads only the validation
# loss, so the test images are new to the whole procedure. On IT your report is too high by about 0.05 with 32
# test images and by about 0.02 with 256, while mine stays within about 0.01 of 0. Fewer test images or more runs to
# choose from would make it worse.
#
# Rubric (the numbers depend on the student's design):
# - 1 point: choosing is a kind of fitting, and the student's own rule keeps the test images out of it.
# - 1 point: a size that their figure supports, and one thing on which it depends.
# ### END SOLUTION

# %% [markdown]
# ## Sources
#
# The experiments follow T. Serre's lecture *Training at scale, generalization & characterizing units*
# (CPSY 1291, Brown University). The default recordings are from Majaj, Hong, Solomon and DiCarlo (2015).
