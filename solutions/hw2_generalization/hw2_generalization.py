# %% [markdown]
# # Generalization: does it hold for images it never saw?
#
# A linear readout of a hundred recording sites in a monkey's inferotemporal cortex (IT) can name the object
# in every image that it was trained on, given few enough images. It can then do the same for labels that we
# made up. **So when does a score show that a brain area, or a network, carries knowledge that holds for new
# images?**
#
# You will build the tools that answer this, and try them on a curve, on recordings from IT, on a deep network
# and on people's choices. By the end you can:
#
# - recognise underfitting and overfitting, and split an error into bias and variance;
# - keep test data out of every step that learns, preprocessing included;
# - give an accuracy a baseline, a p-value and a confidence interval;
# - compare representations by how few examples they need, and by the cue that they rely on.
#
# **Time:** four to five hours. You need NumPy only; the readout is given.
#
# Two rules hold in every exercise. **Leave the arguments unchanged.** Where there is an argument `rng`, a
# `np.random.Generator`, **take all randomness from it**: the same seed must give the same result, and another
# seed a fresh draw. Any of its methods will do, because the checks look at the properties of your result and
# not at particular draws.

# %% [markdown]
# **The open task** at the end takes about 35 minutes. To make room for it, you may pass over the three experiments
# that no question uses: the sliders in section 1, the variances of the principal components in section 3, and the
# choice of their number in section 4. Still run their cells, since later ones need their variables.

# %%
from collections.abc import Callable

import numpy as np
from numpy.polynomial.polynomial import polyval
from sklearn.feature_selection import SelectKBest

from cpsy_core import data
from cpsy_core.helpers.generalization import (
    fit_readout,
    noisy_sine,
    one_useful_dimension,
    pixel_features,
    sine,
)
from cpsy_core.plots import Slider, explore, image_grid, progress
from cpsy_core.plots import generalization as plots

# %% [markdown]
# ## 1. Too rigid, or too flexible
#
# A readout with a hundred inputs cannot be drawn, but a function of one input can. Our simulated points are
# $y = \sin(2\pi x)$ plus Gaussian noise with a standard deviation of 0.3, after Bishop (2006).
#
# ### Fit a polynomial
#
# A polynomial of degree $d$ predicts
#
# $$\hat y = w_0 + w_1 x + w_2 x^2 + \dots + w_d x^d .$$
#
# It is linear in its $d + 1$ coefficients: $\hat{\mathbf y} = A\mathbf w$, where $A_{ij} = x_i^{\,j}$. Return
# the $\mathbf w$ that minimises $\sum_i (\hat y_i - y_i)^2$, **lowest power first**. The degree can be 0, and
# there are always at least $d + 1$ distinct values of $x$.
#
# Build $A$ and use `np.linalg.lstsq`: inverting $A^\top A$ loses most of your digits at degree 9. Do not call
# either of NumPy's `polyfit` functions, or `Polynomial.fit`.


