# %% [markdown]
# # Regularization: from a wild curve to a model of a neuron
#
# **Can the units of an artificial network predict how a site in a monkey's visual cortex responds to a
# picture that the model has never seen?** The model is only a weighted sum. But it has 512 weights and a
# few hundred pictures to learn them from, which is enough freedom to fit every accident of the recording.
# *Regularization* gives up some fit to the training data in order to do better on new data. Here it makes
# the difference between a useless model of a neuron and a good one.
#
# You will learn to
# - fit ridge regression, and relate its penalty to early stopping and weight decay;
# - choose the penalty by cross-validation, and score the choice on data that had no part in it;
# - build an encoding model of visual area V4, set it against the noise ceiling, and make it sparse;
# - write dropout and three augmentations, and say when each one helps.
#
# **Time:** about four hours. Every function takes NumPy arrays and must leave them unchanged.

# %% [markdown]
# **The open task** at the end takes about 40 minutes. To make room for it, you may skip the two experiments that
# no question needs: "The interpolation peak" in section 4, and "When dropout beats decay" in section 6.

# %%
from functools import partial

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cpsy_core import data
from cpsy_core.helpers import networks
from cpsy_core.helpers.generalization import noisy_sine
from cpsy_core.helpers.moons import MoonNetworks
from cpsy_core.helpers.regularization import (
    after_steps,
    flower,
    inked,
    powers,
    train_on_digits,
    train_readout,
)
from cpsy_core.plots import Slider, explore, image_grid, progress
from cpsy_core.plots import regularization as plots

# %% [markdown]
# ## 1. A penalty on the weights
#
# A polynomial of degree 9 can pass through 10 noisy points, but it needs huge coefficients to do so.
# *Ridge regression* makes large weights costly. It finds the weights $\mathbf{w}$ and intercept $b$ that
# minimise
#
# $$\sum_{i=1}^{n} (y_i - \mathbf{x}_i \cdot \mathbf{w} - b)^2 + \lambda \lVert \mathbf{w} \rVert^2 .$$
#
# The error is a **sum** over the rows, and the intercept is **free**: a neuron's mean response is nothing to
# be penalised for. (The lecture's polynomial penalises its constant term too, so its fits differ a little.)
#
# A free intercept makes the fit pass through the means $(\bar{\mathbf{x}}, \bar{y})$. So subtract each
# column's mean from $X$ to get $X_c$, and the mean of $\mathbf{y}$ to get $\mathbf{y}_c$. Setting the
# gradient to zero then gives
#
# $$(X_c^\top X_c + \lambda I)\, \mathbf{w} = X_c^\top \mathbf{y}_c , \qquad
# b = \bar{y} - \bar{\mathbf{x}} \cdot \mathbf{w} .$$
#
# Write `ridge_fit`. Do not rescale the columns. There may be more features than rows, and `lam` is 0 only
# when the solution is unique without a penalty. `np.linalg.solve` is more accurate than inverting a matrix.
# Do not call scikit-learn's `Ridge`, `RidgeCV` or `ridge_regression`.


# %%
def ridge_fit(X: np.ndarray, y: np.ndarray, lam: float) -> tuple[np.ndarray, float]:
    """Minimise the summed squared error plus lam * |weights|^2, with a free intercept.

    X: (n, d) features. y: (n,) targets. lam: the penalty, 0 or more.
    Returns weights (d,) and the intercept, so that X @ weights + intercept predicts y.
    """
    ### BEGIN SOLUTION
    x_mean, y_mean = X.mean(axis=0), y.mean()
    centred = X - x_mean
    weights = np.linalg.solve(centred.T @ centred + lam * np.eye(X.shape[1]), centred.T @ (y - y_mean))
    return weights, y_mean - x_mean @ weights
    ### END SOLUTION


# %% [markdown]
# The data are simulated: 10 points of $\sin 2\pi x$ plus noise with standard deviation 0.3, so no model can
# expect a test RMSE below 0.3. The features are $x, x^2, \dots, x^9$. Samples of 10 points differ a lot, so
# we show a typical one: among seeds 0 to 100, its test RMSE without a penalty is the median.

# %%
x_train, y_train = noisy_sine(10, np.random.default_rng(55))
x_test, y_test = noisy_sine(2000, np.random.default_rng(2000))


def summary(weights, intercept):
    """Training RMSE, test RMSE and the norm of the weights."""
    train = root_mean_squared_error(y_train, powers(x_train) @ weights + intercept)
    test = root_mean_squared_error(y_test, powers(x_test) @ weights + intercept)
    return train, test, np.linalg.norm(weights)


def ridge_curve(lam):
    weights, intercept = ridge_fit(powers(x_train), y_train, lam)
    train, test, norm = summary(weights, intercept)
    title = f"λ = {lam:.2g},  ‖w‖ = {norm:.3g}\nRMSE: training {train:.2f}, test {test:.2f}"
    return {title: lambda x: powers(x) @ weights + intercept}


plots.curves(x_train, y_train, ridge_curve(0) | ridge_curve(1e-7) | ridge_curve(1e-3) | ridge_curve(1))

# %% [markdown]
# Move the slider. Over what range of $\lambda$ does the fit stay close to the true curve?

# %%
explore(lambda lam: plots.curves(x_train, y_train, ridge_curve(lam)), lam=Slider(1e-14, 100, 1e-4, log=True))

# %% [markdown] written="reading_the_penalty" points=2
# Describe what happens to the training RMSE, the test RMSE and $\lVert \mathbf{w} \rVert$ as $\lambda$ grows.
# Why can the training RMSE not be used to choose $\lambda$? What curve does the fit approach as
# $\lambda \to \infty$?
# ### BEGIN SOLUTION
# The training RMSE rises steadily, from 0.00 to 0.61, and the norm falls from hundreds of thousands to
# below 1. The test RMSE is U-shaped: 0.62 with no penalty, where the curve swings between the points, 0.36 at
# $\lambda = 10^{-3}$, and 0.62 again at $\lambda = 1$, where it is too stiff to follow the sine. The training
# RMSE is always lowest at $\lambda = 0$, so it would always choose no penalty. As $\lambda \to \infty$ the
# weights vanish and the free intercept remains: a flat line at the mean of the training targets.
#
# Rubric:
# - 1 point: training error rises and the norm falls, while test error falls and then rises.
# - 1 point: training error always prefers $\lambda = 0$, and the limit is the mean of $y$ (not zero).
# ### END SOLUTION

