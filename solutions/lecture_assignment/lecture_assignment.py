# %% [markdown]
# # Train it, test it, open it up
#
# A monkey sees an object, and neurons all along its visual pathway respond: first in V1, then in V4, and last in
# inferior temporal cortex (IT). A deep network does something like it, layer by layer. You will put three questions
# to both, on real recordings.
#
# | Question | Parts | You write | Time |
# |---|---|---|---|
# | **Can a readout learn from IT what kind of object is in view?** | 1 and 2 | Adam | 1 hour |
# | **Can a network's units predict a neuron, on new images?** | 3 and 4 | Cross-validated ridge | 1 hour |
# | **What does a unit respond to, and does it matter?** | 5 to 9 | Four measures of a unit | 2.5 hours |
#
# In Part 10 you design a control of your own and defend it, which takes about an hour.
#
# **Time:** five to six hours. The three questions can be done in separate sittings. After a break, run the
# notebook from the top.
#
# **Much is given.** Where a text says "write" and the note below it says *given*, the function is there already,
# and the text calls it "yours" from then on. Some questions come with a model answer: try each before you read it.
# Only what is in the table of points is graded.
#
# **In every exercise,** leave the arrays that you are given unchanged and return new ones. On an array,
# `x -= step` overwrites the caller's values, and `x = x - step` does not. You may use NumPy, SciPy and your earlier
# answers, except where a prompt rules a function out.

# %% [markdown]
# ## Part 2. A readout of IT
#
# Your optimiser can now leave the toy neuron behind. Next it trains a classifier with hundreds of weights, on
# responses that were recorded in a monkey's brain.

# %% [markdown]
# ### Training and test accuracy
#
# The test images had no part in training, so their accuracy says what the readout has learned about *categories*.
# Its accuracy on its own training images also counts whatever it has learned by heart. Here are both, for three
# penalties on the 300 images and for one on all of them. The penalties were fixed in advance: we only look at them,
# and choose nothing by the test images.

# %%
from cpsy_core.plots.training import readouts as draw_readouts


def train_and_test(examples, weight_decay):
    start = {"W": np.zeros((examples.n_features, n_classes)), "b": np.zeros(n_classes)}
    fitted = fit_with_my_adam(start, linear_gradients, examples, 60, 0.02, weight_decay)
    return [accuracy(part.inputs @ fitted["W"] + fitted["b"], part) for part in (examples, test_set)]


by_decay = {f"{len(few_images)} images\ndecay {d:g}": train_and_test(few_images, d) for d in (0, 0.03, 10)}
by_decay[f"{len(many_images)} images\ndecay {10 / len(many_images):.2g}"] = linear_many
draw_readouts(by_decay, n_classes, f"Category from {recordings.name}")

# %% [markdown] written="training_and_test" points=2
# Which readout has the highest training accuracy, and why is that no reason to prefer it? A stronger penalty and
# more images both narrow the gap between the two bars. Use your numbers to say how they differ in doing so.
# ### BEGIN SOLUTION
# The one without a penalty gets all 300 training images right, yet only about 0.7 of the test images: with some
# 800 weights it can fit those images' noise, which does not recur. A light penalty hardly lowers training accuracy,
# and helps a little on the test images (0.74). A heavy one narrows the gap by pulling *both* bars down, since
# the readout can no longer fit the signal either. More images narrow it by raising test accuracy, to about 0.84.
# So a small gap is not the goal; a high test accuracy is.
#
# Rubric (the numbers vary a little with the student's shuffle):
# - 1 point: the unpenalised readout, whose training accuracy includes fitted noise; the test accuracy is what counts.
# - 1 point: a strong penalty closes the gap mainly by lowering training accuracy, and more images by raising test
#   accuracy.
# ### END SOLUTION

# %% [markdown]
# ## Sources
#
# The experiments follow T. Serre's lecture *Training at scale, generalization & characterizing units* (CPSY 1291,
# Brown University). The default recordings are from Majaj, Hong, Solomon and DiCarlo (2015) for IT, Cowley et al.
# (2023) for V4, and Ringach (2002) for V1.
