# %% [markdown]
# # Generative models: what can be learned without labels?
#
# Nobody labels the world for an infant, yet she comes to know what things look like, and can later imagine ones
# that she has never seen. **What can a network learn from images alone, and can it draw new ones?**
#
# You will try two assumptions. An autoencoder assumes that the data lie near a surface of few dimensions. A
# generative adversarial network assumes that a good sample is one that a trained critic cannot tell from the real
# thing. One held-out 4, the same as in the other assignments on images, goes through every image network.
#
# By the end you can:
#
# - compress digits to two numbers, with a flat surface and with a curved one;
# - say why an autoencoder is a poor generator, and write the two pieces that make it a variational one;
# - write the losses and the training step of a GAN, and measure what it leaves out.
#
# **Time:** about 4 hours. The whole notebook runs in about two minutes, and needs no GPU.

# %%
from collections.abc import Callable
from copy import deepcopy

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch import nn

from cpsy_core import data
from cpsy_core.helpers import generative, networks
from cpsy_core.helpers.fitting import fit
from cpsy_core.plots import Slider, explore, progress
from cpsy_core.plots import generative as plots

device = networks.device()
digits = data.digits()

# In this notebook an image is one row of pixels, each from 0 to 1.
N_PIXELS = digits.four.size
train_pixels = digits.train_images.reshape(-1, N_PIXELS)
test_pixels = digits.test_images.reshape(-1, N_PIXELS)
four_pixels = digits.four.reshape(1, N_PIXELS)
train_images, test_images, four = (
    torch.tensor(pixels, device=device) for pixels in (train_pixels, test_pixels, four_pixels)
)
digits

# %% [markdown]
# ## 1. The best flat surface
#
# Principal component analysis (PCA) finds the flat surface of $d$ dimensions that lies closest to the training images.
# It passes through their mean $\mu$, along the $d$ perpendicular unit directions in which they vary most. With those
# directions as the rows of $V$, an image $x$ has a **code** $z$ and a **reconstruction** $\hat x$:
#
# $$z = V (x - \mu), \qquad \hat x = \mu + V^\top z .$$
#
# Write `pca_reconstruct` in NumPy, and leave the arguments unchanged. Both $\mu$ and $V$ come from `train` alone. Do
# not rescale the pixels or clip the result. `d` is at least 1, and at most the rank of the centred training images.
# Use `np.linalg.svd` or `np.linalg.eigh`; scikit-learn's PCA classes, its `TruncatedSVD` and `torch.pca_lowrank` are
# not allowed.


# %%
def pca_reconstruct(train: np.ndarray, images: np.ndarray, d: int) -> np.ndarray:
    """Rebuild `images`, (n, pixels), from the first `d` components of `train`, (n_train, pixels).

    Returns an array of shape (n, pixels).
    """
    ### BEGIN SOLUTION
    mean = train.mean(axis=0)
    directions = np.linalg.svd(train - mean, full_matrices=False).Vh[:d]
    codes = (images - mean) @ directions.T
    return mean + codes @ directions
    ### END SOLUTION


# %%
sizes = [1, 2, 4, 8, 16, 32, 64]
pca_errors = {
    d: float(np.mean((pca_reconstruct(train_pixels, test_pixels, d) - test_pixels) ** 2)) for d in sizes
}
flat_fours = [pca_reconstruct(train_pixels, four_pixels, d) for d in sizes]
plots.strips(
    {"The held-out 4": np.vstack([*flat_fours, four_pixels])},
    "PCA, with the mean squared error per pixel of all held-out digits",
    columns=[*(f"d = {d}\n{pca_errors[d]:.3f}" for d in sizes), "original"],
)

# %% [markdown]
# ## 2. A curved surface
#
# An **autoencoder** (Hinton and Salakhutdinov, 2006) replaces PCA's two matrices with two networks. The encoder $f$
# squeezes an image through a **bottleneck** of $d$ numbers, the decoder $g$ draws it again, and both learn to reduce
# $\lVert x - g(f(x)) \rVert^2$. No label is used.
#
# Write the module `Autoencoder`, with exactly these layers:
#
# | Method | Layers, in order |
# |---|---|
# | `encode` | linear from `n_pixels` to `n_hidden`; ReLU; linear to `n_code`, with nothing after it |
# | `decode` | linear from `n_code` to `n_hidden`; ReLU; linear to `n_pixels`; sigmoid |
# | `forward` | `encode`, then `decode` |
#
# Each of the four linear layers is an `nn.Linear` with its own weights and bias. Name them as you like, with or without
# `nn.Sequential`. The check loads its own weights into your module, and compares outputs and gradients.