# %% [markdown]
# ## 2. Stopping early is a penalty too
#
# Now drop the penalty and fit the same polynomial by gradient descent, starting from zero. Descent moves fast
# in directions where the loss is steep, and very slowly in the shallow ones. `after_steps` has a formula for
# where it is after any number of steps, so we can follow it much further than a loop could.

# %%
step_counts = np.geomspace(1, 1e16, 97).round()
penalties = np.geomspace(1e-14, 10, 91)
by_penalty = np.array([summary(*ridge_fit(powers(x_train), y_train, lam)) for lam in penalties])
by_steps = np.array([summary(*after_steps(powers(x_train), y_train, steps)) for steps in step_counts])
plots.two_paths(step_counts, by_steps, penalties, by_penalty)
print(f"Lowest test RMSE: {by_steps[:, 1].min():.2f} stopping early, {by_penalty[:, 1].min():.2f} with ridge")

# %% [markdown] written="early_stopping" points=2
# Use the three panels to argue that the number of steps acts like a penalty. Do more steps correspond to a
# larger or a smaller $\lambda$? In a real study, which data would tell you when to stop?
# ### BEGIN SOLUTION
# The first two panels have the same shape: training error keeps falling, while test error dips to about 0.35
# and then climbs above 0.7, to end at 0.62. More steps correspond to a smaller $\lambda$. Against the weight
# norm the two test curves nearly coincide, so both methods work by limiting how far the weights get from
# zero. Descent fits the broad shape first, and reaches the shallow directions that bend the curve through the
# noise only much later. The stopping point is a hyperparameter: choose it on validation data, and keep the
# test set for the final score.
#
# Rubric:
# - 1 point: more steps act as a smaller $\lambda$, argued from the matching curves or from the norm.
# - 1 point: validation data, not the training or test data.
# ### END SOLUTION

# %% [markdown]
# ## 3. Without a penalty, a readout never settles
#
# A logistic readout names an image's category from 100 IT sites. With only 300 training images it can get
# every one right: the training set is *separable*. We train it twice, on the mean cross-entropy alone and
# with $\lambda \lVert \mathbf{w} \rVert^2$ added. In PyTorch's `SGD` that penalty is `weight_decay`
# $= 2\lambda$.
#
# The default recordings (Majaj et al. 2015) are not the lecture's (Bao et al. 2020), so expect the same
# patterns with other numbers.
#
# **The next cell is slow:** it takes 40,000 steps, so allow up to a minute.

# %%
population = data.recordings().with_sites(100)
readouts = {
    "no penalty": train_readout(population.responses, population.categories, lam=0),
    "λ = 0.01": train_readout(population.responses, population.categories, lam=0.01),
}
plots.weight_growth(readouts)
for name, run in readouts.items():
    print(
        f"{name:>10}: ‖w‖ = {run.norm[-1]:.1f}, accuracy {run.train_accuracy[-1]:.3f} in training "
        f"and {run.test_accuracy[-1]:.3f} held out, held-out cross-entropy {run.test_loss[-1]:.2f}"
    )

# %% [markdown] written="growing_weights" points=2
# Why do the unpenalised weights keep growing after every training image is classified correctly, and why do
# the penalised ones stop? Compare the two readouts' held-out accuracy, and then their held-out cross-entropy.
# What do the two scores say about the unpenalised one?
# ### BEGIN SOLUTION
# Once every training image is on the right side, scaling up the weights pushes each correct probability
# closer to 1, so the cross-entropy always falls a little further and no finite weights are best. The norm is
# 16.6 after 20,000 steps and still rising. With the penalty, the cost of longer weights soon outweighs that
# gain, and the norm settles at 4.7. Scaling changes confidence but not the winning category, so held-out
# accuracy is similar (0.68 and 0.70). But the cross-entropy is 1.67 against 0.85: the unpenalised readout is
# overconfident, and pays heavily for each confident error.
#
# Rubric:
# - 1 point: on separable data, longer weights always lower the loss, until a penalty's cost balances the gain.
# - 1 point: overconfidence, since accuracy ignores confidence and cross-entropy does not.
# ### END SOLUTION

# %% [markdown]
# ## 4. An encoding model of V4
#
# A readout goes from neurons to the stimulus. An *encoding model* goes the other way: it predicts a neuron's
# response from features of the image. Our features are the 512 late units of ResNet-18, a network that was
# trained to name objects and has never seen a neural recording.
#
# The responses are from V4, an area midway along the pathway for recognising objects. Cowley et al. (2023)
# showed a monkey each of these images 6 to 10 times. A response is a site's mean spike count over those trials.

# %%
v4 = data.v4_recordings()
shown = np.linspace(0, len(v4.images) - 1, 8).astype(int)
image_grid(v4.images[shown], v4.categories[shown])
print(f"{len(v4.images)} images, {v4.responses.shape[1]} recorded sites")

# %% [markdown]
# ### Scoring a prediction
#
# $R^2$ compares a model's squared error with that of always predicting the mean response:
#
# $$R^2 = 1 - \frac{\sum_i (y_i - \hat{y}_i)^2}{\sum_i (y_i - \bar{y})^2} .$$
#
# Here $\bar{y}$ is the mean of the responses that are being scored. A perfect prediction gets 1, and on
# held-out data a bad one can get less than 0. It is not the squared correlation.
#
# Write `r_squared`. For two vectors it returns one number. For two tables it scores each column on its own,
# even if there is only one. No column of `y` is constant. Do not call scikit-learn's `r2_score`.


# %%
def r_squared(y: np.ndarray, predicted: np.ndarray) -> float | np.ndarray:
    """The share of the variance of y that the predictions account for.

    y, predicted: both (images,), or both (images, sites).
    Returns one number, or (sites,).
    """
    ### BEGIN SOLUTION
    error = ((y - predicted) ** 2).sum(axis=0)
    baseline = ((y - y.mean(axis=0)) ** 2).sum(axis=0)
    return 1 - error / baseline
    ### END SOLUTION


