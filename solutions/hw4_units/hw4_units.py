# %% [markdown]
# # What does a unit respond to, and does it matter?
#
# AlexNet was trained to name objects. Nobody told it about edges or about the visual cortex, yet its first
# layer is often said to look like V1. **Is that true once "look like" is a number?** And deeper in, where
# units prefer whole objects, **are the most selective units the ones that recognition depends on?**
#
# You will build a physiologist's instruments, check them on toy units whose answers you know, and then turn
# them on networks and on recordings from the monkey brain. By the end you can:
#
# - measure a tuning curve with gratings, and say what its index and its width each leave out;
# - describe a receptive field by a fitted Gabor, and compare a network with V1 on one plot;
# - split a unit's variance into a part between objects and a part within them, and test it;
# - tell a selective unit from a necessary one, with an ablation and its control.
#
# **Time:** about 4 to 5 hours. Part 3 is the longest. You may use any NumPy or SciPy function, and your
# own earlier answers. No function may change the arrays that it is given.

# %% [markdown]
# **The open task** at the end takes about 35 minutes. To win back some of that, you may skip the experiments that
# no question uses: the gratings' picture and the Gabor's sliders, both in Part 1.

# %%
from collections.abc import Callable

import numpy as np
from scipy import optimize, stats

from cpsy_core import data
from cpsy_core.helpers import networks, units
from cpsy_core.plots import Slider, explore, progress
from cpsy_core.plots import units as plots

# %% [markdown]
# ## AlexNet's first layer

# %% [markdown]
# Here is the puzzle. Each square holds the 11 × 11 colour weights of one unit in AlexNet's first layer. The
# unit adds up the pixels of an image patch, each times its weight, so its weights are its **receptive
# field**. We will study each filter's mean over the three colour channels.
#
# AlexNet has been trained more than once. You get torchvision's, with 64 filters, unless your course supplies
# another, such as Caffe's with 96. They differ filter by filter, so always answer from your own figures.

# %%
alexnet = data.alexnet_filters()
grey_filters = alexnet.weights.mean(axis=1)
plots.fields(list(alexnet.weights), title=f"{alexnet.name}: {len(alexnet.weights)} first-layer filters")

# %% [markdown]
# ## Part 1. A stimulus and a model of a receptive field
#
# These conventions hold throughout:
#
# - An image has `shape = (rows, columns)`, and need not be square. **$x$ is the column index and $y$ the row
#   index**, both counted from 0, so a pixel is `image[y, x]` and $y$ grows downward.
# - Angles and phases are in **radians**, and frequencies in **cycles per pixel**.
# - Coordinates turned by $\theta$ about a point $(x_0, y_0)$ are
#
# $$x' = (x - x_0)\cos\theta + (y - y_0)\sin\theta, \qquad y' = -(x - x_0)\sin\theta + (y - y_0)\cos\theta.$$
#
# $x'$ runs across the stripes and $y'$ along them. At $\theta = 0$ the stripes are vertical.
#
# ### A grating
#
# A grating of frequency $f$, orientation $\theta$ and phase $\phi$ is
#
# $$S(x, y) = \cos(2\pi f x' + \phi),$$
#
# with 0 standing for mid-grey. Measure $x'$ from the middle of the image, $x_0 = (\text{columns} - 1)/2$ and
# $y_0 = (\text{rows} - 1)/2$, which lies between two pixels when a side is even. `np.indices` gives every
# pixel's row and column without a loop, and the experiments will draw many thousands of gratings.


# %%
def grating(shape: tuple[int, int], frequency: float, theta: float, phase: float) -> np.ndarray:
    """A cosine grating about the middle of the image.

    shape: (rows, columns). frequency: cycles per pixel. theta, phase: radians.
    Returns an array of that shape, with values from -1 to 1.
    """
    ### BEGIN SOLUTION
    y, x = np.indices(shape)
    middle_y, middle_x = (np.array(shape) - 1) / 2
    across = (x - middle_x) * np.cos(theta) + (y - middle_y) * np.sin(theta)
    return np.cos(2 * np.pi * frequency * across + phase)
    ### END SOLUTION


# %%
shown_degrees = [0, 30, 60, 90, 120, 150]
plots.fields(
    [grating((41, 41), 0.125, np.radians(degrees), 0.0) for degrees in shown_degrees],
    [f"θ = {degrees}°" for degrees in shown_degrees],
    title="Gratings: red is lighter than mid-grey, blue is darker",
)

# %% [markdown]
# ### A Gabor
#
# The receptive field of a V1 simple cell is well described by stripes seen through a Gaussian window
# (Daugman 1985; Jones & Palmer 1987):
#
# $$G(x, y) = A \exp\left(-\frac{x'^2}{2\sigma_x^2} - \frac{y'^2}{2\sigma_y^2}\right) \cos(2\pi f x' +
# \phi).$$
#
# Here $x'$ and $y'$ are measured from the Gabor's **own centre** $(x_0, y_0)$, for the window and for the
# stripes. The centre can lie between pixels. $\sigma_x$ and $\sigma_y$ are positive, in pixels, and the
# amplitude $A$ has either sign. Do not rescale the result.


# %%
def gabor(
    shape: tuple[int, int],
    amplitude: float,
    x0: float,
    y0: float,
    sigma_x: float,
    sigma_y: float,
    frequency: float,
    theta: float,
    phase: float,
) -> np.ndarray:
    """G(x, y) at every pixel.

    shape: (rows, columns). x0, y0: the centre's column and row.
    sigma_x, sigma_y: the window's widths across and along the stripes, in pixels.
    Returns an array of that shape.
    """
    ### BEGIN SOLUTION
    y, x = np.indices(shape)
    across = (x - x0) * np.cos(theta) + (y - y0) * np.sin(theta)
    along = (y - y0) * np.cos(theta) - (x - x0) * np.sin(theta)
    window = np.exp(-(across**2) / (2 * sigma_x**2) - along**2 / (2 * sigma_y**2))
    return amplitude * window * np.cos(2 * np.pi * frequency * across + phase)
    ### END SOLUTION