# %%
def fit_polynomial(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """The least-squares polynomial through the points (x, y).

    x, y: (n,). Returns (degree + 1,): the coefficients w_0, w_1, ..., w_degree.
    """
    ### BEGIN SOLUTION
    powers = x[:, None] ** np.arange(degree + 1)
    return np.linalg.lstsq(powers, y)[0]
    ### END SOLUTION


# %% [markdown]
# ### Measure its error
#
# The root-mean-square error is in the units of $y$:
#
# $$\text{RMSE} = \sqrt{\frac{1}{n}\sum_{i=1}^{n} (\hat y_i - y_i)^2}.$$
#
# Do not call scikit-learn's `mean_squared_error` or `root_mean_squared_error`.


# %%
def rmse(predictions: np.ndarray, targets: np.ndarray) -> float:
    """The root-mean-square error. predictions, targets: (n,). Returns one number."""
    ### BEGIN SOLUTION
    return float(np.sqrt(np.mean((predictions - targets) ** 2)))
    ### END SOLUTION


# %% [markdown]
# Each fit below is scored on its own training points and on 2,000 new ones. The first row changes the model
# and keeps the data; the second keeps the model and adds data. No curve can be expected to beat the noise,
# 0.30, on new points. With ten points luck matters, so out of 101 draws of the noise we show a typical one:
# the one with the median test error at degree 9. (An error measured on ten points is itself noisy, so a rigid
# model's training error can come out above its test error.)

# %%
new_x, new_y = noisy_sine(2000, np.random.default_rng(2000))


def try_polynomial(degree, n_points, seed):
    x, y = noisy_sine(n_points, np.random.default_rng(seed))
    w = fit_polynomial(x, y, degree)
    return plots.CurveFit(x, y, w, rmse(polyval(x, w), y), rmse(polyval(new_x, w), new_y))


typical_seed = sorted(range(101), key=lambda seed: try_polynomial(9, 10, seed).test_rmse)[50]
fits_by_degree = {degree: try_polynomial(degree, 10, typical_seed) for degree in (0, 1, 3, 9)}
fits_by_size = {n_points: try_polynomial(9, n_points, typical_seed) for n_points in (10, 15, 30, 100)}
plots.curve_fits(list(fits_by_degree.values()))
plots.curve_fits(list(fits_by_size.values()))

# %% [markdown]
# Move `seed` to draw new noise. How much does the fit move at degree 1, and at degree 9?

# %%
explore(
    lambda degree, n_points, seed: plots.curve_fits([try_polynomial(degree, n_points, seed)]),
    degree=Slider(0, 9, 9),
    n_points=Slider(10, 100, 10),
    seed=Slider(0, 20, 1),
)

# %% [markdown]
# ### Bias and variance
#
# One training set gives one fit. To judge the *method*, fit many training sets and let $\mathbb E$ average
# over them. At one input $x$, with true value $f(x)$, the expected squared error on a new point has three
# parts:
#
# $$\mathbb E\big[(y - \hat y)^2\big] =
# \underbrace{\big(f(x) - \mathbb E[\hat y]\big)^2}_{\text{bias}^2} +
# \underbrace{\mathbb E\big[(\hat y - \mathbb E[\hat y])^2\big]}_{\text{variance}} +
# \sigma^2_{\text{noise}}.$$
#
# Compute bias² and variance at each input, then average each over the inputs. $\mathbb E$ is a plain mean: it
# divides by the number of fits, not by one less.


# %%
def bias_variance(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Squared bias and variance, each averaged over the inputs.

    predictions: (fits, inputs), one row for each training set. truth: (inputs,), without noise.
    Returns (squared_bias, variance), two numbers.
    """
    ### BEGIN SOLUTION
    average_fit = predictions.mean(axis=0)
    squared_bias = np.mean((truth - average_fit) ** 2)
    variance = predictions.var(axis=0).mean()
    return float(squared_bias), float(variance)
    ### END SOLUTION


# %%
curve_grid = np.linspace(0, 1, 200)


def refitted_curves(degree, n_sets=2000, seed=0):
    """The same ten inputs each time, with new noise."""
    rng = np.random.default_rng(seed)
    coefficients = [fit_polynomial(*noisy_sine(10, rng), degree) for _ in range(n_sets)]
    return polyval(curve_grid, np.transpose(coefficients))


curves = {degree: refitted_curves(degree) for degree in progress(range(10), "Degrees")}
error_parts = {degree: bias_variance(curves[degree], sine(curve_grid)) for degree in curves}
plots.many_fits(curve_grid, {degree: curves[degree] for degree in (1, 3, 9)})
plots.error_parts(error_parts)
for degree in (1, 3, 9):
    print("Degree {}: bias² {:.3f}, variance {:.3f}".format(degree, *error_parts[degree]))

# %% [markdown] written="bias_and_variance" points=3
# With ten points, degrees 1 and 9 both do worse than degree 3. Use your numbers to say why each one fails.
# Which of the two would a hundred training points rescue, and why not the other?
# ### BEGIN SOLUTION
# Degree 1 fails by bias: a line cannot bend, so even the average of 2,000 fits misses the sine (bias² about
# 0.22, variance 0.02). Degree 9 fails by variance: its average lies on the sine (bias² about 0), but each fit
# passes through its own noise, so the fits swing (variance about 0.6). More points average the noise away,
# which lowers variance: with 100, degree 9 reaches a test RMSE of about 0.34, close to the noise. They cannot
# make a line bend, so degree 1 keeps its bias.
#
# Rubric:
# - 1 point: degree 1 has high bias (underfits), with a number or a feature of the figure.
# - 1 point: degree 9 has high variance (fits the noise), with a number or a feature of the figure.
# - 1 point: more data rescues degree 9 only, because it lowers variance and cannot remove a line's bias.
# ### END SOLUTION

# %% [markdown]
# ## 2. Held-out data
#
# Outside a simulation we cannot ask for 2,000 new points, so we set some aside. **Training** rows fit the
# weights, **validation** rows choose the settings, and **test** rows are scored once, at the end.
#
# Split the row numbers $0, \dots, n - 1$ into those three parts, with `n_validation` and `n_test` rows in the
# last two and all the rest in the first. Every row goes in exactly one part. Choose **at random**, with every
# row as likely as any other to land in a given part: recordings are often stored category by category. The
# order within a part is free. `n_validation` or `n_test` can be 0, and that part is then an empty array.
#
# Do not call scikit-learn's `train_test_split` or `ShuffleSplit`.


# %%
def split_rows(
    n: int, n_validation: int, n_test: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A random split of the row numbers 0, ..., n - 1.

    Returns (train, validation, test): integer arrays of shapes
    (n - n_validation - n_test,), (n_validation,) and (n_test,).
    """
    ### BEGIN SOLUTION
    order = rng.permutation(n)
    n_train = n - n_validation - n_test
    return order[:n_train], order[n_train : n - n_test], order[n - n_test :]
    ### END SOLUTION


# %% [markdown]
# ### Many inputs, few examples
#
# A readout gains flexibility from its inputs, as the polynomial did from its degree. Here the label of a
# simulated point is the sign of its first input, and every other input is noise. `fit_readout` is logistic
# regression; with `C=1e4` it has almost no penalty on its weights. It gets 100 training points and 2,000 test
# points, and we average 20 repeats.


# %%
def accuracy_in_dimensions(n_dimensions, rng):
    points, labels = one_useful_dimension(2100, n_dimensions, rng)
    train, _, test = split_rows(2100, 0, 2000, rng)
    readout = fit_readout(points[train], labels[train], C=1e4)
    return readout.score(points[train], labels[train]), readout.score(points[test], labels[test])


def dimension_experiment(seed=0):
    rng = np.random.default_rng(seed)
    return {
        n_dimensions: np.mean([accuracy_in_dimensions(n_dimensions, rng) for _ in range(20)], axis=0)
        for n_dimensions in progress([2**power for power in range(11)], "Dimensions")
    }


by_dimension = dimension_experiment()
plots.accuracy_by_dimension(by_dimension, n_train=100)

# %% [markdown] written="many_dimensions" points=2
# The first input alone gives the label, and the readout always has it. Why does test accuracy fall while
# training accuracy does not? Name one remedy other than more training points.
# ### BEGIN SOLUTION
# The readout does not know which input matters. Among 100 points, many noise inputs agree with the labels by
# chance, and it gives them weight. That keeps training accuracy at 1, but those agreements do not recur in
# new points, so test accuracy falls from nearly 1 to about 0.58 at 1,024 dimensions. The fall starts well
# before there are as many inputs as points. Remedies: select inputs on the training rows, use a penalty that
# sets most weights to zero (L1), or use a representation that drops the irrelevant dimensions.
#
# Rubric:
# - 1 point: the readout fits chance correlations of the noise inputs, which do not hold for new points.
# - 1 point: a remedy that limits the inputs or the weights. Plain PCA earns it only with the remark that it
#   cannot help here, where all inputs have the same variance.
# ### END SOLUTION

# %% [markdown]
# ## 3. Preprocessing learns too
#
# Now real data: the responses of IT sites (recording channels) to images of objects, each seen from many
# views. We keep 100 sites, drawn at random, and read out the image's category. The default recordings are
# from Majaj et al. (2015). The lecture uses those of Bao et al. (2020), which have a similar design but other
# images, sites and categories, so expect the lecture's patterns and not its numbers.

# %%
all_sites = data.recordings()
it = all_sites.with_sites(100)
n_images, n_sites = it.responses.shape
chance = 1 / len(set(it.categories))
n_few = min(300, n_images // 2)
print(f"{it.name}: {n_images:,} images, {n_sites} sites. Categories:", ", ".join(np.unique(it.categories)))

# %% [markdown]
# ### z-scores
#
# Sites differ in their mean and spread, so we put each column $j$ on a common scale:
#
# $$z_{ij} = \frac{x_{ij} - \mu_j}{\sigma_j}.$$
#
# $\mu_j$ and $\sigma_j$ are learned from data, just as weights are. So they must come from the **training
# rows only**, and the same values then transform **every** row. Scaling before the split lets the test images
# shape the model that they are meant to test: a *leak*.
#
# For $\sigma$, divide by the number of training rows, as `np.std` does. A column that is constant over the
# training rows has $\sigma = 0$: subtract its mean and do not divide it. Do not call scikit-learn's
# `StandardScaler`.
#
# Beware of rounding. `np.std([0.1, 0.1, 0.1])` is about $10^{-17}$ and not 0, because the computed mean is not
# exactly 0.1. Dividing by it turns that error into a z-score of −1. To find a constant column, compare its
# training values themselves, or count a $\sigma$ below a small threshold, such as $10^{-8}$, as 0.


# %%
def z_score(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Every row of X, scaled by the column means and standard deviations of the training rows.

    X: (rows, columns), floats. train: (n_train,), row numbers in any order.
    Returns (rows, columns), in the order of X.
    """
    ### BEGIN SOLUTION
    known = X[train]
    centre = known.mean(axis=0)
    spread = known.std(axis=0)
    spread[np.ptp(known, axis=0) == 0] = 1
    return (X - centre) / spread
    ### END SOLUTION


# %% [markdown]
# How well does IT tell the categories apart? Each dot is one random split. The last column makes the mistake
# on purpose, on the same splits as the column before it.


# %%
def category_accuracy(n_train, seed, scale_before_split=False):
    train, _, test = split_rows(n_images, 0, n_images - n_train, np.random.default_rng(seed))
    z = z_score(it.responses, np.arange(n_images) if scale_before_split else train)
    return fit_readout(z[train], it.categories[train]).score(z[test], it.categories[test])


n_most = round(0.8 * n_images)
accuracy_most = [category_accuracy(n_most, seed) for seed in progress(range(10), "Splits")]
accuracy_few = [category_accuracy(n_few, seed) for seed in range(10)]
accuracy_scaled_first = [category_accuracy(n_few, seed, scale_before_split=True) for seed in range(10)]
plots.accuracy_dots(
    {
        f"{n_most:,} training images\n(80% of all)": accuracy_most,
        f"{n_few} training images": accuracy_few,
        f"{n_few} training images,\nscaled before the split": accuracy_scaled_first,
    },
    chance,
    title=f"{it.name}: category of held-out images",
)

# %% [markdown]
# ### Principal components
#
# Principal component analysis (PCA) replaces many correlated columns by a few. It learns a mean
# $\boldsymbol\mu$ and directions $\mathbf v_1, \mathbf v_2, \dots$, both from the **training rows only**. The
# directions have length 1: they are the eigenvectors of the training rows' covariance matrix, or equally the
# right singular vectors of those rows once $\boldsymbol\mu$ is subtracted. The *score* of any row $\mathbf x$
# on component $k$ is
#
# $$s_k = (\mathbf x - \boldsymbol\mu) \cdot \mathbf v_k .$$
#
# Return the scores of **every** row, with the component of largest training variance first. Do not rescale
# the columns of `X` or the scores. Either sign of a direction is right: the checks flip your columns where
# needed, and call them `±result`. `X` has at least two columns, and can have more columns than training rows.
# `n_components` is always below the number of training rows and at most the number of columns.
#
# Use `np.linalg.svd` or `np.linalg.eigh`, and not scikit-learn's `PCA` or `TruncatedSVD`.


# %%
def pca_scores(X: np.ndarray, train: np.ndarray, n_components: int) -> np.ndarray:
    """The scores of every row of X on the leading principal components of the training rows.

    X: (rows, columns), floats. train: (n_train,), row numbers in any order.
    Returns (rows, n_components), in the order of X.
    """
    ### BEGIN SOLUTION
    centred = X - X[train].mean(axis=0)
    directions = np.linalg.svd(centred[train], full_matrices=False).Vh
    return centred @ directions[:n_components].T
    ### END SOLUTION


# %% [markdown]
# PCA can overfit too. Components fitted to 50 images follow those images' accidents, so new images vary less
# along them (left). Fit PCA before the split, and the test rows no longer behave like new data: the gap is
# hidden (right).


# %%
def component_variances(fit_before_split, seed=0):
    rng = np.random.default_rng(seed)
    n_train = min(50, n_images // 2)
    variances = []
    for _ in range(20):
        _, train, test = split_rows(n_images, n_train, n_train, rng)
        rows = np.concatenate([train, test])
        fitted_on = np.arange(2 * n_train if fit_before_split else n_train)
        scores = pca_scores(z_score(it.responses[rows], fitted_on), fitted_on, min(20, n_sites, n_train - 1))
        variances.append([np.var(half, axis=0) for half in np.split(scores, 2)])
    return np.mean(variances, axis=0)


honest_variances, leaky_variances = component_variances(False), component_variances(True)
plots.component_spreads(
    {"Fitted on the training rows": honest_variances, "Fitted before the split": leaky_variances}
)

# %% [markdown]
# ## 4. Choosing without cheating
#
# ### k folds
#
# With few examples, a separate validation set is wasteful. Instead, deal the rows **at random** into $k$
# parts. Each *fold* validates on one part and trains on all the others, so every row is validated exactly
# once.
#
# Return a list of $k$ pairs `(train, validation)`. When $k$ does not divide $n$, the parts differ in size by
# at most one row; which ones are larger is up to you, as is the order of rows. $k$ runs from 2 to $n$ (leave
# one out). Do not call scikit-learn's `KFold`.


# %%
def k_folds(n: int, k: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """k random folds of the row numbers 0, ..., n - 1.

    Returns a list of k pairs (train, validation) of one-dimensional integer arrays.
    """
    ### BEGIN SOLUTION
    shuffled = rng.permutation(n)
    parts = np.array_split(shuffled, k)
    return [(np.setdiff1d(shuffled, part), part) for part in parts]
    ### END SOLUTION


# %%
plots.fold_map(k_folds(32, 5, np.random.default_rng(0)), n=32)

# %% [markdown]
# ### Cross-validation
#
# Each fold is a small experiment of its own, so everything that learns is fitted again inside it. For each
# fold, z-score `X` as in your `z_score`, **by that fold's training rows**, and call
#
# ```python
# score(train_inputs, train_labels, validation_inputs, validation_labels)
# ```
#
# with the scaled inputs. It fits a model and returns one number. Return those numbers, one for each fold, in
# the order of `folds`. Use the rows that each fold names: some rows of `X`, such as a test set, may be in no
# fold.


# %%
def cross_validate(
    score: Callable[..., float], X: np.ndarray, y: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """The validation score of each fold, with z-scoring fitted inside the fold.

    X: (rows, columns), floats, not yet scaled. y: (rows,), labels.
    folds: k pairs (train, validation) of row numbers. Returns (k,).
    """
    ### BEGIN SOLUTION
    results = []
    for train, validation in folds:
        scaled = z_score(X, train)
        results.append(score(scaled[train], y[train], scaled[validation], y[validation]))
    return np.array(results)
    ### END SOLUTION


# %% [markdown]
# Here is the whole procedure, with all your functions. Set the test images aside. Choose the number of
# principal components by cross-validation on the training images. Refit with that number on all of them, and
# test once.


# %%
def pca_readout(n_components):
    """A `score` that fits PCA and then a readout, both on the training inputs."""

    def score(train_inputs, train_labels, other_inputs, other_labels):
        n_train = len(train_inputs)
        reduced = pca_scores(np.vstack([train_inputs, other_inputs]), np.arange(n_train), n_components)
        return fit_readout(reduced[:n_train], train_labels).score(reduced[n_train:], other_labels)

    return score


few_rows, _, held_out = split_rows(n_images, 0, n_images - n_few, np.random.default_rng(0))
five_folds = k_folds(n_few, 5, np.random.default_rng(0))
fold_scores = {
    k: cross_validate(pca_readout(k), it.responses[few_rows], it.categories[few_rows], five_folds)
    for k in (1, 2, 4, 8, 16, 32, 64, 100)
    if k <= min(n_sites, n_few // 2)
}
chosen_components = max(fold_scores, key=lambda k: np.mean(fold_scores[k]))
(final_accuracy,) = cross_validate(
    pca_readout(chosen_components), it.responses, it.categories, [(few_rows, held_out)]
)
plots.validation_curve(fold_scores, chosen_components, final_accuracy, chance)

# %% [markdown]
# ### A leak that sees the labels
#
# Take 40 images and give them **meaningless** labels, half 0 and half 1. A common step is to keep only the
# sites that best separate the labels, here ten. We do that either inside each fold, or once on all 40 images
# before cross-validating. Each dot is a new set of images.
#
# Without the leak, the mean can lie a little *below* chance. There are exactly 20 of each label, so the label
# that is commoner in a fold's training rows, and that the readout leans toward, is the rarer one in its
# validation rows.


# %%
def select_and_score(train_inputs, train_labels, other_inputs, other_labels):
    selector = SelectKBest(k=min(10, n_sites)).fit(train_inputs, train_labels)
    readout = fit_readout(selector.transform(train_inputs), train_labels)
    return readout.score(selector.transform(other_inputs), other_labels)


def accuracy_on_nonsense(select_before_split, seed):
    rng = np.random.default_rng(seed)
    inputs, nonsense = it.responses[split_rows(n_images, 0, 40, rng)[2]], rng.permuted([0, 1] * 20)
    if select_before_split:
        inputs = SelectKBest(k=min(10, n_sites)).fit_transform(inputs, nonsense)
    return np.mean(cross_validate(select_and_score, inputs, nonsense, k_folds(40, 5, rng)))


selected_inside = [accuracy_on_nonsense(False, seed) for seed in progress(range(30), "Inside")]
selected_before = [accuracy_on_nonsense(True, seed) for seed in progress(range(30), "Before")]
plots.accuracy_dots(
    {"Sites chosen inside each fold": selected_inside, "Sites chosen before the split": selected_before},
    chance=0.5,
    title="Cross-validated accuracy on meaningless labels",
)

# %% [markdown] written="leaks" points=3
# Compare two leaks in your figures: scaling before the split (section 3) and choosing sites before the split.
# How much did each change the accuracy, and why do they differ? Why should you avoid the smaller one all the
# same?
# ### BEGIN SOLUTION
# Scaling before the split changes almost nothing here: about 0.70 either way. Choosing sites before the split
# raises accuracy on meaningless labels from about 0.5 to nearly 0.7. Scaling never sees the labels, and 300
# images already give nearly the same means and spreads as all of them. Selection does see the validation
# labels, and keeps the very sites whose noise happens to match them. The small leak is still worth avoiding:
# its size is unknown until the clean analysis is run, it can grow with few rows or with test data that have
# drifted, and a real new image is never there when the model is fitted.
#
# Rubric:
# - 1 point: both sizes read from the figures (next to nothing; about 0.2).
# - 1 point: selection uses the held-out labels, and scaling does not.
# - 1 point: a reason why the small leak is not safe in general.
# ### END SOLUTION

# %% [markdown]
# ### Choosing on the test set
#
# Choosing is a kind of fitting. We train 64 readouts, each on a random half of the sites. We try some of
# them, from 1 up to all 64, and pick the one that does best on 100 held-out images. Then we score that winner
# on the remaining held-out images, which had no say. The curves average 500 repeats.

# %%
it_z = z_score(it.responses, few_rows)
n_choosing = min(100, len(held_out) // 2)


def correct_answers(sites):
    """For each held-out image, whether a readout of these sites names its category."""
    readout = fit_readout(it_z[few_rows][:, sites], it.categories[few_rows])
    return readout.predict(it_z[held_out][:, sites]) == it.categories[held_out]


def optimism_experiment(seed=0):
    rng = np.random.default_rng(seed)
    halves = [split_rows(n_sites, 0, n_sites // 2, rng)[0] for _ in range(64)]
    correct = np.array([correct_answers(sites) for sites in progress(halves, "Readouts")])
    winners = {2**power: [] for power in range(7)}
    for _ in range(500):
        _, choosing, fresh = split_rows(len(held_out), n_choosing, len(held_out) - n_choosing, rng)
        scores = np.column_stack([correct[:, choosing].mean(axis=1), correct[:, fresh].mean(axis=1)])
        rng.shuffle(scores)
        for n_tried, results in winners.items():
            results.append(scores[scores[:n_tried, 0].argmax()])
    return {n_tried: np.mean(results, axis=0) for n_tried, results in winners.items()}


winner_accuracy = optimism_experiment()
plots.optimism(winner_accuracy, n_choosing, chance)

# %% [markdown] written="optimism" points=2
# No readout was trained on the images that chose the winner. Why is its score on them too high all the same?
# Of the gain that you would report from trying 64 readouts and not one, how much is real?
# ### BEGIN SOLUTION
# Each score on 100 images is the readout's true accuracy plus luck, and taking the highest selects for both.
# The luck does not carry over to fresh images. From 1 readout to 64, the reported score rises by about 0.09
# (0.62 to 0.72), and the score on fresh images by about 0.03 (to 0.65). So only a quarter to a third of the
# gain is real. Images that choose are a validation set, and the result needs a test set of its own.
#
# Rubric:
# - 1 point: the maximum of noisy scores selects for luck on those images.
# - 1 point: compares the rise of the two curves in the student's own figure, and finds most of the gain
#   unreal.
# ### END SOLUTION

# %% [markdown]
# ## 5. What would a readout score if there were nothing to learn?
#
# ### A shuffled-label null
#
# Shuffling the training labels cuts their link to the images and keeps everything else: the responses, the
# size of each class and the readout. The scores from many shuffles form the *null distribution*.
#
# `score(labels)` fits a readout to the training images with the labels that you give it, and returns an
# accuracy. Return its value for each of `n_shuffles` shuffles. Each is a fresh random reordering of `labels`,
# in which every order is equally likely and every label keeps its count. Pass it as a NumPy array. Do not add
# the score of the true labels to the result.


# %%
def shuffled_null(
    score: Callable[[np.ndarray], float], labels: np.ndarray, n_shuffles: int, rng: np.random.Generator
) -> np.ndarray:
    """The scores of n_shuffles random reorderings of the labels.

    labels: (n,), numbers, booleans or strings. Returns (n_shuffles,).
    """
    ### BEGIN SOLUTION
    return np.array([score(rng.permutation(labels)) for _ in range(n_shuffles)])
    ### END SOLUTION


# %% [markdown]
# ### Its p-value
#
# How often does a shuffle do **at least as well** as the true labels? With $m$ shuffles, of which $b$ score
# as high as the observed score or higher,
#
# $$p = \frac{b + 1}{m + 1}.$$
#
# The ones count the true labelling as one more arrangement, so that $p$ is never 0. Accuracies often tie, and
# a tie counts towards $b$.


# %%
def p_value(observed: float, null: np.ndarray) -> float:
    """The one-sided p-value of a score. null: (m,), the scores of the shuffles. Returns one number."""
    ### BEGIN SOLUTION
    as_good = np.sum(null >= observed)
    return float((as_good + 1) / (len(null) + 1))
    ### END SOLUTION


# %% [markdown]
# We read out animate against inanimate from all the sites, with **fewer training images than sites** and
# almost no penalty. Training accuracy is measured against the labels that the readout was given, shuffled or
# not. Test accuracy is always measured against the true ones.

# %%
n_animacy = min(102, 2 * all_sites.responses.shape[1] // 3, n_images // 4)


def animacy_experiment(n_shuffles=499, seed=0):
    rng = np.random.default_rng(seed)
    _, train, test = split_rows(n_images, n_animacy, 3 * n_animacy, rng)
    z, animate = z_score(all_sites.responses, train), all_sites.animate
    training_accuracies = []

    def score(labels):
        readout = fit_readout(z[train], labels, C=1e4)
        training_accuracies.append(readout.score(z[train], labels))
        return readout.score(z[test], animate[test])

    observed = score(animate[train])
    null = shuffled_null(score, animate[train], n_shuffles, rng)
    return {
        "true": (training_accuracies[0], observed),
        "null_train": training_accuracies[1:],
        "null_test": null,
        "majority": max(animate[test].mean(), 1 - animate[test].mean()),
        "p": p_value(observed, np.asarray(null)),
    }


print(f"{n_animacy} training images, {all_sites.responses.shape[1]} sites. Fitting 500 readouts...")
animacy = animacy_experiment()
plots.shuffle_test(**animacy)

# %% [markdown] written="shuffled_labels" points=3
# What does the training accuracy tell you about animacy in IT? Why does the shuffled readout score *below* a
# rule that ignores the neurons and always gives the commoner label? Would a small p-value alone show that the
# true readout is better than that rule?
# ### BEGIN SOLUTION
# Nothing: it is 1.00 for shuffled labels too, because with more sites than images a linear readout can fit
# any labelling. Only the test accuracy (about 0.83, against 0.62 for shuffles) shows that IT carries animacy.
# The shuffled readout says "animate" for roughly a quarter of the images, unrelated to the truth, so it is
# right about 0.75² + 0.25² ≈ 0.62 of the time. Always saying "inanimate" is right about 0.75 of the time
# (0.72 in this test set). So no: a readout that scored 0.70 would beat nearly every shuffle and still lose to
# that rule. Both baselines should be reported; here the true readout beats both.
#
# Rubric:
# - 1 point: training accuracy is uninformative, since shuffled labels are fitted perfectly too.
# - 1 point: the shuffled readout spends guesses on the rarer label, and most of those are wrong.
# - 1 point: no, because the null distribution lies mostly below the majority rule.
# ### END SOLUTION

# %% [markdown]
# ## 6. How precise is a test accuracy?
#
# ### A bootstrap interval
#
# An accuracy is the mean of one value per test image, 1 if right and 0 if wrong. Other test images would give
# another mean. The *bootstrap* imitates that: from the $n$ values, draw $n$ **with replacement** and take
# their mean. Do so `n_resamples` times. The interval is the middle `level` of those means, which leaves
#
# $$\frac{1 - \text{level}}{2}$$
#
# of them in each tail. `level` is a fraction, such as 0.95. Any of NumPy's rules for a quantile will do. The
# values can be booleans or any numbers. Do not call `scipy.stats.bootstrap`.


# %%
def bootstrap_interval(
    values: np.ndarray, n_resamples: int, rng: np.random.Generator, level: float = 0.95
) -> tuple[float, float]:
    """The percentile bootstrap interval of the mean. values: (n,). Returns (low, high), two numbers."""
    ### BEGIN SOLUTION
    means = rng.choice(values, size=(n_resamples, len(values))).mean(axis=1)
    tail = (1 - level) / 2
    low, high = np.quantile(means, [tail, 1 - tail])
    return float(low), float(high)
    ### END SOLUTION


# %% [markdown]
# One category readout stays fixed. For each size we draw ten test sets from the held-out images, and give
# each its 95% interval.


# %%
def intervals_by_size(correct, seed=0):
    rng = np.random.default_rng(seed)
    intervals = {}
    for size in (25, 50, 100, 200, 400, 800):
        if size < len(correct):
            test_sets = [split_rows(len(correct), 0, size, rng)[2] for _ in range(10)]
            intervals[size] = np.array([bootstrap_interval(correct[rows], 2000, rng) for rows in test_sets])
    return intervals


correct_with_all = correct_answers(np.arange(n_sites))
test_intervals = intervals_by_size(correct_with_all)
plots.interval_widths(test_intervals, overall=correct_with_all.mean())

# %% [markdown]
# ### A paired interval
#
# Two readouts tested on the same images tend to fail on the same hard ones. To compare them, resample **the
# same images for both**: in each resample, draw $n$ positions with replacement, and compute
#
# $$\text{mean of } a \text{ at those positions} - \text{mean of } b \text{ at those positions}.$$
#
# Return the middle `level` of those differences. `a` and `b` can be booleans or any numbers. You may call
# your `bootstrap_interval`, but not `scipy.stats.bootstrap`.


# %%
def paired_interval(
    a: np.ndarray, b: np.ndarray, n_resamples: int, rng: np.random.Generator, level: float = 0.95
) -> tuple[float, float]:
    """The paired bootstrap interval of mean(a) - mean(b).

    a, b: (n,), where a[i] and b[i] belong to the same image. Returns (low, high), two numbers.
    """
    ### BEGIN SOLUTION
    lead = a.astype(float) - b
    return bootstrap_interval(lead, n_resamples, rng, level)
    ### END SOLUTION


# %% [markdown]
# Does the readout suffer when it loses a fifth of its sites? Both versions are tested on all the held-out
# images.

# %%
n_kept = round(0.8 * n_sites)
correct_with_fewer = correct_answers(np.arange(n_kept))
separate_intervals = {
    f"{n_sites} sites": bootstrap_interval(correct_with_all, 2000, np.random.default_rng(0)),
    f"{n_kept} sites": bootstrap_interval(correct_with_fewer, 2000, np.random.default_rng(1)),
}
lead_interval = paired_interval(correct_with_all, correct_with_fewer, 2000, np.random.default_rng(2))
plots.two_readouts(separate_intervals, lead_interval)
print(f"Both right or both wrong on {np.mean(correct_with_all == correct_with_fewer):.0%} of the images.")

# %% [markdown] written="intervals" points=3
# From your widths, about how many test images would pin an accuracy down to ±0.01? What do the separate
# intervals and the paired one each suggest about the two readouts, and which should you trust?
# ### BEGIN SOLUTION
# The width falls as 1/√n and is about 0.06 at 800 images. A width of 0.02 is three times narrower, so it
# takes nine or ten times as many: 7,000 to 8,000 images. The separate intervals overlap (about 0.68 to 0.72
# and 0.66 to 0.70), which seems to leave the comparison open. The paired interval, about 0.014 to 0.039,
# excludes 0: the readout with more sites is better. Trust the paired one. The two readouts are both right or
# both wrong on about 90% of the images, so most of the luck of the test set is shared and cancels in the
# difference. Overlap of separate intervals is no evidence of equality. (On some splits the paired interval
# includes 0; mark the reading of the student's own figure.)
#
# Rubric:
# - 1 point: uses the 1/√n law to reach several thousand images.
# - 1 point: reads both panels correctly: overlap or not, and whether 0 is inside.
# - 1 point: prefers the paired interval, because the variation that both readouts share cancels.
# ### END SOLUTION

# %% [markdown]
# ## 7. Learning from five examples
#
# You can learn a new animal from a few photos. In a good representation, so can the simplest of readouts
# (Sorscher, Ganguli & Sompolinsky 2022). The *prototype* $\mathbf p_c$ of class $c$ is the mean of its
# examples, and a new point $\mathbf x$ takes the label of the nearest prototype by Euclidean distance:
#
# $$\hat y = \arg\min_c \lVert \mathbf x - \mathbf p_c \rVert .$$
#
# There are two or more classes. Their labels are integers or strings, in any order, and their numbers of
# examples can differ, down to one. Return labels, not positions. If two prototypes are equally near, either
# is right. Do not rescale the features, and do not call scikit-learn's `NearestCentroid`.


# %%
def prototype_predict(examples: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The label of the nearest class mean, for each query.

    examples: (n, features). labels: (n,). queries: (m, features). Returns (m,), values from labels.
    """
    ### BEGIN SOLUTION
    classes = np.unique(labels)
    prototypes = np.array([examples[labels == name].mean(axis=0) for name in classes])
    distances = np.linalg.norm(queries[:, None] - prototypes, axis=2)
    return classes[distances.argmin(axis=1)]
    ### END SOLUTION


# %% [markdown]
# We compare four representations of the same images: IT's responses, the pixels (grey, 32 x 32), and the 512
# late units of the network ResNet-18, trained on ImageNet or left with random weights. Each episode draws two
# objects and a few examples of each, and tests on their other views.
#
# In the default recordings, which image goes with which IT response is inferred; the sources do not state it.
# The networks take a minute or two the first time, and their responses are then saved.

# %% needs="split_rows prototype_predict"
from cpsy_core.helpers.networks import resnet18_features

pictured = data.pictured_recordings()
views = {name: np.flatnonzero(pictured.objects == name) for name in np.unique(pictured.objects)}
shown_objects = list(views)[:8]
image_grid(
    [pictured.images[views[name][view]] for view in (0, -1) for name in shown_objects],
    columns=len(shown_objects),
    title="Each column is one object, in two of its views",
)
representations = {
    "IT": pictured.responses,
    "trained ResNet-18": resnet18_features(pictured.images),
    "untrained ResNet-18": resnet18_features(pictured.images, trained=False),
    "pixels": pixel_features(pictured.images),
}


# %%
def few_shot_accuracy(features, n_examples, n_episodes=200, seed=0):
    rng = np.random.default_rng(seed)
    accuracies = []
    for _ in range(n_episodes):
        taught, asked = [], []
        for name in rng.choice(list(views), 2, replace=False):
            train, _, test = split_rows(len(views[name]), 0, len(views[name]) - n_examples, rng)
            taught.extend(views[name][train])
            asked.extend(views[name][test])
        answers = prototype_predict(features[taught], pictured.objects[taught], features[asked])
        accuracies.append(np.mean(answers == pictured.objects[asked]))
    return np.mean(accuracies)


example_counts = [n for n in (1, 2, 5, 10, 20) if n < min(map(len, views.values()))]
few_shot = {
    name: {n: few_shot_accuracy(features, n) for n in example_counts}
    for name, features in progress(representations.items(), "Representations")
}
plots.few_shot_curves(few_shot)

# %% [markdown] written="five_examples" points=2
# Rank the representations at five examples. The two networks have the same layers and the same number of
# units: what does the gap between them show? Give one reason not to read this figure as a contest between a
# network and a monkey.
# ### BEGIN SOLUTION
# IT (about 0.76) and the trained network (about 0.74) are close, and far above pixels and the untrained
# network (both about 0.53), which are still under 0.6 with 20 examples. So the layers and the number of units
# are not enough: training made a space in which views of one object lie together despite pose and background.
# It is no fair contest, because IT here is a small, noisy sample of sites out of millions of neurons, and no
# measure of what the monkey can do. The network, for its part, was trained on colour photographs and gets
# small grey renderings, though it has met some of these categories before. There are also only eight objects.
#
# Rubric:
# - 1 point: the two groups (either order within each), and the gap put down to learned weights.
# - 1 point: one sound limit of the comparison.
# ### END SOLUTION

# %% [markdown]
# ## 8. Right for the wrong reason
#
# So far, test images came from the same source as training images. A cue that works in both, such as texture,
# can then pass for knowledge of the object: a *shortcut*. Geirhos et al. (2019) set two cues against each
# other. They painted the shape of one category with the texture of another, and asked people and networks to
# name the image.
#
# $$\text{shape bias} = \frac{\text{answers that name the shape}}
# {\text{answers that name the shape} + \text{answers that name the texture}}$$
#
# Leave out trials whose shape and texture are the **same** category, since they hold no conflict. Answers
# that name **neither** cue, such as `"na"` for no answer, count in neither term. Pool all the remaining
# trials, and return a fraction from 0 to 1, or `np.nan` if none remains.


# %%
def shape_bias(shapes: np.ndarray, textures: np.ndarray, responses: np.ndarray) -> float:
    """The fraction of choices between conflicting cues that follow the shape.

    shapes, textures, responses: (trials,), category names. Returns one number.
    """
    ### BEGIN SOLUTION
    conflict = shapes != textures
    by_shape = np.sum(conflict & (responses == shapes))
    by_texture = np.sum(conflict & (responses == textures))
    decided = by_shape + by_texture
    return float(by_shape / decided) if decided else np.nan
    ### END SOLUTION


# %% [markdown]
# These are the study's own trials, from ten people and three networks. AlexNet and ResNet-50 were trained on
# ImageNet's photographs. The last network is a ResNet-50 trained on *stylized* copies of them, whose textures
# had been replaced by those of random paintings.


# %%
def bias_of(rows):
    return shape_bias(*(np.array(rows[column], dtype=str) for column in ("shape", "texture", "response")))


trials = data.cue_conflict_trials().table
observers = {
    "People": "people",
    "AlexNet": "alexnet",
    "ResNet-50": "resnet50",
    "ResNet-50,\nstylized training": "resnet50-train-60-epochs",
}
shape_biases = {label: bias_of(trials[trials["observer"] == name]) for label, name in observers.items()}
each_person = [bias_of(rows) for _, rows in trials[trials["observer"] == "people"].groupby("subject")]
plots.shape_choices(data.cue_conflict_image().image, shape_biases, each_person)

# %% [markdown] written="shortcuts" points=2
# ResNet-50 does very well on held-out ImageNet photographs. Why could no split, shuffle or bootstrap of those
# photographs have revealed what your figure shows? What does the last bar say about where the bias comes
# from?
# ### BEGIN SOLUTION
# In ordinary photographs shape and texture agree, in the test set as much as in the training set, so a
# network that relies on texture scores well on every split or resample of them. Only images of another kind,
# in which the cues conflict, show the difference: people follow the shape in 95.9% of choices, and ResNet-50
# in 22.1%. The same architecture reaches 80.6% when it is trained on images whose texture says nothing of the
# label, so the bias comes largely from the training data and is not fixed by the architecture.
#
# Rubric:
# - 1 point: held-out data from the same source share the shortcut; it takes a test out of distribution.
# - 1 point: same architecture, other training images, other bias: the data are a cause.
# ### END SOLUTION

# %% [markdown]
# ## 9. Open task: does IT know categories at all?
#
# A sceptic reads your results. "I grant that IT tells one object from another. But that is all your readout
# needs: it learns by heart which objects you call animals. Nothing in IT need make two animals more alike than
# an animal and a chair."
#
# Take the objection seriously first. Below is a **simulated** population of which it is true: each of 40 objects
# has a random pattern of its own, and the four categories are arbitrary groups of ten. Set `fooled_accuracy` to
# the accuracy with which `fit_readout` names the category there, under cross-validation with five random folds.
# Any folds will do.

# %%
from cpsy_core.helpers import simulated_studies
from cpsy_core.plots import panels

rote_responses, rote_objects, rote_categories = simulated_studies.object_population(codes_category=False, seed=0)


# %%
### BEGIN SOLUTION
def plain_score(seen, seen_labels, unseen, unseen_labels):
    return fit_readout(seen, seen_labels).score(unseen, unseen_labels)


random_folds = k_folds(len(rote_responses), 5, np.random.default_rng(0))
fooled_accuracy = np.mean(cross_validate(plain_score, rote_responses, rote_categories, random_folds))
### END SOLUTION

# %% [markdown]
# Chance is 0.25, so the usual test cannot answer the sceptic. **Design one that can.** `category_test` returns two
# accuracies: the one that you observe, and a **control**, which is what you would expect of the first if the
# sceptic were right. How you get each is up to you, and you may use any library and your earlier answers.
#
# It is tried on simulated populations like the one above, some with `codes_category=True`. Averaged over a few
# of each kind, your accuracy must exceed your control by **more than 0.2** where there is a code for category,
# and by **less than 0.15** where there is none. Every category has at least four objects, each in several views.
# Keep one call to a few seconds.


# %%
def category_test(
    responses: np.ndarray, objects: np.ndarray, categories: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    """Evidence that a population codes category, beyond telling objects apart.

    responses: (images, sites). objects, categories: (images,), names in any order.
    Returns (accuracy, control), two numbers from 0 to 1.
    """
    ### BEGIN SOLUTION
    fold_of = np.zeros(len(objects), dtype=int)
    for category in np.unique(categories):
        members = rng.permutation(np.unique(objects[categories == category]))
        for place, member in enumerate(members):
            fold_of[objects == member] = place % 4
    guesses = categories.copy()
    for fold in range(4):
        is_new = fold_of == fold
        inputs = z_score(responses, np.flatnonzero(~is_new))
        guesses[is_new] = fit_readout(inputs[~is_new], categories[~is_new]).predict(inputs[is_new])
    commonest = np.unique(categories, return_counts=True)[1].max() / len(categories)
    return np.mean(guesses == categories), commonest
    ### END SOLUTION


# %% [markdown]
# Now answer the sceptic with one figure. Apply your test to the real recordings, `it.responses`, `it.objects` and
# `it.categories`, and show whatever else a reader needs in order to trust it. `figure, ax = panels()` gives you
# Matplotlib axes in the course's style.

# %% written="category_figure" points=2
### BEGIN SOLUTION
tested = {
    "simulated,\nobjects only": (rote_responses, rote_objects, rote_categories),
    "simulated,\nwith categories": simulated_studies.object_population(True, 0),
    "IT": (it.responses, it.objects, it.categories),
}
category_results = {
    label: np.array([category_test(*population, np.random.default_rng(seed)) for seed in range(5)])
    for label, population in tested.items()
}
figure, ax = panels(width=6)
for column, (label, marker) in enumerate({"accuracy on new objects": "o", "control": "_"}.items()):
    heights = np.concatenate([pairs[:, column] for pairs in category_results.values()])
    ax.plot(np.add.outer(range(3), np.linspace(-0.15, 0.15, 5)).ravel(), heights, marker, label=label)
ax.set_xticks(range(3), list(tested))
ax.set(ylabel="accuracy", ylim=(0, 1.05), title="Five ways of dealing the objects into folds")
_ = ax.legend(loc="upper left")
# Rubric:
# - 1 point: shows IT's accuracy beside its control, with labelled axes and a key.
# - 1 point: lets a reader judge the gap, by repeats, an interval, or a population whose truth is known.
### END SOLUTION

# %% [markdown] written="category_defence" points=2
# Defend your design: why would a population that only tells objects apart fail your test? Then say what your
# result on IT shows, and name one explanation of it that your test leaves open.
# ### BEGIN SOLUTION
# I hold out whole objects, so knowing an object by heart is no help: without a shared code the readout can only
# guess, as it does on the first simulated population. (Also sound: keep the random folds, and as the control deal
# whole objects into made-up categories.) IT scores about 0.7 on new objects, against a control of 0.125, so objects
# of a category do evoke similar responses. That is less than the 0.8 of random splits, so the sceptic had a point
# too. The likeness could still be one of shape or brightness, with no concept of "animal" behind it.
#
# Rubric:
# - 1 point: explains how the design removes, or equals out, what the views of one object share.
# - 1 point: a conclusion that follows from the student's figure, and one rival that is really left open.
# ### END SOLUTION

# %% [markdown]
# ## Sources
#
# - Bao, She, McGill & Tsao (2020), *Nature*: the lecture's IT recordings.
# - Bishop (2006), *Pattern Recognition and Machine Learning*, chapter 1: the curve.
# - Geirhos et al. (2019), *ICLR*: the cue-conflict image and trials.
# - Majaj, Hong, Solomon & DiCarlo (2015), *Journal of Neuroscience*: the default IT recordings.
# - Sorscher, Ganguli & Sompolinsky (2022), *PNAS*: prototypes from few examples.
# - T. Serre, CPSY 1291, Brown University: the lecture that these experiments follow.