# %% [markdown]
# First, a survey of all the sites with scikit-learn, which fits them together. It deals the images into five
# folds and predicts each fold from the other four. You will then build the same analysis yourself for the
# best V4 site, and should arrive at the same number.
#
# For comparison we also survey inferior temporal cortex (IT), the next area along. (The lecture reaches 0.69
# there, at one site of other recordings with about twice as many images.) **In the default data, the pairing of
# images with IT responses is inferred**: those are from Majaj et al. (2015), and neither source says which image
# goes with which row. The evidence for our pairing is that shuffling the images within each block of 40 views of
# one object drops the median $R^2$ from 0.19 to 0.03. The V4 pairing is the authors' own, so we go on with V4.
#
# **The next cell is slow.** The network takes a minute or so the first time, and its features are then saved. Every
# site is fitted five times, which takes up to half a minute.

# %% needs="r_squared"
pictured_it = data.pictured_recordings()
features, it_features = networks.resnet18_features(v4.images), networks.resnet18_features(pictured_it.images)
lambdas = np.logspace(-2, 5, 15)


def five_folds(n_images):
    """(n_images,): the number of the fold that each image is in."""
    numbers = np.empty(n_images, dtype=int)
    for number, (_, rows) in enumerate(KFold(5, shuffle=True, random_state=0).split(numbers)):
        numbers[rows] = number
    return numbers


def survey(X, responses):
    model = make_pipeline(StandardScaler(), RidgeCV(lambdas, alpha_per_target=True))
    predicted = cross_val_predict(model, X, responses, cv=PredefinedSplit(five_folds(len(X))))
    return np.asarray(r_squared(responses, predicted.reshape(responses.shape)))


varying = np.flatnonzero(np.ptp(pictured_it.responses, axis=0))  # a site that never varies has no R²
v4_scores, it_scores = survey(features, v4.responses), survey(it_features, pictured_it.responses[:, varying])
site = v4_scores.argmax()
plots.site_scores({v4.name: v4_scores, pictured_it.name: it_scores})
print(f"{v4.name}: median R² {np.median(v4_scores):.2f}, best {v4_scores.max():.2f} at site {site}")
print(f"{pictured_it.name}: median R² {np.median(it_scores):.2f}, best {it_scores.max():.2f}")

# %% [markdown]
# ### Choosing the penalty
#
# *Leave-one-out* cross-validation predicts each row from a ridge fit to all the other rows, and averages the
# $n$ squared errors. The whole fit does without the row, the intercept included.
#
# That sounds like $n$ fits for each $\lambda$, but for ridge one is enough. Fit all the rows, and enlarge
# each residual according to the row's *leverage* $h_i$, which says how strongly $y_i$ pulls on its own
# prediction:
#
# $$\text{LOO}(\lambda) = \frac{1}{n} \sum_{i=1}^{n} \left( \frac{y_i - \hat{y}_i}{1 - h_i} \right)^2 , \qquad
# h_i = \frac{1}{n} + \mathbf{x}_{c,i}^\top (X_c^\top X_c + \lambda I)^{-1} \mathbf{x}_{c,i} .$$
#
# Here $\mathbf{x}_{c,i}$ is row $i$ of $X_c$, and the $1/n$ is the pull through the intercept. This is exact.
#
# Write `ridge_cv`. It finds the leave-one-out error of each penalty, picks the penalty with the lowest error,
# and fits all the rows with it. The model is that of `ridge_fit`, which you may call.
# - The penalties are positive and come in any order. Keep that order in `loo_mse`.
# - If penalties tie, any of them is right. There may be more features than rows.
# - The formula and $n$ refits both get full marks. With refits, though, the experiments below take many
#   minutes in place of seconds.
# - Your results will agree with scikit-learn's `RidgeCV`, which you may not call.


# %%
def ridge_cv(
    X: np.ndarray, y: np.ndarray, lambdas: np.ndarray
) -> tuple[float, np.ndarray, float, np.ndarray]:
    """Ridge regression with the penalty chosen by leave-one-out cross-validation.

    X: (n, d) features. y: (n,) targets. lambdas: (m,) penalties to try.
    Returns
        best_lambda: the entry of lambdas with the lowest leave-one-out error
        weights: (d,), fitted to all n rows with best_lambda
        intercept: one number, from the same fit
        loo_mse: (m,), the leave-one-out mean squared error of each penalty
    """
    ### BEGIN SOLUTION
    n, d = X.shape
    centred = X - X.mean(axis=0)
    gram = centred.T @ centred
    errors = []
    for lam in lambdas:
        to_weights = np.linalg.solve(gram + lam * np.eye(d), centred.T)
        leverage = 1 / n + np.einsum("ij,ji->i", centred, to_weights)
        residuals = y - y.mean() - centred @ (to_weights @ y)
        errors.append(np.mean((residuals / (1 - leverage)) ** 2))
    loo_mse = np.array(errors)
    best_lambda = lambdas[np.argmin(loo_mse)]
    weights, intercept = ridge_fit(X, y, best_lambda)
    return best_lambda, weights, intercept, loo_mse
    ### END SOLUTION


# %% [markdown]
# We set one fold aside, z-score the units on the other four, and let your function choose $\lambda$ there.
# The held-out curve only shows what the penalty does. It has no part in the choice.

# %%
response, folds = v4.responses[:, site], five_folds(len(features))
scaler = StandardScaler().fit(features[folds != 0])
seen_units, seen_response = scaler.transform(features[folds != 0]), response[folds != 0]
new_units, new_response = scaler.transform(features[folds == 0]), response[folds == 0]


def both_scores(weights, intercept):
    """R² on the training images and on the held-out ones."""
    pairs = (seen_units, seen_response), (new_units, new_response)
    return [r_squared(recorded, units @ weights + intercept) for units, recorded in pairs]


site_lambda, site_weights, site_intercept, site_loo = ridge_cv(seen_units, seen_response, lambdas)
site_curve = np.array([both_scores(*ridge_fit(seen_units, seen_response, lam)) for lam in lambdas])
site_r2 = both_scores(site_weights, site_intercept)
plots.penalty_curve(lambdas, site_loo, site_curve, site_lambda)
print(f"{seen_units.shape[1]} weights, fitted to {len(seen_units)} training images")
print(f"λ = {lambdas[0]:.3g}: R² {site_curve[0, 0]:.2f} in training, {site_curve[0, 1]:.2f} held out")
print(f"λ = {site_lambda:g}: R² {site_r2[0]:.2f} in training, {site_r2[1]:.2f} held out")