# %% [markdown]
# Two numbers give a Gabor's shape whatever its size: $n_x = \sigma_x f$ and $n_y = \sigma_y f$, the window's
# width and length in cycles. Move the sliders. Can you make a plain spot? An edge detector? Two fields of
# different sizes with the same $n_x$ and $n_y$?


# %%
def show_gabor(sigma_x, sigma_y, frequency, theta_degrees, phase_degrees):
    angles = np.radians([theta_degrees, phase_degrees])
    field = gabor((41, 41), 1.0, 20, 20, sigma_x, sigma_y, frequency, *angles)
    plots.field_and_profile(field, f"$n_x$ = {sigma_x * frequency:.2f}, $n_y$ = {sigma_y * frequency:.2f}")


explore(
    show_gabor,
    sigma_x=Slider(1.0, 11.0, 4.0),
    sigma_y=Slider(1.0, 11.0, 6.0),
    frequency=Slider(0.02, 0.32, 0.125),
    theta_degrees=Slider(0, 180, 30),
    phase_degrees=Slider(-180, 180, 0),
)

# %% [markdown]
# ## Part 2. Tuning
#
# In an animal we cannot read the weights. We show stimuli and record, as Hubel and Wiesel did. Let us treat
# model units in the same way.
#
# ### A tuning curve
#
# A unit with receptive field $w$ answers a stimulus $S$ with the weighted sum over all pixels. A firing rate
# cannot be negative, so we **rectify** that sum. To ask about orientation alone, we then average over $P$
# phases:
#
# $$r(\theta) = \frac{1}{P} \sum_{\phi} \max\left(0, \sum_{x, y} w(x, y)\, S_{f, \theta, \phi}(x, y)\right).$$
#
# $S$ is your `grating`, in the shape of the field. There is no bias. Use the orientations and phases as they
# are given, one or more of each and not always evenly spaced, and do not rescale the field or the curve.


