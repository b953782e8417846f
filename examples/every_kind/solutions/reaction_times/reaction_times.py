# %% [markdown]
# # Searching for a target
# How long does it take to find one thing among many? `trials.csv` holds **simulated** reaction times from a visual
# search. In a *feature* search the target differs in colour alone, and in a *conjunction* search in colour and shape.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from units import seconds

trials = pd.read_csv("trials.csv")
trials.head()

# %% [markdown]
# ## 1. Values
# Set `spread` to the sample standard deviation of the reaction times, in seconds.

# %%
spread = seconds(trials["ms"].std())  # SOLUTION

# %% [markdown]
# Set `standard_error` to the standard error of their mean, from `spread`.

# %%
standard_error = spread / np.sqrt(len(trials))  # SOLUTION

# %% [markdown]
# ## 2. A table
# Make `means`, a table of the mean reaction time in ms. It has a row for each `set_size`, and the columns
# `feature` and `conjunction`.

# %%
### BEGIN SOLUTION
means = trials.pivot_table(values="ms", index="set_size", columns="search", aggfunc="mean")
### END SOLUTION
means

# %% [markdown]
# ## 3. A choice, and a short text
# What does each extra item do to a feature search? Set `effect` to `"much slower"`, `"about the same"` or `"faster"`.

# %%
effect = "about the same"  # SOLUTION

# %% [markdown]
# Is a search that looks at the items one by one called serial or parallel? Set `one_by_one` to that word.

# %%
one_by_one = "serial"  # SOLUTION

# %% [markdown]
# ## 4. Blanks in given code, and an expected error
# `search_slope` takes a table like `trials`, and returns the least-squares slope of `ms` on `set_size`. If the table
# has only one set size, it raises `ValueError`. Fill in the two blanks.


# %%
def centred(values):
    return values - values.mean()


def search_slope(table):
    """Milliseconds for each item."""
    if table["set_size"].nunique() < 2:
        ### BEGIN SOLUTION
        raise ValueError("A slope needs two set sizes.")
        ### END SOLUTION
    sizes, times = centred(table["set_size"]), centred(table["ms"])
    ### BEGIN SOLUTION
    slope = (sizes * times).sum() / (sizes**2).sum()
    ### END SOLUTION
    return float(slope)


# %% [markdown]
# ## 5. A figure
# In `figure`, plot both columns of `means` against set size. Label the axes, and let the y axis run from 0 to 1500.

# %% written="readable_figure" points=1
figure, axes = plt.subplots()
### BEGIN SOLUTION
for search in means:
    axes.plot(means.index, means[search], "o-", label=search)
axes.set(xlabel="Items", ylabel="Reaction time (ms)", ylim=(0, 1500))
axes.legend()
# Rubric:
# - 0.5 points: a reader can tell which line is which.
# - 0.5 points: the y axis gives its unit.
### END SOLUTION

# %% [markdown]
# ## 6. A model
# Write `predict(table)`, which gives a reaction time for each row of a table with the columns `set_size` and `search`.
# It is tried on trials that you have not seen. A root mean square error of 150 ms earns half the points, and 60 ms all.


# %%
def predict(table):
    ### BEGIN SOLUTION
    lines = {search: np.polyfit(part["set_size"], part["ms"], 1) for search, part in trials.groupby("search")}
    return [np.polyval(lines[row.search], row.set_size) for row in table.itertuples()]
    ### END SOLUTION


# %% [markdown]
# ## 7. A test as code
# Set `slowest` to the rows of `trials` with the three longest times.

# %%
slowest = trials.nlargest(3, "ms")  # SOLUTION

# %% [markdown] written="reading_slopes" points=2
# What do the two slopes say about attention?
# ### BEGIN SOLUTION
# A single feature is found at once. Joining two seems to need attention, item by item.
#
# Rubric:
# - 1 point: the feature search does not depend on set size.
# - 1 point: the conjunction search looks serial.
# ### END SOLUTION