# %% [markdown] written="reading_the_lambda_curve" points=3
# With the weakest penalty, what are the training and the held-out $R^2$, and what does the sign of the second
# mean? Explain both from the number of weights and of training images. Did leave-one-out find a good
# $\lambda$, and why should you not simply take the peak of the held-out curve?
# ### BEGIN SOLUTION
# At $\lambda = 0.01$ the training $R^2$ is 1.00 and the held-out $R^2$ about $-24$, far below the axis. A
# negative value means worse than always predicting the mean. With 512 weights for 512 training images the
# model can just reproduce any responses, noise included: this is the interpolation peak. Leave-one-out picks
# $\lambda = 1000$, at the top of the held-out curve (0.70 in training, 0.61 held out), without seeing those
# images. Taking the top itself would fit $\lambda$ to the held-out images, and their score would then be
# optimistic.
#
# For the marker: a notebook that models the best IT site gets $-22$, and then 0.67 and 0.54.
#
# Rubric:
# - 1 point: reads both values, and explains a negative $R^2$.
# - 1 point: about as many weights as images, so the noise is fitted. The term "interpolation peak" is not needed.
# - 1 point: the choice is near the peak, and choosing on held-out data would bias the reported score.
# ### END SOLUTION

# %% [markdown]
# ### The interpolation peak
#
# A score that far below zero is no bug, and it is not typical of overfitting either. This model sits at the
# worst possible size. With fewer weights than images, a fit has to average over the noise. With **just as
# many**, there is barely a way to pass through every response (to *interpolate*), and it takes huge weights that
# cancel on the training images and on no others. With more weights still there are many such ways, and even a
# tiny penalty picks the one with the smallest weights, so the error falls again. That is called *double descent*.
#
# To see both sides of the peak, we keep every second training image, and give the model more and more units.

# %%
half_units, half_response = seen_units[::2], seen_response[::2]
unit_counts = np.arange(16, half_units.shape[1] + 1, 16)


def score_with(n_units, lam):
    weights, intercept = ridge_fit(half_units[:, :n_units], half_response, lam)
    return r_squared(new_response, new_units[:, :n_units] @ weights + intercept)


peak_scores = {
    f"λ = {lam:g}": np.array([score_with(n_units, lam) for n_units in unit_counts])
    for lam in (lambdas[0], site_lambda)
}
plots.interpolation_peak(unit_counts, peak_scores, len(half_units))
for name, by_count in peak_scores.items():
    worst = by_count.argmin()
    print(
        f"{name}: held-out R² is lowest with {unit_counts[worst]} units ({by_count[worst]:.2f}), "
        f"and {by_count[-1]:.2f} with all {unit_counts[-1]}"
    )

# %% [markdown]
# The peak has moved with the number of images. So with all 512 units and a weak penalty, *half* of the images
# give a better model than all of them did. The lecture's weakest fit, with 980 images, is clear of the peak on
# the other side, and scores 0.28. With a well-chosen penalty there is no peak to avoid.

# %% [markdown]
# ### Nested cross-validation
#
# One held-out fold gives a noisy score. *Nested* cross-validation holds out each fold in turn (the outer
# loop) and repeats everything that learns from data without it, including the choice of $\lambda$ (the inner
# loop).
#
# Write `nested_cv`. `folds[i]` is the fold of row $i$, a whole number from 0 to $k - 1$. Folds can differ in
# size, and their rows can be anywhere. For each fold, the training rows are those of all the other folds:
# 1. Z-score each feature with the mean and standard deviation of the training rows (NumPy's default, which
#    divides by $n$). If a unit is silent on all of them, its standard deviation is 0: divide by 1 instead.
#    Leave `y` as it is.
# 2. Choose $\lambda$ and fit the model on the training rows, with `ridge_cv`.
# 3. Predict the fold's own rows, scaled with the same means and standard deviations.
#
# You may use `StandardScaler`, but not `cross_val_predict` or `cross_validate`.