# %%
class Autoencoder(nn.Module):
    """Images to codes and back."""

    def __init__(self, n_pixels: int, n_hidden: int, n_code: int) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.into_encoder = nn.Linear(n_pixels, n_hidden)
        self.to_code = nn.Linear(n_hidden, n_code)
        self.into_decoder = nn.Linear(n_code, n_hidden)
        self.to_pixels = nn.Linear(n_hidden, n_pixels)
        ### END SOLUTION

    def encode(self, images: torch.Tensor) -> torch.Tensor:
        """From (batch, n_pixels) to (batch, n_code)."""
        ### BEGIN SOLUTION
        return self.to_code(self.into_encoder(images).relu())
        ### END SOLUTION

    def decode(self, codes: torch.Tensor) -> torch.Tensor:
        """From (batch, n_code) to (batch, n_pixels), each pixel between 0 and 1."""
        ### BEGIN SOLUTION
        return self.to_pixels(self.into_decoder(codes).relu()).sigmoid()
        ### END SOLUTION

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """From (batch, n_pixels) to their reconstructions, (batch, n_pixels)."""
        ### BEGIN SOLUTION
        return self.decode(self.encode(images))
        ### END SOLUTION


# %% [markdown]
# Train three: with a code of 2 numbers, which we can plot, and with 8 and 16.