# %%
def tuning_curve(field: np.ndarray, frequency: float, thetas: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """A unit's rectified response to gratings, averaged over phase.

    field: (rows, columns) weights. thetas: (n_orientations,). phases: (n_phases,).
    Returns (n_orientations,), in the order of `thetas`.
    """
    ### BEGIN SOLUTION
    curve = []
    for theta in thetas:
        sums = [np.sum(field * grating(field.shape, frequency, theta, phase)) for phase in phases]
        curve.append(np.mean(np.maximum(sums, 0)))
    return np.array(curve)
    ### END SOLUTION


# %% [markdown]
# First, one unit and its best grating at four evenly spaced phases. Then every phase, for two model cells.
# The **simple cell** is one rectified Gabor. The **complex cell** adds up four simple cells that differ only
# in their Gabor's phase.

# %%
SIZE, FREQUENCY = 41, 0.125


def toy_gabor(nx, ny, degrees=0.0, phase=0.0):
    sigma_x, sigma_y = nx / FREQUENCY, ny / FREQUENCY
    return gabor((SIZE, SIZE), 1.0, 20, 20, sigma_x, sigma_y, FREQUENCY, np.radians(degrees), phase)


def by_phase(field, phases):
    """The response to a vertical grating at each single phase."""
    return np.concatenate([tuning_curve(field, FREQUENCY, np.zeros(1), np.array([p])) for p in phases])


four_phases = np.radians([-45, 45, 135, 225])
simple_field = toy_gabor(0.4, 0.6)
raw_sums = np.array([np.vdot(simple_field, grating((SIZE, SIZE), FREQUENCY, 0.0, p)) for p in four_phases])
phase_bars = {
    "Weighted sum": raw_sums / raw_sums.max(),
    "Rectified": by_phase(simple_field, four_phases) / raw_sums.max(),
}
plots.four_phases(four_phases, phase_bars)

# %%
all_phases = np.radians(np.arange(0, 361, 5))
subunits = [toy_gabor(0.4, 0.6, phase=p) for p in np.radians([0, 90, 180, 270])]
model_cells = {
    "simple cell": by_phase(subunits[0], all_phases),
    "complex cell": sum(by_phase(subunit, all_phases) for subunit in subunits),
}
plots.phase_curves(all_phases, model_cells)

# %% [markdown] written="rectifying" points=2
# A colleague averages the weighted sums over the four phases and rectifies afterwards. What tuning curve do
# they get, and why? Then use the second figure: which measurement tells a simple cell from a complex cell,
# and could you still make it from a curve that is averaged over phase?
# ### BEGIN SOLUTION
# Zero at every orientation. Moving a grating by half a cycle flips its sign, and so the sign of the sum:
# even at the best orientation +1, +1, −1, −1 average to 0, and rectifying 0 gives 0. Rectified first, they
# average to 0.5. The cells differ in how the response depends on phase. The simple cell is silent for half
# of the cycle, while the complex cell never falls below about 0.7 of its peak, since some subunit is always
# active. Averaging over phase discards exactly this, so the averaged curve cannot tell them apart.
#
# Rubric:
# - 1 point: zero everywhere, because opposite phases cancel.
# - 1 point: only the simple cell is silent at some phases, and the average removes that difference.
# ### END SOLUTION

# %% [markdown]
# ### The orientation selectivity index
#
# One number for how much orientation matters compares a unit's strongest and weakest responses:
#
# $$\mathrm{OSI} = \frac{r_{\max} - r_{\min}}{r_{\max} + r_{\min}}.$$
#
# `responses` holds floats that are not negative, with one row per unit (there may be only one) and one column
# per orientation. A **silent** unit, whose responses are all 0, gets 0. Every other unit gets the formula,
# also a weak one, whose responses may be as small as 0.001.


# %%
def osi(responses: np.ndarray) -> np.ndarray:
    """The orientation selectivity index of each unit.

    responses: (n_units, n_orientations), not negative.
    Returns (n_units,), from 0 to 1.
    """
    ### BEGIN SOLUTION
    peak, trough = responses.max(axis=1), responses.min(axis=1)
    total = peak + trough
    return (peak - trough) / np.where(total > 0, total, 1)
    ### END SOLUTION


# %% [markdown]
# ### Bandwidth
#
# The **bandwidth** is the half-width of the peak at half its height above the minimum. `curve` holds $n \ge
# 4$ responses at $0, 180/n, 2 \cdot 180/n, \dots$ degrees. Orientation repeats after 180°, so the first
# sample follows the last.
#
# 1. The half level is $(r_{\max} + r_{\min}) / 2$.
# 2. From the highest sample, walk in one direction to the **first** sample at or below that level. Join it to
#    the sample before it by a straight line, and find how far from the highest sample that line meets the
#    level.
# 3. Do the same in the other direction. Return the mean of the two distances, in **degrees**.
#
# A flat curve, whose samples are all equal, gets 90. If samples tie for the highest, start from any of them.
# For example, `[4, 3, 0, 1]` has steps of 45° and a half level of 2. The distances are $1\frac13$ and
# $\frac23$ steps, so the bandwidth is 45°.


# %%
def bandwidth(curve: np.ndarray) -> float:
    """The half-width of a tuning curve's highest peak, at half its height above the minimum.

    curve: (n_orientations,), evenly spaced around the 180 degrees.
    Returns one number, in degrees.
    """
    ### BEGIN SOLUTION
    if np.ptp(curve) == 0:
        return 90.0
    level = (curve.max() + curve.min()) / 2
    distances = []
    for direction in (1, -1):
        walk = curve[(curve.argmax() + direction * np.arange(len(curve))) % len(curve)]
        end = np.argmax(walk <= level)
        distances.append(end - (level - walk[end]) / (walk[end - 1] - walk[end]))
    return float(np.mean(distances) * 180 / len(curve))
    ### END SOLUTION


# %% [markdown]
# Check your instruments on four toy units: Gabors with a long (A), a medium (B) and a short (C) window, and a
# round centre-surround unit (D). Each sees 24 orientations at four phases. A curve that is flat apart from
# tiny ripples has no peak to measure, so we print no bandwidth for it.

# %%
thetas = np.radians(np.arange(24) * 7.5)
toy_fields = [toy_gabor(0.3, 1.0, 45), toy_gabor(0.3, 0.55, 90), toy_gabor(0.3, 0.3, 135)]
toy_fields.append(units.centre_surround(SIZE))
toy_curves = np.array([tuning_curve(field, FREQUENCY, thetas, four_phases) for field in toy_fields])
toy_osi = np.asarray(osi(toy_curves))
toy_widths = [bandwidth(curve) for curve in toy_curves]
toy_titles = [
    f"{name}: OSI {index:.2f}\n" + (f"bandwidth {width:.0f}°" if index > 0.05 else "no peak")
    for name, index, width in zip("ABCD", toy_osi, toy_widths)
]
plots.tuning(toy_fields, thetas, toy_curves, toy_titles)

# %% [markdown]
# Now AlexNet. As a physiologist would, we first find the frequency that drives each unit best, and then
# measure its curve at that frequency. The figure shows six filters, from the highest OSI to the lowest.

# %%
candidate_frequencies = np.geomspace(0.05, 0.45, 8)
fine_phases = np.radians(np.arange(0, 360, 30))


def at_best_frequency(field):
    peaks = [np.max(tuning_curve(field, f, thetas[::2], four_phases)) for f in candidate_frequencies]
    return tuning_curve(field, candidate_frequencies[np.argmax(peaks)], thetas, fine_phases)


filter_curves = np.array([at_best_frequency(field) for field in progress(grey_filters, "Showing gratings")])
filter_osi = np.asarray(osi(filter_curves))
filter_widths = np.array([bandwidth(curve) for curve in filter_curves])
by_osi = np.argsort(-filter_osi)[np.linspace(0, len(filter_osi) - 1, 6).astype(int)]
filter_titles = [f"filter {i}\nOSI {filter_osi[i]:.2f}, {filter_widths[i]:.0f}°" for i in by_osi]
plots.tuning(list(grey_filters[by_osi]), thetas, filter_curves[by_osi], filter_titles)
plots.index_and_width(filter_osi, filter_widths, alexnet.name)
top_widths = filter_widths[filter_osi >= np.median(filter_osi)]
print(
    f"Half of the filters have an OSI of {np.median(filter_osi):.2f} or more. "
    f"Their bandwidths run from {top_widths.min():.0f}° to {top_widths.max():.0f}°."
)

# %% [markdown] written="index_and_width" points=3
# Compare toy units A and C by OSI and by bandwidth. What about their receptive fields explains the
# difference? Does the scatter of AlexNet's filters support reporting the OSI alone?
# ### BEGIN SOLUTION
# Their indices are close (1.00 and 0.89), but C is three times as broad (35° against 11°). A's window is
# long, so a small tilt already slides the grating out of step at its ends. C's short window tolerates a large
# tilt. Both respond little at right angles, and the trough against the peak is all that the OSI sees. No:
# one low sample is enough for an OSI near 1, so filters with nearly the same OSI can differ in bandwidth as A
# and C do. The line under the scatter gives the range.
#
# For the marker: the toy units are the same for everyone, and the filters are not. Of Caffe's 96, half have
# an OSI of 0.96 or more, with bandwidths from 11° to 41°. We have not run torchvision's 64, so mark the last
# point from the student's own scatter.
#
# Rubric:
# - 1 point: similar OSI and very different bandwidth, with numbers.
# - 1 point: a longer window along the stripes gives narrower tuning.
# - 1 point: a verdict that follows from how far bandwidths spread at a similar OSI in the student's scatter.
#   Expect "no". Require no particular range, nor any share of filters with a high OSI.
# ### END SOLUTION

# %% [markdown]
# ## Part 3. Does AlexNet look like V1?
#
# ### Fitting a Gabor
#
# Find the eight parameters of $G$ that minimise the squared error over all pixels, and score the fit:
#
# $$SS_\text{res} = \sum (w - G)^2, \qquad SS_\text{tot} = \sum (w - \bar w)^2, \qquad
# R^2 = 1 - \frac{SS_\text{res}}{SS_\text{tot}}.$$
#
# Fit the field as it is, with the amplitude in the field's units. $G$ has no constant term, so it can fit
# worse than the mean $\bar w$ does, and $R^2$ can be negative. Return a dict:
#
# | Keys | Values, each one number |
# |---|---|
# | `amplitude`, `x0`, `y0`, `theta`, `phase` | As in `gabor`. Any sign, and any number of turns |
# | `sigma_x`, `sigma_y` | Positive |
# | `frequency` | Above 0 and at most 0.5. Finer stripes would draw the same pixels as coarser ones |
# | `r2`, `nx`, `ny` | $R^2$, $\sigma_x f$ and $\sigma_y f$, of the parameters that you return |
#
# Different parameters can draw the same field ($-A$ with $\phi + \pi$, say), and all of them are right.
#
# `scipy.optimize.least_squares` takes a function that returns the residuals as a flat array, a starting
# point, and `bounds`. It only walks downhill, and this error has **many local minima**, so the start decides
# what you find. Start the centre where the weights are large. For the stripes, either try several
# orientations and frequencies and keep the best result, or read them off the peak of the field's Fourier
# transform. `max_nfev` cuts short a start that leads nowhere. Aim at under a second per field, since you will
# fit every filter.
#
# The tests plant a Gabor in a field of 11 to 21 pixels a side, not always square, with any orientation and
# phase, a frequency of 0.08 to 0.33 and a centre off the middle. Some add noise or a faint uniform
# background. The public tests compare your parameters with the best ones, to 3%. The hidden tests accept an
# $SS_\text{res}$ up to 1.02 times the best plus $0.001\,SS_\text{tot}$, and want `r2`, `nx` and `ny` right
# to 0.002. All twelve fields together must take under 60 seconds.


# %%
def fit_gabor(field: np.ndarray) -> dict[str, float]:
    """The least-squares Gabor of a receptive field.

    field: (rows, columns), not constant.
    Returns a dict with the keys amplitude, x0, y0, sigma_x, sigma_y, frequency, theta, phase, r2, nx, ny.
    """
    ### BEGIN SOLUTION
    row, column = np.unravel_index(np.abs(field).argmax(), field.shape)
    padded = 64
    spectrum = np.abs(np.fft.fft2(field, (padded, padded)))
    fy, fx = np.fft.fftfreq(padded)[list(np.unravel_index(spectrum.argmax(), spectrum.shape))]
    free, widths, frequencies = (-np.inf, np.inf), (0.1, max(field.shape)), (0.001, 0.5)
    width = 2
    starts_and_bounds = {
        "amplitude": (field[row, column], free),
        "x0": (column, free),
        "y0": (row, free),
        "sigma_x": (width, widths),
        "sigma_y": (width, widths),
        "frequency": (np.clip(np.hypot(fx, fy), 0.05, 0.45), frequencies),
        "theta": (np.arctan2(fy, fx), free),
        "phase": (0, free),
    }
    start, bounds = zip(*starts_and_bounds.values())

    def residuals(parameters):
        return (field - gabor(field.shape, *parameters)).ravel()

    best = optimize.least_squares(residuals, start, bounds=np.transpose(bounds), max_nfev=60)
    fit = dict(zip(starts_and_bounds, best.x))
    fit["r2"] = 1 - np.sum(best.fun**2) / np.sum((field - field.mean()) ** 2)
    fit["nx"] = fit["sigma_x"] * fit["frequency"]
    fit["ny"] = fit["sigma_y"] * fit["frequency"]
    return fit
    ### END SOLUTION


# %% [markdown]
# A number is not enough to judge a fit: look at the **residual**, the data minus the fit. The first column is
# a toy Gabor with noise added. The others are AlexNet's filters, from the best fit to the worst.

# %%
PARAMETERS = ["amplitude", "x0", "y0", "sigma_x", "sigma_y", "frequency", "theta", "phase"]
noisy_toy = gabor((15, 15), 1.0, 7, 7, 2.2, 3.0, 0.17, 0.6, 1.0)
noisy_toy = noisy_toy + np.random.default_rng(0).normal(0, 0.08, noisy_toy.shape)
toy_fit = fit_gabor(noisy_toy)
filter_fits = [fit_gabor(field) for field in progress(grey_filters, "Fitting Gabors")]
filter_r2, filter_nx, filter_ny = (np.array([fit[key] for fit in filter_fits]) for key in ("r2", "nx", "ny"))

by_r2 = np.argsort(-filter_r2)[np.linspace(0, len(filter_r2) - 1, 6).astype(int)]
examples = [("toy", noisy_toy, toy_fit)] + [(f"filter {i}", grey_filters[i], filter_fits[i]) for i in by_r2]
plots.fits(
    [field for _, field, _ in examples],
    [gabor(field.shape, *(fit[key] for key in PARAMETERS)) for _, field, fit in examples],
    [f"{name}\n$R^2$ = {fit['r2']:.2f}" for name, _, fit in examples],
)

# %% [markdown] written="residuals" points=2
# Compare the toy's residual with those in the last two columns. What does a residual tell you that
# $R^2$ does not? Give two different reasons why a filter could get a low $R^2$ here.
# ### BEGIN SOLUTION
# The toy's residual is unstructured speckle: its R² of 0.88 falls short of 1 only through the noise, and the
# model is right. Patches or bars in a residual are structure that the fit missed. R² gives the size of the
# error, and the residual shows whether it is noise or a failure of the model. A low R² can mean that the
# filter is not a Gabor; that it codes colour, so that its channels cancel and the grey mean is mostly noise;
# or that the search ended in a local minimum.
#
# For the marker: which filters fill the last two columns depends on the copy of AlexNet and on the student's
# fitter. With Caffe's and our fitter, one leaves mostly speckle (R² 0.61) and the other leaves bars (−0.10).
# We have not run torchvision's.
#
# Rubric:
# - 1 point: structure in a residual means a wrong model or fit, and speckle means noise. Either reading of
#   the last two columns is right if the student's figure shows it.
# - 1 point: two distinct reasons.
# ### END SOLUTION

# %% [markdown]
# Ringach (2002) fitted Gabors to 93 simple cells in macaque V1. Because $n_x$ and $n_y$ are in cycles, cells
# and filters can share one plot. We keep the filters with $R^2 > 0.75$.
#
# The lecture's figure has 32 filters of torchvision's AlexNet, with medians 0.48 and 0.72. Yours will differ
# somewhat with your fitter, and by more if your course uses another copy of AlexNet.

# %%
v1 = data.v1_simple_cells()
good = filter_r2 > 0.75
plots.shapes(v1, filter_nx[good], filter_ny[good], alexnet.name)
for name, nx, ny in [("V1", v1.nx, v1.ny), (alexnet.name, filter_nx[good], filter_ny[good])]:
    small = np.sum((nx < 0.6) & (ny < 0.6))
    print(
        f"{name}: median nx {np.median(nx):.2f}, "
        f"ny {np.median(ny):.2f}; {small} of {len(nx)} below 0.6 on both"
    )
print(f"Left out: {np.sum(~good)} of {len(good)} filters")

# %% [markdown] written="like_v1" points=3
# Does AlexNet's first layer look like V1? Say where the two clouds agree and where they differ, with your
# numbers and in terms of stripes. Then give one reason why this plot could overstate the likeness.
# ### BEGIN SOLUTION
# In part. A Gabor fits many filters well, and the clouds overlap: both hold small windows with a few stripes.
# But the network's are larger. V1's medians are 0.32 and 0.41, and 71 of its 93 cells lie below 0.6 on both
# axes. Both of the filters' medians are higher, so a filter holds more stripes than a typical cell, and longer
# ones. The plot flatters the network because it leaves out every filter that a Gabor does not fit. It also
# ignores colour, and two shape numbers say nothing of how well a filter predicts a cell's responses.
#
# For the marker: the student's "Left out" line ends in the number of filters, which tells you the copy.
# - torchvision's, 64 filters: the lecture's figure has 32 good fits, with medians 0.48 and 0.72. These windows
#   are longer than they are wide, like V1's. We have not run this notebook on them.
# - Caffe's, 96 filters: we get 66 good fits, with medians 0.54 and 0.50. The median window is about round.
#
# Rubric:
# - 1 point: says where the clouds overlap, with the student's own medians. They need not match those above.
# - 1 point: a difference that the student's plot supports, in terms of stripes: more stripes (nx), longer
#   ones (ny), or another elongation (ny against nx). Any one is enough.
# - 1 point: one real limit, such as keeping only the good fits.
# ### END SOLUTION

# %% [markdown]
# ## Part 4. Selectivity for objects
#
# Past the first layer, weights are no longer images, and in inferotemporal cortex (IT) we have only
# responses. So we show each object in many views and ask: how much of a unit's variance is about **which
# object** it saw?
#
# Take one unit, $N$ images and $G$ objects. Object $g$ has $n_g$ images, with mean response $\bar r_g$, and
# $\bar r$ is the mean over all images. Then $SS_\text{total} = SS_\text{between} + SS_\text{within}$, where
#
# $$SS_\text{between} = \sum_g n_g (\bar r_g - \bar r)^2, \qquad
# SS_\text{within} = \sum_g \sum_{i \in g} (r_i - \bar r_g)^2.$$
#
# The index, and the statistic of a one-way analysis of variance (ANOVA), are
#
# $$\text{index} = \frac{SS_\text{between}}{SS_\text{total}}, \qquad
# F = \frac{SS_\text{between} / (G - 1)}{SS_\text{within} / (N - G)}.$$
#
# $p$ is the chance of an $F$ at least this large if the objects make no difference: the upper tail of the $F$
# distribution (`stats.f`) with $G - 1$ and $N - G$ degrees of freedom. $F$ and $p$ agree with
# `stats.f_oneway`.
#
# - `objects` holds any labels, numbers or strings, in any order. Counts can be unequal, and as low as one.
#   Always $2 \le G < N$. Responses are floats of either sign, and there may be only one unit.
# - A unit that **never varies** gets index 0, $F = 0$ and $p = 1$.
# - A unit that varies **only between objects** gets index 1, $F = \infty$ (`np.inf`) and $p = 0$.
#
# Beware of rounding. `np.var([0.1, 0.1, 0.1])` is not 0, because the computed mean is not exactly 0.1. To
# find out whether values vary, compare the values themselves.


# %%
def object_selectivity(
    responses: np.ndarray, objects: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each unit's share of variance between objects, and its one-way ANOVA.

    responses: (n_images, n_units). objects: (n_images,), the label of each row.
    Returns (index, f, p), each of shape (n_units,).
    """
    ### BEGIN SOLUTION
    groups = [responses[objects == label] for label in np.unique(objects)]
    grand_mean = responses.mean(axis=0)
    between = sum(len(group) * (group.mean(axis=0) - grand_mean) ** 2 for group in groups)
    within = sum(len(group) * group.var(axis=0) * np.ptp(group, axis=0).astype(bool) for group in groups)
    varies = np.ptp(responses, axis=0).astype(bool)
    df_between, df_within = len(groups) - 1, len(objects) - len(groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        index = np.where(varies, between / (between + within), 0)
        f = np.where(varies, (between / df_between) / (within / df_within), 0)
    return index, f, stats.f.sf(f, df_between, df_within)
    ### END SOLUTION


# %% [markdown]
# The default recordings are those of Majaj et al. (2015). The lecture's examples, with indices of 0.60 and
# 0.22, come from other recordings (Bao et al. 2020), so expect other numbers. Here are the most and the least
# selective site.
#
# The $F$ distribution assumes normal noise of equal variance, which neurons need not have. A **shuffle test**
# does without it: deal the labels out at random many times, and see how often $F$ is as large as the real
# one. We try it on the least selective site.

# %%
it = data.recordings()
it_index, it_f, it_p = map(np.asarray, object_selectivity(it.responses, it.objects))
extremes = [it_index.argmax(), it_index.argmin()]
plots.views(it.responses[:, extremes], it.objects, [f"Site {i}: index {it_index[i]:.2f}" for i in extremes])
print(f"{it.name}: index from {it_index.min():.2f} to {it_index.max():.2f}, median {np.median(it_index):.2f}")
print(f"p < 0.05 at {np.sum(it_p < 0.05)} of {len(it_p)} sites")

# %%
weakest = it_index.argmin()
shuffler = np.random.default_rng(0)
shuffles = [
    object_selectivity(it.responses[:, [weakest]], shuffler.permutation(it.objects))
    for _ in progress(range(499), "Shuffling")
]
null_index, null_f, _ = np.array(shuffles)[:, :, 0].T
shuffle_p = (1 + np.sum(null_f >= it_f[weakest])) / (1 + len(null_f))  # the true labels count as one deal
plots.shuffle_test(null_f, it_f[weakest], f"Site {weakest}: F = {it_f[weakest]:.2f}")
print(f"p = {shuffle_p:.3f} by shuffling, and {it_p[weakest]:.3g} from the F distribution")
print(f"Mean index with shuffled labels: {null_index.mean():.3f}")

# %% [markdown] written="selective_or_significant" points=3
# Is the least selective site selective at all? Use both $p$ values. Why is the index not 0 with shuffled
# labels? And what does the count of significant sites tell you, or fail to tell you, beside the median index?
# ### BEGIN SOLUTION
# We cannot say that it is: F is 1.27, inside the shuffled distribution, and both tests give p of about 0.08.
# Their agreement suggests that the F distribution serves well here. Shuffled groups still have different
# means by chance, which gives an index of (G − 1) / (N − 1) = 0.025 on average, so this site's 0.03 is about
# what no selectivity looks like. 167 of 168 sites are significant, yet at the median site objects explain
# only a fifth of the variance. With 2,560 images a weak effect is significant: p says that there is an
# effect, and the index says how large it is. (The numbers are those of the default recordings.)
#
# Rubric:
# - 1 point: a conclusion that follows from the student's two p values.
# - 1 point: group means differ by chance, so the index has a floor above 0.
# - 1 point: significance is not the size of an effect.
# ### END SOLUTION

# %% [markdown]
# The same function measures selectivity for **categories**, if we pass those as the labels, and it does not
# care whether a unit is a neuron. To compare IT with the 512 late units of ResNet-18, both must see the same
# images, so the last two panels use a smaller set for which we have the pictures. (In the default data, the
# pairing of those pictures with IT's responses is inferred, not stated by the authors.) The first run of this
# cell takes up to a minute.

# %% needs="object_selectivity"
pictured = data.pictured_recordings()
network_responses = networks.resnet18_features(pictured.images)
populations = {
    "IT, main set": (it.responses, it),
    "IT, pictured set": (pictured.responses, pictured),
    "ResNet-18, pictured set": (network_responses, pictured),
}
indices = {
    name: {
        f"{len(set(labels))} {kind}": np.asarray(object_selectivity(responses, labels)[0])
        for kind, labels in [("objects", shown.objects), ("categories", shown.categories)]
    }
    for name, (responses, shown) in populations.items()
}
plots.selectivity(indices)

# %% [markdown] written="objects_and_categories" points=2
# Could a unit's index for categories ever exceed its index for objects? Use the counts in the legends to
# explain how close the two histograms lie in each panel. Then compare IT with ResNet-18 on the same images,
# and name one thing that makes the comparison unfair.
# ### BEGIN SOLUTION
# No, it is arithmetic. Each object belongs to one category, so the variance between objects includes all the
# variance between categories. The gap is the variance between objects of the same category. The main set has
# 64 objects in 8 categories, and a clear gap (medians 0.19 and 0.12). The pictured set has 8 objects in 6
# categories, so the two labellings are almost the same and the histograms nearly coincide. On the same
# images, IT's median for objects is 0.11 and the network's 0.06: in both, most of a unit's variance is within
# objects, from pose and background. The comparison is not like for like. An IT site pools several neurons and
# carries measurement noise, while a network unit has none, and the network was trained on colour photographs
# unlike these small grey renderings.
#
# Rubric:
# - 1 point: no, since categories are unions of objects; with few objects in each, the two nearly coincide.
# - 1 point: a comparison with the student's medians, and one real difference between the two measurements.
# ### END SOLUTION

# %% [markdown]
# ## Part 5. Is a selective unit needed?
#
# Selectivity describes how a unit responds. To learn whether anything depends on it, **ablate** it and
# measure what a readout loses:
#
# $$\text{drop} = \text{accuracy with all units} - \text{accuracy without the removed units}.$$
#
# Removing any units may hurt, so the experiment needs a **control**: remove as many units at random.
#
# You are given `score(keep)`, which takes a boolean mask of shape `(n_units,)`, `True` for the units that
# **stay**, and returns an accuracy. Return two things:
#
# - the drop when the `k` units with the highest `selectivity` are removed together. Break ties as you like;
# - `n_random` drops, each for a fresh draw of `k` **distinct** units out of **all** the units, selective ones
#   included, every set being equally likely. Each draw starts from the whole population.
#
# Take all randomness from `rng`, in any way that you like. A drop is negative if removing the units helps.
# You may assume `1 <= k < n_units` and `n_random >= 1`.


# %%
def ablation_with_control(
    score: Callable[[np.ndarray], float],
    selectivity: np.ndarray,
    k: int,
    n_random: int,
    rng: np.random.Generator,
) -> tuple[float, np.ndarray]:
    """What removing the k most selective units costs, and what removing k random ones costs.

    score: from a boolean mask (n_units,) of kept units to an accuracy. selectivity: (n_units,).
    Returns (selective_drop, random_drops): one number, and an array of shape (n_random,).
    """
    ### BEGIN SOLUTION
    n_units = len(selectivity)
    intact = score(np.ones(n_units, dtype=bool))

    def drop(removed):
        keep = np.ones(n_units, dtype=bool)
        keep[removed] = False
        return intact - score(keep)

    selective_drop = drop(np.argsort(selectivity)[-k:])
    random_drops = [drop(rng.choice(n_units, k, replace=False)) for _ in range(n_random)]
    return selective_drop, np.array(random_drops)
    ### END SOLUTION


# %% [markdown]
# We read out the category from up to 100 IT sites, and from as many of ResNet-18's units, and remove the
# quarter that is most selective for objects. Selectivity is measured on the training images only. Responses
# are standardised, so setting a unit to zero holds it at its mean. There are two ways to score what is left:
#
# - a **fixed** readout keeps the weights that it learned from all units;
# - a **refitted** readout learns again from the units that remain.
#
# The two panels use different images and categories, so compare each diamond with its own control.

# %%
it_sample = it.with_sites(100)
n_sampled = it_sample.responses.shape[1]
network_sample = network_responses[:, np.random.default_rng(0).choice(512, n_sampled, replace=False)]
n_removed = max(1, n_sampled // 4)

intact_accuracy, ablations = {}, {}
for name, responses, shown in [("IT", it_sample.responses, it), ("ResNet-18", network_sample, pictured)]:
    readout = units.Readout(responses, shown.categories)
    ranking = np.asarray(object_selectivity(responses[readout.train], shown.objects[readout.train])[0])
    intact_accuracy[name] = readout.fixed(np.full(n_sampled, True))
    ablations[name] = {
        kind: ablation_with_control(score, ranking, n_removed, 30, np.random.default_rng(0))
        for kind, score in progress([("fixed", readout.fixed), ("refitted", readout.refitted)], name)
    }
    print(
        f"{name}: {intact_accuracy[name]:.2f} with all {n_sampled} units "
        f"({readout.chance:.2f} by always naming the commonest category)"
    )
    for kind, (selective, random) in ablations[name].items():
        print(
            f"  {kind}: {intact_accuracy[name] - selective:.2f} without the {n_removed} most selective, "
            f"{intact_accuracy[name] - np.mean(random):.2f} ± {np.std(random):.2f} without {n_removed} random"
        )
plots.ablations(ablations)

# %% [markdown] written="reading_ablation" points=2
# Do the selective units matter more than random ones, in IT and in the network? Argue from the control. Which
# question does the fixed readout answer, and which the refitted one?
# ### BEGIN SOLUTION
# In IT, yes. After refitting, accuracy falls from 0.81 to 0.67 without the selective sites, and only to about
# 0.76 without random ones; the diamond lies above every control. The network leans the same way (0.66 falls
# to 0.56, against 0.65), though with only 128 test images that gap is less certain. The fixed readout asks
# whether this readout relied on the units. The refitted one asks whether the others still carry the
# information. Its drops are smaller, and accuracy stays well above the rate of the commonest category, so
# the selective units are useful but not the only source. (The numbers are those of the default data.)
#
# Rubric:
# - 1 point: compares each selective drop with the spread of its random drops, not with 0.
# - 1 point: fixed means reliance, and refitted means what information remains.
# ### END SOLUTION

# %% [markdown]
# ### Ten identical units

# %% [markdown]
# Last, a simulated population whose truth we know: ten **identical**, highly selective units, and 30 that are
# pure noise. We remove more and more of the ten.

# %%
copy_responses, copy_classes = units.redundant_population(copies=10, others=30)
copy_readout = units.Readout(copy_responses, copy_classes)
copy_index = np.asarray(object_selectivity(copy_responses, copy_classes)[0])
copy_intact = copy_readout.fixed(np.full(40, True))
copy_drops = {
    kind: np.array(
        [0.0]
        + [ablation_with_control(score, copy_index, k, 1, np.random.default_rng(0))[0] for k in range(1, 11)]
    )
    for kind, score in [("fixed", copy_readout.fixed), ("refitted", copy_readout.refitted)]
}
copy_accuracies = {kind: copy_intact - drops for kind, drops in copy_drops.items()}
plots.redundancy(range(11), copy_accuracies, copy_readout.chance)
print(f"Index of each copy: {copy_index[0]:.2f}. Highest among the other units: {copy_index[10:].max():.2f}")

# %% [markdown] written="none_needed" points=3
# An experimenter silences one of the ten units, finds no loss, and writes that such units play no part in the
# task. Use the figure to say what is wrong. Why do the two readouts part ways? What experiment would you ask
# for?
# ### BEGIN SOLUTION
# No single copy is needed, yet the ten together carry everything: the refitted readout loses nothing until
# the last one goes, and then falls to chance. A null result from one ablation shows redundancy, not
# irrelevance. The refitted readout moves all the weight to the copies that remain. The fixed one cannot, so
# its signal shrinks with each copy while its input from the noise units stays, and it begins to fail at about
# eight removed. Ask for the units with this tuning to be silenced together, beside a control that silences as
# many at random.
#
# Rubric:
# - 1 point: redundancy: each is dispensable, but the group is needed.
# - 1 point: the fixed readout's signal shrinks, and the refitted one reweights.
# - 1 point: ablate the group, with a control of the same size.
# ### END SOLUTION

# %% [markdown]
# ## Part 6. Open task: a harder control
#
# A sceptic is not impressed by your ablation. "Selective units differ from the rest in other ways too. Perhaps
# they are simply the strong ones, and losing any units as strong would hurt as much."
#
# Take the objection seriously first. Below are 200 **simulated** units of which it is true: what the readout loses
# without a unit depends on its `toy_strength` alone, but the most selective units tend to be strong.
#
# Set `false_alarm` to the drop without the 20 most selective units, minus the mean drop without 20 random ones.
# Use at least 200 random draws, from any generator.

# %%
from cpsy_core.helpers import simulated_studies
from cpsy_core.plots import panels

toy_selectivity, toy_strength, toy_worth = simulated_studies.confounded_units(selectivity_matters=False, seed=0)
toy_score = simulated_studies.score_from(toy_worth)

# %%
### BEGIN SOLUTION
targeted, by_chance = ablation_with_control(toy_score, toy_selectivity, 20, 500, np.random.default_rng(0))
false_alarm = targeted - np.mean(by_chance)
### END SOLUTION

# %% [markdown]
# So the random control finds the selective units special where they are not. **Design a control that the sceptic
# would accept.** `harder_control` gets one more number for each unit, `rival`: the property that the sceptic blames.
# It returns the drop without the `k` most selective units, and a **control drop**: what losing `k` units would cost
# if only `rival` mattered. How you estimate that is up to you, and it may err on the sceptic's side.
#
# It is tried on simulated units like these, some with `selectivity_matters=True`. Averaged over a few populations of
# each kind, your control must reach **at least 85%** of the selective drop where the sceptic is right, and **at most
# 80%** where selectivity matters too. You may assume that `k` is at most a quarter of the units.


# %%
def harder_control(
    score: Callable[[np.ndarray], float],
    selectivity: np.ndarray,
    rival: np.ndarray,
    k: int,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """What removing the k most selective units costs, and what `rival` alone would lead you to expect.

    score: from a boolean mask (n_units,) of kept units to an accuracy. selectivity, rival: (n_units,).
    Returns (selective_drop, control_drop), two numbers.
    """
    ### BEGIN SOLUTION
    everyone = np.arange(len(rival))
    targets, others = np.split(np.argsort(-selectivity), [k])
    spare, twins = list(others), []
    for target in rng.permutation(targets):
        twins.append(spare.pop(np.abs(rival[spare] - rival[target]).argmin()))
    whole, *lesioned = (score(~np.isin(everyone, gone)) for gone in ([], targets, twins))
    return whole - lesioned[0], whole - lesioned[1]
    ### END SOLUTION


# %% [markdown]
# Now the real IT sites, where **you choose the rival**. The next cell offers three, and you may compute another.
# `it_readout.fixed` and `it_readout.refitted` are the two scores, `it_ranking` is the selectivity, and `n_removed`
# is `k`.

# %%
it_readout = units.Readout(it_sample.responses, it.categories)
it_training = it_sample.responses[it_readout.train]
it_ranking = np.asarray(object_selectivity(it_training, it.objects[it_readout.train])[0])
rivals = {
    "mean response": it_training.mean(axis=0),
    "spread of the responses": it_training.std(axis=0),
    "size of the readout's weights": np.linalg.norm(it_readout.intact.coef_, axis=0),
}
for rival_name, rival_values in rivals.items():
    print(f"Correlation of selectivity with the {rival_name}: {np.corrcoef(it_ranking, rival_values)[0, 1]:.2f}")

# %% [markdown]
# Answer the sceptic with one figure: your result on IT, and whatever a reader needs in order to judge whether your
# control was fair. `figure, (left, right) = panels(2)` gives you Matplotlib axes in the course's style.

# %% written="control_figure" points=2
### BEGIN SOLUTION
my_rival = rivals["size of the readout's weights"]
it_drops = harder_control(it_readout.refitted, it_ranking, my_rival, n_removed, np.random.default_rng(0))
figure, (left, right) = panels(2)
is_target = it_ranking >= np.sort(it_ranking)[-n_removed]
for label, rows, marker in [("other sites", ~is_target, "o"), ("most selective", is_target, "D")]:
    left.plot(my_rival[rows], it_ranking[rows], marker, markersize=4, label=label)
left.set(xlabel="size of the readout's weights", ylabel="selectivity index", title="Are there sites to match?")
left.legend()
compared = {"random": ablations["IT"]["refitted"][1], "matched": [it_drops[1]], "selective": [it_drops[0]]}
for place, drops in enumerate(compared.values()):
    right.plot(place + 0.012 * (np.arange(len(drops)) - (len(drops) - 1) / 2), drops, "o", color="black", markersize=4)
right.set_xticks(range(3), list(compared))
_ = right.set(xlabel="sites removed", ylabel="drop in accuracy", xlim=(-0.5, 2.5), title="Refitted readout")
# Rubric:
# - 1 point: IT's selective drop beside the student's own control, with labelled axes.
# - 1 point: shows how far the control can be trusted: how well it fits the rival, or how much it varies.
### END SOLUTION

# %% [markdown] written="control_defence" points=2
# Which rival did you choose, and why does your control answer it? What do you conclude about IT, and where does
# your control fall short on these sites?
# ### BEGIN SOLUTION
# I chose the size of the readout's weights, since the selective sites may just be those on which it leans. For each
# of them I removed the other site with the nearest weights, so if weights were all that mattered, both groups would
# cost the same. The matched sites cost 0.05, about as much as random ones, and the selective ones 0.14.
# But the match is poor: most of the sites with the largest weights *are* the selective ones, so their stand-ins
# have smaller weights. These recordings cannot fully separate the two, and large weights may be how selectivity
# comes to matter, not a rival to it.
#
# Rubric (any rival and any design; the numbers depend on both):
# - 1 point: a rival that could explain the drop, and why the design holds it equal or accounts for it.
# - 1 point: a conclusion that follows from the student's figure, with one real limit of the control.
# ### END SOLUTION