# %%
def nested_cv(
    X: np.ndarray, y: np.ndarray, lambdas: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Predict every row with a model whose scaling, penalty and weights never saw that row's fold.

    X: (n, d) features. y: (n,) targets. lambdas: (m,) penalties to try. folds: (n,) from 0 to k - 1.
    Returns
        predictions: (n,), in the order of the rows of X
        chosen: (k,), the penalty that was chosen with fold 0, 1, ... held out
    """
    ### BEGIN SOLUTION
    predictions, chosen = np.empty(len(y)), []
    for fold in np.unique(folds):
        held_out = folds == fold
        mean, sd = X[~held_out].mean(axis=0), X[~held_out].std(axis=0)
        z = (X - mean) / np.where(sd == 0, 1, sd)
        lam, weights, intercept, _ = ridge_cv(z[~held_out], y[~held_out], lambdas)
        predictions[held_out] = z[held_out] @ weights + intercept
        chosen.append(lam)
    return predictions, np.array(chosen)
    ### END SOLUTION


# %% [markdown]
# As a control, we also shuffle the responses across images, which leaves nothing to predict.
#
# **The next cell is slow:** it calls your `ridge_cv` ten times. Allow up to a minute with the leverage
# formula, and far longer with refits.

# %%
shuffled_response = np.random.default_rng(0).permutation(response)
nested_prediction, nested_lambdas = nested_cv(features, response, lambdas, folds)
control_prediction, control_lambdas = nested_cv(features, shuffled_response, lambdas, folds)
nested_r2 = r_squared(response, nested_prediction)
control_r2 = r_squared(shuffled_response, control_prediction)
plots.predicted_against_recorded(
    {
        f"Site {site}: $R^2$ = {nested_r2:.2f}": (response, nested_prediction),
        f"Responses shuffled: $R^2$ = {control_r2:.2f}": (shuffled_response, control_prediction),
    }
)
print(f"Site {site}: your R² is {nested_r2:.3f}, and scikit-learn's was {v4_scores[site]:.3f}")
print("λ in each fold:", *(f"{lam:g}" for lam in nested_lambdas))
print("after shuffling:", *(f"{lam:g}" for lam in control_lambdas))

# %% [markdown] written="what_the_model_shows" points=3
# Which penalties were chosen after shuffling, and why is that the right response to such data? A colleague
# wants to report your site's $R^2$ as "how well ResNet-18 explains V4". Give one reason why that number is
# too high for this claim, and one reason why even a perfect model of the site would score below 1.
# ### BEGIN SOLUTION
# After shuffling, each fold picks one of the two strongest penalties (about 30,000 or 100,000, against 1,000
# for the real responses). That shrinks the weights to almost nothing, so the model predicts the mean, which
# is the best that can be done, and $R^2$ is about 0. The site's 0.57 is too high a summary of V4 because we
# picked the best of 50 sites by this same score: the median is 0.19. (Also right: training and held-out
# images show the same eight objects, so new objects are untested.) A perfect model would still score below 1
# because the recorded responses contain trial-to-trial noise that no function of the image can predict.
#
# For the marker: a notebook that models IT has 0.50, the best of 168 sites. The reasons are the same.
#
# Rubric:
# - 1 point: very strong penalties, which reduce the model to the mean.
# - 1 point: selection of the best site, or the same objects on both sides of the split.
# - 1 point: noise in the recordings sets a ceiling. Its value is not needed.
# ### END SOLUTION

# %% [markdown]
# ### The noise ceiling
#
# Show a site the same image twice, and it fires a different number of spikes. Averaging shrinks that noise but
# leaves some: if an image's $m$ trials have variance $s^2$, their mean is off by a variance of $s^2 / m$. No
# function of the image can predict that part, so the $R^2$ that a perfect model can expect is
#
# $$\text{ceiling} = 1 - \frac{\text{mean over images of } s^2 / m}
# {\text{variance over images of the mean response}} .$$
#
# `v4.noise_variance` holds the numerator for each site, measured on the authors' single trials. Dividing $R^2$ by
# the ceiling gives the share of the *explainable* variance that the model explains. The IT responses come
# already averaged, so they have no ceiling here, and equal scores in the two areas need not mean equally good models.

# %%
ceilings = 1 - v4.noise_variance / v4.responses.var(axis=0, ddof=1)
explained = v4_scores / ceilings
plots.against_ceiling(ceilings, v4_scores, site, v4.name)
print(f"Ceilings run from {ceilings.min():.2f} to {ceilings.max():.2f}, median {np.median(ceilings):.2f}")
print(f"Site {site}: R² {v4_scores[site]:.2f} of a possible {ceilings[site]:.2f}, or {explained[site]:.0%}")
print(f"The median site: {np.median(explained):.0%} of its ceiling")

# %% [markdown]
# The gap from the solid line up to 1 is noise. The gap from a point up to that line is what a better model, or
# more training images, could still gain. For most V4 sites, the second gap is the larger.

# %% [markdown]
# ## 5. L1: a penalty that picks units
#
# Ridge makes weights small, but never zero: its pull fades as a weight shrinks. The L1 penalty,
# $\lambda \sum_j |w_j|$, pulls with the same force however small the weight is. It has a corner at zero,
# where plain gradient descent would jump back and forth, so a step with learning rate $\eta$ has two stages:
# 1. Take an ordinary step against the gradient $\mathbf{g}$ of the error alone:
#    $\mathbf{u} = \mathbf{w} - \eta\, \mathbf{g}$.
# 2. Move each entry toward zero by $\eta \lambda$, and **stop at zero** if it would cross:
#
# $$w_j \leftarrow \begin{cases} u_j - \eta\lambda & \text{if } u_j > \eta\lambda \\
# u_j + \eta\lambda & \text{if } u_j < -\eta\lambda \\ 0 & \text{otherwise.} \end{cases}$$
#
# Write `l1_step`. Repeating it solves the regression that is known as the *lasso*.


# %%
def l1_step(weights: np.ndarray, gradient: np.ndarray, lr: float, lam: float) -> np.ndarray:
    """One step of descent on an error plus lam * sum(|weights|).

    weights: (d,). gradient: (d,), of the error without the penalty. lr: above 0. lam: 0 or more.
    Returns the new weights, (d,).
    """
    ### BEGIN SOLUTION
    moved = weights - lr * gradient
    return np.sign(moved) * np.maximum(np.abs(moved) - lr * lam, 0)
    ### END SOLUTION


# %% [markdown]
# We fit the same site on the same training images. The error is now half the mean squared error, so these
# penalties are not on ridge's scale. We start with one that keeps every weight at zero and then weaken it.
#
# **The next cell can be slow:** it takes 26,000 of your steps, so allow up to half a minute.

# %%
unit_covariance = seen_units.T @ seen_units / len(seen_units)
with_response = seen_units.T @ seen_response / len(seen_units)
safe_lr = 1 / np.linalg.eigvalsh(unit_covariance).max()
l1_penalties = np.abs(with_response).max() * np.geomspace(1.01, 0.01, 13)

l1_fits, current = [], np.zeros(seen_units.shape[1])
for l1_penalty in progress(l1_penalties, "L1 fits"):
    for _ in range(2000):
        current = l1_step(current, unit_covariance @ current - with_response, safe_lr, l1_penalty)
    l1_fits.append(np.array(current))

units_used = np.count_nonzero(l1_fits, axis=1)
l1_scores = np.array([both_scores(fit, seen_response.mean())[1] for fit in l1_fits])
example = np.abs(units_used - 40).argmin()
plots.sparsity(site_weights, l1_fits[example], units_used, l1_scores, site_r2[1])
print(f"Held-out R²: {l1_scores[example]:.2f} with {units_used[example]} units, {site_r2[1]:.2f} with ridge")

# %% [markdown] written="sparse_or_dense" points=2
# How does the L1 model's held-out $R^2$ change with the number of units that it uses, and how does it compare
# with ridge? May you conclude that the units that it drops carry no information about this site?
# ### BEGIN SOLUTION
# The score rises steeply with the first few units, and 35 already give 0.55, against ridge's 0.61. It draws
# level with ridge at around 100 units, and falls as the penalty gets too weak. (One held-out fold is too little
# to rank the two, and the peak is picked on that fold.) The dropped units may well be informative. Network
# units are correlated, and L1 keeps one of a similar group and drops the others, where ridge spreads the
# weight across them. Other training images could select other units.
#
# For the marker: at the best IT site, about 15 units match ridge's 0.54, and the peak is near 0.59.
#
# Rubric:
# - 1 point: a rise and then a fall, with a small share of the units doing about as well as ridge.
# - 1 point: no, because a unit can be dropped for being redundant with a kept one.
# ### END SOLUTION

# %% [markdown]
# ## 6. Dropout
#
# *Dropout* switches off a random set of hidden units at every training step, so that no unit can rely on any
# other. Each activation $a$ becomes
#
# $$\begin{cases} 0 & \text{with probability } p \\ a / (1 - p) & \text{otherwise,} \end{cases}$$
#
# which is still $a$ on average. **At test time dropout does nothing**: all units are on, at their own size.
# This is how `torch.nn.Dropout` works, where `model.train()` and `model.eval()` switch between the two modes.
#
# Write `dropout`, for an array of any shape and $0 \le p < 1$. Every entry gets its own independent draw,
# fresh on each call. Draw from `rng`, with any of its methods. Do not call PyTorch's dropout.


# %%
def dropout(activations: np.ndarray, p: float, training: bool, rng: np.random.Generator) -> np.ndarray:
    """Dropout in training, and the activations as they are at test time.

    activations: any shape. p: the probability that an entry is switched off.
    Returns an array of the same shape.
    """
    ### BEGIN SOLUTION
    if not training:
        return activations
    keep = rng.random(activations.shape) >= p
    return activations * keep / (1 - p)
    ### END SOLUTION


# %% [markdown]
# A network with two hidden layers of 32 units learns two simulated moons from 30 points, with 15% of the
# labels flipped (rounded up to 5). Held-out points keep their true labels. So small a sample can be lucky, so
# each condition trains eight networks, each on its own sample. The top row shows the first one: the deeper
# the colour, the more confident its answer.
#
# **Do not expect the lecture's ranking.** There, dropout ends ahead of weight decay, at 0.27 against 0.44. Here a
# correct `dropout` ends well behind it, at about 0.6 to 1.0, depending on how you draw from `rng`. We find out
# why after the question.
#
# **The next cell is the slowest:** it trains 32 networks, so allow up to three minutes.

# %%
moon_dropout = partial(dropout, p=0.5, rng=np.random.default_rng(0))
moon_dropout(np.ones(3), training=True)  # an unfinished dropout stops the cell here, before any training
moon_runs = {
    "no regularization": MoonNetworks(),
    "weight decay 0.01": MoonNetworks(decay=0.01),
    "dropout 0.5": MoonNetworks(dropout=moon_dropout),
    "200 points": MoonNetworks(n_points=200),
}
plots.moons(moon_runs)

moon_results = {name: run.held_out() for name, run in moon_runs.items()}
moon_results["dropout left on at test"] = moon_runs["dropout 0.5"].held_out(training=True)
for name, (losses, correct) in moon_results.items():
    print(f"{name:>23}: held-out loss {losses.mean():.2f}, accuracy {correct.mean():.2f}")

# %% [markdown] written="three_remedies" points=3
# Why does the unregularized held-out loss fall and then rise? Rank the three remedies by their final loss,
# and say how far the single networks let you trust that ranking. What does leaving dropout on at test time
# do, and why?
# ### BEGIN SOLUTION
# The network first learns the broad shape of the moons, and the loss falls to about 0.4. It then bends its
# boundary around the flipped points and grows confident there, and the loss climbs to about 1.2, worse than
# chance, although accuracy is still 0.82. Weight decay and 200 points end lowest, both near 0.3, and are too
# close to rank from eight networks. Dropout (0.6 to 1.0, depending on the draws) helps less, and varies widely
# between networks. Left on at test time, it silences a random half of the units for each point, so the
# answers become noisy: the loss rises and accuracy falls by a few points.
#
# Rubric:
# - 1 point: the shape is learned first, and the wrong labels are memorised later.
# - 1 point: a ranking that matches the student's output, with a remark on the spread between networks. It need
#   not match the lecture's, nor explain why it does not.
# - 1 point: test-time dropout adds noise to each prediction, and makes the scores worse.
# ### END SOLUTION

# %% [markdown]
# ### When dropout beats decay
#
# The lecture does not say how large its inputs are, and that matters. Smaller inputs need larger weights to draw
# the same boundary, so the same decay becomes a stronger penalty, and learning is slower too. We train decay and
# dropout again on the same samples, and change only this: the inputs are divided by four.
#
# **The next cell is slow:** it trains 16 more networks, so allow a minute or two.

# %%
by_scale = {
    "Inputs as they were": {name: moon_runs[name] for name in ("weight decay 0.01", "dropout 0.5")},
    "Inputs divided by 4": {
        "weight decay 0.01": MoonNetworks(decay=0.01, input_scale=0.25),
        "dropout 0.5": MoonNetworks(dropout=moon_dropout, input_scale=0.25),
    },
}
plots.remedies(by_scale)
moon_epochs = moon_runs["dropout 0.5"].epochs
midway = np.searchsorted(moon_epochs, 1000)
for name, pair in by_scale.items():
    decayed, dropped = (run.held_out_loss for run in pair.values())
    print(name)
    for row in (midway, -1):
        print(
            f"  epoch {moon_epochs[row]}: decay {decayed[row].mean():.2f}, "
            f"dropout {dropped[row].mean():.2f}; "
            f"dropout is ahead on {np.sum(dropped[row] < decayed[row])} of {len(dropped[row])} samples"
        )

# %% [markdown]
# What you should see:
# - **Here decay stops overfitting, and dropout only delays it.** Under decay the weights settle. Under dropout they
#   keep growing, and the network grows confident in its errors. The longer you train, the better decay looks.
# - **With small inputs, dropout leads around epoch 1,000**, and ends about level with decay or a little ahead.
#   Decay now holds the network back, and dropout's overfitting comes later.
# - **One sample can rank them either way**, and the lecture's demo trains one network. On 64 other samples
#   (`repeats=64, seed=1`), dropout ended ahead 5 times with the inputs as they were, and 42 times with small ones.
#
# We cannot tell which of these gave the lecture its ranking, but neither remedy is better in itself. Choose the
# remedy, its strength and when to stop on validation data.

# %% [markdown]
# ## 7. Augmentation
#
# More data is the surest remedy, and when there is none you can make some. *Augmentation* alters each
# training image afresh every time that it is used, in a way that should leave its label alone.
#
# All three functions take a batch of shape (images, height, width, channels), with values from 0 to 1. Row 0
# is the top of an image, and column 0 its left edge.
#
# ### Flip
#
# Write `random_flip`. It mirrors each image left to right with probability one half, and otherwise leaves it
# as it is. Each image gets its own draw from `rng`, fresh on each call.


# %%
def random_flip(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mirror a random half of the images, on average, from left to right.

    images: (n, height, width, channels). Returns the same shape, in the same order.
    """
    ### BEGIN SOLUTION
    chosen = rng.random(len(images)) < 0.5
    return np.where(chosen[:, None, None, None], images[:, :, ::-1], images)
    ### END SOLUTION


# %% [markdown]
# ### Crop
#
# Write `random_crop`. It cuts a square of `size` by `size` pixels out of each image, without resizing or
# padding. Every position at which the square fits is equally likely, including those that touch an edge. Each
# image gets its own position from `rng`, fresh on each call. Images need not be square, and `size` is smaller
# than both of their sides.


# %%
def random_crop(images: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Cut a square out of each image, at a random position.

    images: (n, height, width, channels). Returns (n, size, size, channels), in the same order.
    """
    ### BEGIN SOLUTION
    n, height, width, _ = images.shape
    tops = rng.integers(height - size + 1, size=n)
    lefts = rng.integers(width - size + 1, size=n)
    return np.array([image[t : t + size, k : k + size] for image, t, k in zip(images, tops, lefts)])
    ### END SOLUTION


# %% [markdown]
# ### Colour
#
# A pixel's grey $g$ is the plain mean of its three channels. A *saturation* $s$ below 1 fades each channel
# $c$ toward that grey, and one above 1 makes it more vivid. A *brightness* $b$ scales the result:
#
# $$c \leftarrow b \, \big( g + s \, (c - g) \big) .$$
#
# Write `recolour`. Clip to the range 0 to 1 once, at the very end. Each image has its own $s$ and $b$. The
# caller draws them, so this function has no randomness of its own.


# %%
def recolour(images: np.ndarray, saturation: np.ndarray, brightness: np.ndarray) -> np.ndarray:
    """Change each image's saturation and brightness.

    images: (n, height, width, 3). saturation, brightness: (n,), 0 or more.
    Returns (n, height, width, 3), with values from 0 to 1.
    """
    ### BEGIN SOLUTION
    vividness, gain = saturation[:, None, None, None], brightness[:, None, None, None]
    grey = images.mean(axis=-1, keepdims=True)
    coloured = grey + vividness * (images - grey)
    return np.clip(gain * coloured, 0, 1)
    ### END SOLUTION


# %%
photo_rng = np.random.default_rng(0)
copies = np.stack([flower()] * 5)
altered = random_crop(random_flip(copies, photo_rng), 100, photo_rng)
altered = recolour(altered, photo_rng.uniform(0, 1.5, 5), photo_rng.uniform(0.6, 1.4, 5))
_ = image_grid([copies[0], *altered], ["original", *["altered"] * 5])

# %% [markdown]
# Do they help? A small network learns handwritten digits from only 500 examples, in two experiments.
# - **Shape.** We train with flips, or with crops of a digit that has a blank border of one pixel, which moves
#   it a little. We test on held-out digits, as they are and moved one pixel to the right.
# - **Colour.** In training, each digit class has its own colour of ink: a shortcut. We test with those inks,
#   and with random ones. The augmentation fades each image by a random amount, half of the time all the way
#   to grey.

# %%
digits, digit_rng = data.digits(), np.random.default_rng(0)
few, few_labels = digits.train_images[:500], digits.train_labels[:500]
samples = np.concatenate([np.flatnonzero(few_labels == digit)[:2] for digit in (0, 2, 3, 7)])
some_mirrored = np.asarray(random_flip(few[samples, ..., None], np.random.default_rng(2)))
plots.digit_rows(
    {
        "plain": few[samples],
        "after random_flip": some_mirrored[..., 0],
        "training inks": inked(few[samples], few_labels[samples] / 10),
        "random inks": inked(few[samples], np.random.default_rng(1).random(len(samples))),
    }
)

# %% [markdown]
# **The next cell is slow:** it trains five networks, one for each condition, so allow a minute or two.


# %%
def jiggle(batch):
    return random_crop(np.pad(batch, [(0, 0), (1, 1), (1, 1), (0, 0)]), batch.shape[1], digit_rng)


def fade(batch):
    return recolour(batch, digit_rng.uniform(-1, 1, len(batch)).clip(0), np.ones(len(batch)))


def compare(augmentations, images, test_sets):
    trained = {name: train_on_digits(images, few_labels, alter) for name, alter in augmentations.items()}
    return {name: [score(test, digits.test_labels) for test in test_sets] for name, score in trained.items()}


upright = digits.test_images[..., None]
shape_tests = {"as they are": upright, "moved 1 pixel": np.roll(upright, 1, axis=2)}
colour_tests = {
    "training inks": inked(digits.test_images, digits.test_labels / 10),
    "random inks": inked(digits.test_images, digit_rng.random(len(upright))),
}
shape_results = compare(
    {"none": np.copy, "flip": lambda batch: random_flip(batch, digit_rng), "crop": jiggle},
    few[..., None],
    shape_tests.values(),
)
colour_results = compare({"none": np.copy, "fade": fade}, inked(few, few_labels / 10), colour_tests.values())
plots.accuracies({"Shape": shape_results, "Colour": colour_results}, [list(shape_tests), list(colour_tests)])

# %% [markdown] written="what_should_not_matter" points=3
# Each augmentation claims that some change leaves the label alone. For flip, crop and fade, say whether the
# claim is true of these digits, using the pictures and the bars. Each bar is a single run: which differences
# are large enough to trust?
# ### BEGIN SOLUTION
# Flip: false for most digits. The pictures show that a mirrored 2 or 7 is not that digit, though a 0
# survives. The bars show no gain from flips, but 0.83 against 0.85, from one run each, is too close to show
# harm. Crop: true. A moved digit is the same digit, and accuracy on moved digits rises from 0.64 to about
# 0.90; the gain on the digits as they are (0.85 to about 0.90) is smaller and less sure. Fade: true of
# digits, although colour predicts the label perfectly in this training set. Without it the network reads the
# ink (0.99 with the training inks, 0.23 with random ones). Fading makes it learn the shape too (about 0.56),
# though half of the images keep some colour and the shortcut is not gone.
#
# Rubric:
# - 1 point: flips do not preserve most digits, and the bars show no clear gain (nor clear harm).
# - 1 point: small moves do preserve them, and crops help most on the moved digits.
# - 1 point: colour is a shortcut, and fading improves the test with random inks.
# ### END SOLUTION

# %% [markdown]
# ## 8. Open task: beat the baseline
#
# Ridge regression on ResNet-18's units left most V4 sites far below their noise ceilings. **Build a better
# encoding model.** Start from a hypothesis: what might a site respond to that those units do not convey? Each of
# them is an average over the whole image.
#
# A model is a function that gets a `study`, learns from it, and predicts the responses to its new images.
#
# | Key | Shape | Holds |
# |---|---|---|
# | `"images"` | (n, side, side) | Grey values from 0 to 1. The side is 16 in the simulation and 112 for V4 |
# | `"units"` | (n, units) | The network's responses to them, not negative |
# | `"responses"` | (n, sites) | The sites' responses to them |
# | `"new_images"`, `"new_units"` | (m, side, side), (m, units) | The same for the images to predict |
#
# Here is the baseline, on a **simulated** study that is quick to experiment with. Its sites follow some made-up
# units, and also what is in one part of the image. Other seeds give other sites.

# %%
from cpsy_core.helpers import simulated_studies
from cpsy_core.plots import panels


# %%
def ridge_predictions(known, responses, new):
    """(m, sites), from features `known` (n, d) and `new` (m, d). Each site gets its own penalty."""
    model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 5, 15), alpha_per_target=True))
    return model.fit(known, responses).predict(new)


def baseline_model(study):
    return ridge_predictions(study["units"], study["responses"], study["new_units"])


def simulated_score(model, seed):
    """The mean R² of the sites, on the new images."""
    study, new_responses = simulated_studies.visual_sites(seed)
    return np.mean(r_squared(new_responses, np.asarray(model(study))))


print("The baseline, on three simulated studies:", *(f"{simulated_score(baseline_model, s):.2f}" for s in range(3)))

# %% [markdown]
# Write `better_model`, in any way and with any of the course's libraries. It is graded on a simulated study with a
# seed that you do not know: a mean $R^2$ of **0.27** earns half the points, and **0.32** all of them. It must
# take under a minute there, and work from `study` alone.


# %%
def better_model(study: dict[str, np.ndarray]) -> np.ndarray:
    """The predicted responses to the study's new images: (m, sites)."""
    ### BEGIN SOLUTION
    def described(images, units):
        width = max(4, images.shape[1] // 14)
        patches = images.reshape(len(images), -1, width, images.shape[2] // width, width)
        local = [statistic(patches, axis=(2, 4)).reshape(len(images), -1) for statistic in (np.mean, np.std)]
        return np.hstack([np.sqrt(units), *local])

    known, new = (described(study[f"{age}images"], study[f"{age}units"]) for age in ("", "new_"))
    return ridge_predictions(known, study["responses"], new)
    ### END SOLUTION


# %%
print("Your model, on the same three:", *(f"{simulated_score(better_model, s):.2f}" for s in range(3)))

# %% [markdown]
# Now the real V4 sites, where nothing was planted for you to find. `v4_r_squared(model)` gives each site's $R^2$
# over the five folds of section 4, and takes up to half a minute.


# %%
def v4_r_squared(model):
    grey, predicted = v4.images.mean(axis=-1) / 255, np.empty(v4.responses.shape)
    for fold in range(5):
        new = folds == fold
        study = {"images": grey[~new], "units": features[~new], "responses": v4.responses[~new]}
        predicted[new] = model(study | {"new_images": grey[new], "new_units": features[new]})
    return np.asarray(r_squared(v4.responses, predicted))


# %% [markdown]
# Suppose that you try twenty models, and keep the one with the best median here. Which data would give a fair
# score for it? Set `fair_data` to `"the same folds"`, `"the same images in new folds"` or `"new images"`.

# %%
fair_data = "new images"  # SOLUTION

# %% [markdown]
# Draw one figure that shows whether your model beats the baseline on V4. It need not: a clear "no" earns the same
# points. `ceilings` holds the sites' noise ceilings, and `figure, ax = panels()` gives you Matplotlib axes in the
# course's style.

# %% written="model_figure" points=2
### BEGIN SOLUTION
before, after = v4_r_squared(baseline_model), v4_r_squared(better_model)
figure, ax = panels(width=4.8, height=4.4)
ax.axline((0, 0), slope=1, color="grey", linestyle="--", label="no gain")
ax.plot(before, after, "o", markersize=4, label="one V4 site")
ax.set(xlabel="held-out $R^2$, baseline", ylabel="held-out $R^2$, my model", aspect="equal")
ax.set_title(f"Better at {np.sum(after > before)} of {len(after)} sites")
ax.legend()
print(f"Median R²: {np.median(before):.2f} and {np.median(after):.2f}")
print(f"Median share of the ceiling: {np.median(before / ceilings):.0%} and {np.median(after / ceilings):.0%}")
# Rubric:
# - 1 point: both models on the same held-out V4 images, with labelled axes.
# - 1 point: compares them site by site, or shows the spread of the differences; not two bare averages.
### END SOLUTION

# %% [markdown] written="model_defence" points=2
# What was your hypothesis, and how does your model test it? Does V4 bear it out? Set your gain or loss against
# the noise ceiling, and say how many models you tried on V4 and what that means for your number.
# ### BEGIN SOLUTION
# A V4 site has a receptive field, and units that are averaged over the image have lost where things are. So I added
# the brightness and the contrast of each small patch, and took the units' square roots to tame their rare large
# values. The median $R^2$ rises from 0.19 to 0.24, and most sites gain. Yet that is only about a third of the
# ceiling, so most of what could be explained still is not. With two changes at once, I cannot credit position
# alone. I tried five sets of features on these folds and kept the best, so the gain is somewhat flattered.
#
# Rubric:
# - 1 point: a hypothesis about what the baseline lacks, which the model puts to the test.
# - 1 point: a verdict that follows from the figure, set against the ceiling, with the number of tries owned up to.
# ### END SOLUTION