# %%
N_HIDDEN = 192
EPOCHS = max(1, 240_000 // len(train_images))  # the same amount of training for any size of data set


def trained_autoencoder(n_code: int, seed: int = 0) -> Autoencoder:
    torch.manual_seed(seed)
    model = Autoencoder(N_PIXELS, N_HIDDEN, n_code).to(device)

    def error(images: torch.Tensor) -> torch.Tensor:
        return nn.functional.mse_loss(model(images), images)

    fit(model, error, [train_images], epochs=EPOCHS, lr=3e-3, batch_size=100, description=f"d = {n_code}")
    return model.requires_grad_(False)


autoencoders = {d: trained_autoencoder(d) for d in (2, 8, 16)}
autoencoder_errors = {
    d: (net(test_images) - test_images).square().mean().item() for d, net in autoencoders.items()
}

# %%
examples = torch.cat([four, test_images[:9]])
rebuilt = {"Original": examples}
for d in (2, 16):
    flat_examples = pca_reconstruct(train_pixels, examples.cpu().numpy(), d)
    rebuilt[f"PCA, d = {d}\nerror {pca_errors[d]:.3f}"] = flat_examples
    rebuilt[f"Autoencoder, d = {d}\nerror {autoencoder_errors[d]:.3f}"] = autoencoders[d](examples)
plots.strips(rebuilt, "Held-out digits, with our 4 first")

nine_row = np.flatnonzero(digits.test_labels == 9)[3]
four_row = (test_images - four).square().sum(1).argmin().item()
plane_codes = autoencoders[2].encode(test_images)
pca_codes = PCA(2, random_state=0).fit(train_pixels).transform(test_pixels)
plots.code_maps(
    {"PCA": pca_codes, "Your autoencoder": plane_codes},
    digits.test_labels,
    marked={"our 4": four_row, "the 9 that we walk to in section 3": nine_row},
)

# %% [markdown] written="reading_codes" points=3
# Compare the errors of PCA and of your autoencoder at $d = 2$. What lets the autoencoder do better with the same two
# numbers? Name a digit that has a region of its own and two that share one, and explain how regions can form when
# training never saw a label.
# ### BEGIN SOLUTION
# In our run the autoencoder's error is 0.026 per pixel against PCA's 0.034, about a quarter less. (The lecture has
# 0.035 and 0.045, with other digits and networks.) Its ReLUs and sigmoid let the surface bend to follow the digits,
# while PCA's is a plane. The 0s and the 1s have regions of their own; 4 overlaps with 9, and 3, 5 and 8 crowd
# together. Images that look alike need nearby codes to be drawn well, and digits of one class tend to look alike.
#
# Rubric:
# - 1 point: both errors, with the nonlinearity as the reason for the gap.
# - 1 point: one separate digit and one overlapping pair that agree with their map.
# - 1 point: regions follow similarity of pixels, which goes with class.
# ### END SOLUTION

# %% [markdown]
# Every point of the plane is a drawing. Move through it: the sliders count standard deviations from the mean code.


# %%
def show_point(first: float, second: float) -> None:
    point = plane_codes.mean(0) + plane_codes.std(0) * plane_codes.new_tensor([first, second])
    plots.code_and_drawing(plane_codes, digits.test_labels, point, autoencoders[2].decode(point[None]))


explore(show_point, first=Slider(-3.0, 3.0, 1.0), second=Slider(-3.0, 3.0, -1.0))

# %% [markdown]
# ## 3. From a 4 to a 9
#
# If the decoder has learned a surface of digits, a straight walk between two codes should stay on it:
#
# $$\hat x(t) = g\big((1 - t)\, f(x_\text{start}) + t\, f(x_\text{end})\big).$$
#
# Write `interpolate`, for $n \ge 2$ evenly spaced values of $t$ from 0 to 1, **both ends included**. Every frame,
# even the first and the last, comes from the decoder. `encode` and `decode` take batches only.


# %%
def interpolate(
    encode: Callable[[torch.Tensor], torch.Tensor],
    decode: Callable[[torch.Tensor], torch.Tensor],
    start: torch.Tensor,
    end: torch.Tensor,
    n: int,
) -> torch.Tensor:
    """The frames from `start` to `end`, (n, pixels). Each of those is one image, (pixels,).

    encode maps (batch, pixels) to (batch, d), and decode maps (batch, d) to (batch, pixels).
    """
    ### BEGIN SOLUTION
    first, last = encode(torch.stack([start, end]))
    t = torch.linspace(0, 1, n, device=start.device)[:, None]
    return decode((1 - t) * first + t * last)
    ### END SOLUTION


# %% [markdown]
# With an encoder and a decoder that do nothing, the same function blends pixels.

# %%
ends = four[0].cpu(), test_images[nine_row].cpu()  # on the CPU, like the check
walks = {"Pixels": interpolate(nn.Identity(), nn.Identity(), *ends, 9)}
for d, net in autoencoders.items():
    on_cpu = deepcopy(net).cpu()
    walks[f"Codes, d = {d}"] = interpolate(on_cpu.encode, on_cpu.decode, *ends, 9)
plots.strips(walks, "From our 4 to a held-out 9", columns=["t = 0", *[""] * 3, "0.5", *[""] * 3, "1"])

# %% [markdown] written="reading_walk" points=2
# Follow the stem of the digit. How do the middle frames of the walk through pixels differ from those of the walks
# through codes? What goes wrong with $d = 2$, and how could you have predicted it from the map of codes?
# ### BEGIN SOLUTION
# The walk through pixels is a double exposure: the upright stem of the 4 fades while the slanted stem of the 9
# appears, and the middle frames have both. The walks through codes keep one stem that gradually tilts, as the top
# closes, so the frames stay close to possible digits. With $d = 2$ even the ends are blurred hybrids of 4 and 9. The
# two classes overlap on the map, so two numbers do not keep them apart.
#
# Rubric:
# - 1 point: contrasts two superimposed strokes with one stroke that moves.
# - 1 point: ties the poor ends at $d = 2$ to the overlap of 4s and 9s.
# ### END SOLUTION

# %% [markdown]
# ## 4. A code that you can sample
#
# To draw a new digit we need a new code, but nothing tells us where an autoencoder keeps its codes. A **variational
# autoencoder** (VAE; Kingma and Welling, 2013) settles that in advance: codes should look like draws from the
# **prior** $\mathcal N(0, I)$. Its encoder gives each image a Gaussian cloud of codes, with a mean $\mu$ and a **log
# variance** $\log \sigma^2$ for each dimension, and the decoder gets one draw from the cloud.
#
# A random draw has no derivative. So we draw noise $\varepsilon \sim \mathcal N(0, I)$ first, and make the code an
# ordinary function of it:
#
# $$z = \mu + \sigma \odot \varepsilon .$$
#
# Write `sample_code`. Use the `noise` that you are given, and draw none yourself. Gradients must reach `mean` and
# `log_var`, and the arguments must stay unchanged.


# %%
def sample_code(mean: torch.Tensor, log_var: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    """One code for each image. The arguments and the result are all (batch, d)."""
    ### BEGIN SOLUTION
    return mean + torch.exp(log_var / 2) * noise
    ### END SOLUTION


# %% [markdown]
# ## 5. The price of a code
#
# Left alone, the encoder would shrink its clouds to points and put them anywhere. The VAE charges it the
# Kullback-Leibler divergence of each cloud from the prior, in nats:
#
# $$\mathrm{KL} = \frac12 \sum_{j=1}^{d} \left( \mu_j^2 + \sigma_j^2 - 1 - \log \sigma_j^2 \right).$$
#
# This is 0 for the prior itself, and grows as a cloud moves away or narrows. It is the price of the information that
# the code carries about the image.
#
# Write `kl_to_prior`: **sum** over the dimensions, then **average** over the batch. Return a tensor, with gradients to
# both arguments, and leave the arguments unchanged. `torch.distributions.kl_divergence` is not allowed.


# %%
def kl_to_prior(mean: torch.Tensor, log_var: torch.Tensor) -> torch.Tensor:
    """The mean KL divergence per image, a tensor of shape (). Both arguments are (batch, d)."""
    ### BEGIN SOLUTION
    terms = mean**2 + log_var.exp() - 1 - log_var
    return 0.5 * terms.sum(dim=1).mean()
    ### END SOLUTION


# %% [markdown]
# The VAE below borrows its layers from your `Autoencoder`: an encoder with $2d$ outputs, and a decoder with $d$ inputs.
# Its loss adds your KL term to the squared error, which is scaled as if each pixel had Gaussian noise of size
# `PIXEL_NOISE`.

# %%
PIXEL_NOISE = 0.2


class VAE(nn.Module):
    def __init__(self, n_code: int) -> None:
        super().__init__()
        self.reader = Autoencoder(N_PIXELS, N_HIDDEN, 2 * n_code)  # only its encoder is used
        self.writer = Autoencoder(N_PIXELS, N_HIDDEN, n_code)  # only its decoder is used

    def cloud(self, images: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.reader.encode(images).chunk(2, dim=1)

    def forward(self, codes: torch.Tensor) -> torch.Tensor:
        """As a generator: from codes to images."""
        return self.writer.decode(codes)

    def loss(self, images: torch.Tensor) -> torch.Tensor:
        mean, log_var = self.cloud(images)
        drawings = self(sample_code(mean, log_var, torch.randn_like(mean)))
        error = nn.functional.mse_loss(drawings, images, reduction="sum") / len(images)
        return error / (2 * PIXEL_NOISE**2) + kl_to_prior(mean, log_var)


def trained_vae(seed: int = 0) -> VAE:
    torch.manual_seed(seed)
    model = VAE(8).to(device)
    fit(model, model.loss, [train_images], epochs=EPOCHS, lr=3e-3, batch_size=100, description="VAE")
    return model.requires_grad_(False)


def normal_draws(n: int, d: int) -> torch.Tensor:
    """The same standard normal numbers on every call."""
    return torch.randn(n, d, generator=torch.Generator().manual_seed(1)).to(device)


vae = trained_vae()

# %% [markdown]
# Give both decoders the same draws from $\mathcal N(0, I)$. That is hard on the plain autoencoder, which was never told
# about the prior, so it gets a second try with the draws moved and stretched to the mean and spread of its own codes.

# %%
prior_draws = normal_draws(2000, 8)
plain_codes, vae_codes = autoencoders[8].encode(train_images), vae.cloud(train_images)[0]
rescaled_draws = plain_codes.mean(0) + plain_codes.std(0) * prior_draws
samples = {
    "Autoencoder": autoencoders[8].decode(prior_draws),
    "Autoencoder, draws rescaled": autoencoders[8].decode(rescaled_draws),
    "VAE": vae(prior_draws),
}
plots.codes_and_prior({"Autoencoder, d = 8": plain_codes, "VAE, d = 8": vae_codes})
plots.sheets({name: images[:64] for name, images in samples.items()})

four_mean, four_log_var = vae.cloud(four.repeat(8, 1))
four_drawings = vae(sample_code(four_mean, four_log_var, prior_draws[:8]))
plots.strips(
    {"Our 4, then eight\ndraws from its cloud": torch.cat([four, four_drawings])},
    f"The VAE pays {float(kl_to_prior(four_mean, four_log_var)):.1f} nats for this code",
)

# %% [markdown] written="reading_vae" points=3
# Use the distributions of the codes to explain the difference between the first sheet of samples and the last. How
# much does rescaling the draws mend, and why not everything? Predict what the VAE would draw if its KL term were
# weighted a thousand times more.
# ### BEGIN SOLUTION
# The plain autoencoder's codes are off centre and two or three times as wide as the prior, so draws from the prior land
# where its decoder had little training, and give faint scraps. The KL term keeps the VAE's codes on the prior, and most
# of its samples are soft but readable digits. Rescaling mends much: many samples become digits. Others are broken,
# because matching each mean and spread ignores the codes' skew, correlations and gaps. With a huge KL weight every
# cloud would equal the prior, the code would say nothing about the image, and every sample would be the mean digit.
#
# Rubric:
# - 1 point: the prior matches the VAE's codes and misses the autoencoder's.
# - 1 point: rescaling helps, but the codes are not an independent Gaussian.
# - 1 point: the code becomes uninformative, and the samples one blur.
# ### END SOLUTION

# %% [markdown]
# ## 6. A critic in place of an error
#
# Squared error rewards blur: when unsure where a stroke goes, the safest drawing is the average. A **generative
# adversarial network** (GAN; Goodfellow and colleagues, 2014) learns its measure of error instead. A **generator**
# turns noise into fakes. A **discriminator** gives each sample a **logit** $s$, and $D = \operatorname{sigmoid}(s)$
# is its belief that the sample is real. It learns as any classifier does:
#
# $$L_D = -\operatorname{mean}_\text{real} \log D \;-\; \operatorname{mean}_\text{fake} \log (1 - D).$$
#
# Write `discriminator_loss`, with natural logarithms. The two batches may differ in size, and each has its own mean.
# Return a tensor, with gradients to both arguments, and leave the arguments unchanged.
#
# The loss and its gradients must be right for logits as large as $\pm 200$. There the sigmoid rounds to exactly 0
# or 1, so do not compute it and then take a logarithm. `logsigmoid`, `softplus` and
# `binary_cross_entropy_with_logits` in `nn.functional` avoid that, and you may use any of them.


# %%
def discriminator_loss(real_logits: torch.Tensor, fake_logits: torch.Tensor) -> torch.Tensor:
    """A tensor of shape (). real_logits is (n_real, 1) and fake_logits is (n_fake, 1)."""
    ### BEGIN SOLUTION
    on_real = -nn.functional.logsigmoid(real_logits)
    on_fake = -nn.functional.logsigmoid(-fake_logits)
    return on_real.mean() + on_fake.mean()
    ### END SOLUTION


# %% [markdown]
# The generator wants its fakes to be called real. It could minimise $-L_D$, which is the **minimax** game. In
# practice it minimises the **non-saturating** loss
#
# $$L_G = -\operatorname{mean}_\text{fake} \log D .$$
#
# Write `generator_loss`, under the same rules: a tensor with its gradient, right for logits up to $\pm 200$, and
# the argument unchanged.


# %%
def generator_loss(fake_logits: torch.Tensor) -> torch.Tensor:
    """A tensor of shape (). fake_logits is (n_fake, 1)."""
    ### BEGIN SOLUTION
    return -nn.functional.logsigmoid(fake_logits).mean()
    ### END SOLUTION


# %%
def slopes(loss: Callable[[torch.Tensor], torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
    """The derivative of the loss for a single fake, at each of the logits."""
    return torch.stack([torch.autograd.functional.jacobian(loss, s.view(1, 1)).squeeze() for s in logits])


logit_range = torch.linspace(-8, 8, 81)
signals = {
    "non-saturating": slopes(generator_loss, logit_range),
    "minimax": slopes(lambda fake: -discriminator_loss(torch.zeros(1, 1), fake), logit_range),
}
plots.generator_signal(logit_range, signals)

# %% [markdown] written="reading_losses" points=2
# Where on this plot are the fakes of an untrained generator, once the discriminator has learned a little? Use the two
# slopes there to explain which loss you would train with.
# ### BEGIN SOLUTION
# They are on the left, where the discriminator is sure that they are fake. There the minimax slope is near 0, so the
# generator gets almost no gradient just when it has most to learn. The non-saturating slope is near 1, and fades only
# once a fake passes for real, so that is the loss to train with.
#
# Rubric:
# - 1 point: poor fakes have very negative logits.
# - 1 point: compares the slopes there (near 0 and near 1) and chooses the non-saturating loss.
# ### END SOLUTION

# %% [markdown]
# ## 7. One round of the game
#
# The players take turns. Write `gan_step`, which makes one update of each, in this order:
#
# 1. **The discriminator** takes one step of `d_optimizer` on your `discriminator_loss`, for `real` and for the
#    fakes that the generator makes from `noise`. This backward pass must send **no gradient into the generator**.
# 2. **The generator** takes one step of `g_optimizer` on your `generator_loss`, for the fakes from the **same**
#    `noise`, as scored by the discriminator **after** its update.
#
# Each update must use the gradient of its own loss and nothing else. Remember that `backward` adds to the gradients
# that are already there, that the generator's loss passes through the discriminator, and that `gan_step` is called
# many times in a row.
#
# Return the two losses as floats, each as it was computed for its own update. Draw no noise yourself.


# %%
def gan_step(
    generator: nn.Module,
    discriminator: nn.Module,
    g_optimizer: torch.optim.Optimizer,
    d_optimizer: torch.optim.Optimizer,
    real: torch.Tensor,
    noise: torch.Tensor,
) -> tuple[float, float]:
    """Update both networks, and return (the discriminator's loss, the generator's loss).

    real is (n_real, features) and noise is (n_fake, n_noise).
    The generator maps noise to (n_fake, features). The discriminator maps (n, features) to logits, (n, 1).
    """
    ### BEGIN SOLUTION
    fake = generator(noise)

    d_loss = discriminator_loss(discriminator(real), discriminator(fake.detach()))
    d_optimizer.zero_grad()
    d_loss.backward()
    d_optimizer.step()

    g_loss = generator_loss(discriminator(fake))
    g_optimizer.zero_grad()
    g_loss.backward()
    g_optimizer.step()
    return d_loss.item(), g_loss.item()
    ### END SOLUTION


# %% [markdown]
# Start with data that you can see whole: one number, a day's temperature. The generator never sees a real day. All
# that it learns comes through the discriminator's gradient.

# %%
N_NOISE = 16


def play(
    players: tuple[nn.Module, ...], real: torch.Tensor, steps: int, watch: Callable[[int], None]
) -> np.ndarray:
    """Train a generator and a discriminator, calling `watch(step)` on the way. Returns the losses, (steps, 2)."""
    optimizers = [
        torch.optim.Adam(p.to(device).parameters(), 1e-3, (0.5, 0.999), fused=True) for p in players
    ]
    losses = []
    for step in progress(range(1, steps + 1), "GAN"):
        batch = real[torch.randint(len(real), (64,))]
        pair = gan_step(*players, *optimizers, batch, torch.randn(64, N_NOISE, device=device))
        losses.append([float(loss) for loss in pair])
        with torch.no_grad():
            watch(step)
    return np.array(losses)


celsius = data.temperatures().celsius
centre, spread = celsius.mean(), celsius.std()
celsius_grid = np.linspace(celsius.min() - 3, celsius.max() + 3, 100)
fixed_noise = normal_draws(2000, N_NOISE)


def chase_temperatures(seed: int = 0) -> tuple[dict[int, tuple[np.ndarray, np.ndarray]], np.ndarray]:
    torch.manual_seed(seed)
    forger, critic = generative.number_players(N_NOISE)
    days, grid = (
        torch.tensor((c[:, None] - centre) / spread).float().to(device) for c in (celsius, celsius_grid)
    )
    snapshots = {}

    def watch(step: int) -> None:
        if step % 10 == 0:
            fakes = centre + spread * forger(fixed_noise).cpu().numpy().ravel()
            snapshots[step] = fakes, critic(grid).sigmoid().cpu().numpy().ravel()

    return snapshots, play((forger, critic), days, 1500, watch)


# %%
chase, chase_losses = chase_temperatures()
plots.chase(celsius, celsius_grid, chase)
plots.game_history(celsius, {step: fakes for step, (fakes, _) in chase.items()}, chase_losses)

# %% [markdown] written="reading_chase" points=3
# In the first snapshot, where is the discriminator's curve above 0.5, and what does that do to the generator? Work
# out both losses for a discriminator that cannot tell real from fake, and compare them with your curves. Does the
# game come to rest?
# ### BEGIN SOLUTION
# At first the fakes form a narrow spike near the mean. The curve is above 0.5 on both sides, where real days
# outnumber fakes, so its slope pulls the fakes outwards; they overshoot and come back. With $D = 0.5$ everywhere,
# $L_D = 2 \ln 2 = 1.39$ and $L_G = \ln 2 = 0.69$, and both curves hover at those values. The game does not rest: the
# median keeps swinging by a degree or two. Each update changes the other player's loss, so there is no fixed
# surface to descend.
#
# Rubric:
# - 1 point: the curve is high where real days outnumber fakes, and fakes move towards there.
# - 1 point: 1.39 and 0.69, compared with the plot.
# - 1 point: it keeps oscillating, because each player moves the other's target.
# ### END SOLUTION

# %% [markdown]
# Now the same `gan_step` on 256 pixels. This is the longest cell: about a minute on a laptop.


# %%
def train_digit_gan(seed: int = 0) -> tuple[nn.Module, nn.Module, dict[str, torch.Tensor]]:
    torch.manual_seed(seed)
    artist, critic = generative.digit_players(N_NOISE, N_PIXELS)
    sketches = {}

    def watch(step: int) -> None:
        if step in (100, 1000):
            sketches[f"After {step:,} steps"] = artist(fixed_noise[:64])

    play((artist, critic), train_images, 10_000, watch)
    return artist.eval().requires_grad_(False), critic.eval().requires_grad_(False), sketches


digit_generator, digit_discriminator, early_sheets = train_digit_gan()

# %%
gan_digits = digit_generator(fixed_noise)
plots.sheets(early_sheets | {"After 10,000 steps": gan_digits[:64]})

# %% [markdown]
# A generator could fool its critic by copying the training set, so look for the closest training digit to each
# fake. A GAN has no encoder, but we can still search its drawings for the one most like our 4, and ask the
# discriminator about both. It has never seen our 4, so it may doubt that one too.

# %%
closest_real, fake_gaps = generative.nearest(gan_digits, train_images)
_, held_out_gaps = generative.nearest(test_images, train_images)
plots.strips(
    {"Generated": gan_digits[:10], "Closest training digit": closest_real[:10]},
    f"Mean squared gap to the closest training digit: {fake_gaps.mean():.3f} for fakes,\n"
    f"{held_out_gaps.mean():.3f} for real held-out digits",
)

four_and_double = torch.cat([four, generative.nearest(four, gan_digits)[0]])
beliefs = digit_discriminator(four_and_double).sigmoid().flatten()
plots.strips(
    {"Our 4, and the\nclosest fake": four_and_double},
    "The discriminator's P(real)",
    columns=[f"{belief:.2f}" for belief in beliefs],
)

# %% [markdown]
# ## 8. What does the generator leave out?
#
# Every fake can look real while the collection is wrong: a generator that drew only perfect ones would pass any
# inspection of single images. So let a classifier read many fakes, and count its answers.
#
# Write `count_classes`.
#
# - Make one image from each row of `noise`. Its class is the one with the highest score; ties do not occur.
# - Return one count for **every** class that the classifier knows, in order, with 0 for a class that is never drawn.
# - The networks may arrive in training mode, in which dropout and batch normalisation change their outputs. Put
#   **both** in evaluation mode first. You may leave them so.


# %%
def count_classes(generator: nn.Module, classifier: nn.Module, noise: torch.Tensor) -> torch.Tensor:
    """How many generated images fall in each class: whole numbers, of shape (classes,).

    noise is (n, n_noise). The generator maps it to (n, pixels), and the classifier maps those to (n, classes).
    """
    ### BEGIN SOLUTION
    generator.eval()
    classifier.eval()
    scores = classifier(generator(noise))
    return torch.bincount(scores.argmax(dim=1), minlength=scores.shape[1])
    ### END SOLUTION


# %% [markdown]
# The classifier is the only network here that sees labels. It makes errors of its own, so as a control it also
# counts real digits, through a "generator" that passes them on unchanged.

# %%
torch.manual_seed(0)
judge = generative.trained_classifier(train_images, digits.train_labels, epochs=max(1, EPOCHS // 3))
judge_accuracy = np.mean(judge(test_images).argmax(1).cpu().numpy() == digits.test_labels)
judged_four = judge(four).argmax()
print(f"The classifier reads {judge_accuracy:.1%} of held-out digits, and calls our 4 a {judged_four}.")

# %%
counts = {
    "Real, held out": count_classes(nn.Identity(), judge, test_images),
    "VAE": count_classes(vae, judge, prior_draws),
    "GAN": count_classes(digit_generator, judge, fixed_noise),
}
plots.class_counts(counts)

# %% [markdown] written="reading_counts" points=4
# Which digits do your VAE and your GAN draw most and least often, and which model is more uneven? Use the band and
# the real digits to judge how much is more than chance. (Out of 2,000, the lecture's GAN, trained on other digits,
# drew 305 sevens and 150 fours.) The classifier learned from real digits and may misread blurred drawings: how does
# that limit your conclusion? Why does the GAN's generator loss not guarantee even counts?
# ### BEGIN SOLUTION
# Chance alone puts 95% of counts within 200 ± 26, and the 1,000 real digits scatter about as much as their own band
# allows. In our run the VAE's counts go from about 110 ones to about 270 eights, most outside the band. The GAN's
# go from about 150 twos to about 220 zeros and eights, and only the twos fall clearly short. So the VAE is the more
# uneven here; counts vary by run (another gave 90 to 253, and 129 to 277 for the GAN). But these are the classifier's
# answers. A blurred 1 may be read as another digit, and the control on sharp, real digits cannot reveal that, so
# the VAE may leave out less than it seems to. The GAN's loss scores each fake alone, and has no term for a digit
# that is never drawn. Balance comes only indirectly, when the discriminator learns to distrust whatever is drawn
# too often.
#
# Rubric:
# - 1 point: the most and least frequent digits of both models, from their own figure.
# - 1 point: judges both against the band or the real digits, with a conclusion that fits.
# - 1 point: uneven counts may come from misread drawings, above all the VAE's blurred ones.
# - 1 point: the loss rewards realism of single samples, not coverage.
# ### END SOLUTION

# %% [markdown] written="reading_models" points=3
# Compare the digits that your VAE and your GAN draw, and say whether the GAN merely copies. Then suppose that you
# want a model of perception, which takes an image and infers its causes. Which of the two is closer to that, and
# why?
# ### BEGIN SOLUTION
# The VAE's digits are smooth and blurred. The GAN's have sharper strokes, and a few are malformed. It does not
# merely copy: its fakes are about as far from their closest training digits as new real digits are (0.016 against
# 0.014). The VAE is closer to a model of perception. Its encoder infers a distribution over the causes of an image,
# uncertainty included. The GAN only runs from causes to images, which is why we had to search for our 4.
#
# Rubric:
# - 1 point: blurred against sharp.
# - 1 point: uses the gaps to the closest training digits to judge copying.
# - 1 point: chooses the VAE because it has an encoder, or argues another choice from inference.
# ### END SOLUTION

# %% [markdown]
# ## 9. Open task: a score that is hard to fool
#
# You have judged generators by eye, by their gaps to the training digits, and by counting classes. A paper would want
# one number. Before you trust a number, try it on **controls**: generators whose flaws you know, because you put them
# there. Here you design both a score and a control.
#
# Allow about 45 minutes. To save some time, skip the experiment with the sliders over the plane of codes in
# section 2: nothing is graded on it.
#
# In this **simulated** world an image is a row of 16 pixels, and there are six kinds of image. It has five generators:
#
# | Generator | Each sample is |
# |---|---|
# | `"faithful"` | a new real image |
# | `"blurred"` | the mean of three new real images |
# | `"scrambled"` | made of pixels that each come from a different real image |
# | `"narrow"` | a new real image, but of only two of the six kinds |
# | `"copying"` | a training image, with a trace of noise |

# %%
from cpsy_core.helpers.forgeries import GENERATORS, SimulatedWorld
from cpsy_core.plots import panels

world = SimulatedWorld(seed=0)
control_samples = {maker: world.samples(maker) for maker in GENERATORS}
print("NumPy arrays of shape", world.train.shape, "in world.train, world.held_out and control_samples")

# %% [markdown]
# First try the measure of section 7. Make `gaps_to_training`, a dict with a number for each name in `control_samples`:
# the mean squared difference per pixel between a sample and its closest image in `world.train`, averaged over the
# samples. You may use `generative.nearest`, which takes tensors. Which flaws would "smaller is better" let through?

# %%
### BEGIN SOLUTION
gaps_to_training = {}
for maker in GENERATORS:
    _, each_gap = generative.nearest(torch.tensor(control_samples[maker]), torch.tensor(world.train))
    gaps_to_training[maker] = float(each_gap.mean())
### END SOLUTION
gaps_to_training

# %% [markdown]
# Write a better measure, `flaw_score`, by any method and on any scale. It gets a generator's `samples`, the real
# images that it was trained on, and real images that it never saw. It gets no labels.
#
# The check makes other simulated worlds, and draws four sets of samples from each generator. In each world, **every
# flawed set must score higher than every faithful set**. Keep one call under half a second for 150 rows, and allow
# for any number of rows and pixels, since real digits come next.


# %%
def flaw_score(samples: np.ndarray, train: np.ndarray, held_out: np.ndarray) -> float:
    """One finite number, which is higher for a worse generator. Each argument is (rows, pixels)."""
    ### BEGIN SOLUTION
    def typical_gap(rows, others):
        return generative.nearest(torch.tensor(rows).double(), torch.tensor(others).double())[1].mean() + 1e-9

    novelty = typical_gap(samples, train) / typical_gap(held_out, train)
    coverage = typical_gap(held_out, samples) / typical_gap(held_out, train)
    return float(novelty.log().abs() + coverage.log().abs())
    ### END SOLUTION


# %% [markdown]
# Here are sets of real and generated digits, all of one size. Your generators saw all the training digits, so for
# them `train_pixels` is the set that could have been copied. `spare_digits` are real, and in neither of the other sets.

# %%
held_out_digits, spare_digits = test_pixels[:500], test_pixels[500:1000]
drawn_digits = {"VAE": vae(prior_draws[:500]).cpu().numpy(), "GAN": gan_digits[:500].cpu().numpy()}

# %% [markdown]
# Score your VAE and your GAN, in one figure that gives their scores a meaning. Choose the controls yourself. Include
# one with a flaw that is **not in the table**, which you made in an honest attempt to fool your own score.

# %% written="score_figure" points=2
### BEGIN SOLUTION
contestants = {
    "New real digits": spare_digits,
    **drawn_digits,
    "Training digits, copied": train_pixels[:500],
    "Real, blurred": (spare_digits + np.roll(spare_digits, 1, axis=0)) / 2,
    "Real, 50 repeated ten times": np.tile(spare_digits[:50], (10, 1)),
    "Real, but 25 are copies": np.vstack([spare_digits[25:], train_pixels[:25]]),
}
digit_flaws = {label: flaw_score(rows, train_pixels, held_out_digits) for label, rows in contestants.items()}
_, flaw_axes = panels(width=7)
colours = ["#0072B2" if label in drawn_digits else "grey" for label in digit_flaws]
flaw_axes.bar_label(flaw_axes.barh(list(digit_flaws), list(digit_flaws.values()), color=colours), fmt=" %.2f")
flaw_axes.invert_yaxis()
_ = flaw_axes.set(
    xscale="log", xlim=(0.1, 50), xlabel="Flaw score (lower is better)", title="Generators (blue) and controls (grey)"
)
# Rubric:
# - 1 point: both generators beside new real digits, in sets of one size, with clear labels.
# - 1 point: a control with a flaw of their own, which could plausibly have fooled the score.
### END SOLUTION

# %% [markdown] written="score_defence" points=2
# Defend your score: which part of it catches which flaw? Why did you choose your own control, and did it get through?
# Say what you can now conclude about your VAE and your GAN, and what you cannot.
# ### BEGIN SOLUTION
# Many scores are sound. Ours compares two gaps with that from held-out to training images. The gap from samples to
# training images is too small for copies, and too large for blurred or scrambled ones. The gap from held-out images to
# samples is too large when kinds are missing. Since these are averages, we hid 25 copies among 500 real digits, and
# they got through: 0.42, against 0.43 for new real digits. (Those do not score 0, because 500 digits cover less than
# the whole training set does.) In our run the VAE has 0.55 and the GAN 0.57, worse than real digits and better than
# the blurred control at 0.84. So neither mostly copies, or repeats a few images. We cannot rule out that they copy now
# and then, and one set from each is too little to rank them.
#
# Rubric:
# - 1 point: says how their score catches copying and missing kinds, and what their own control was meant to expose.
# - 1 point: reads both generators against the controls, with a limit that follows from their own figure.
# ### END SOLUTION

# %% [markdown]
# ## What you built
#
# A bottleneck finds a few numbers that describe an image. A price on those numbers makes their space one that you
# can sample. A learned critic gives sharper samples, but no encoder and no promise to cover the data. None of them
# needed a label.
