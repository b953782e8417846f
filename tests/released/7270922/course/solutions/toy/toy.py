# %% [markdown]
# # Toy statistics
# Three small exercises, of which the second uses the first.

# %%
import numpy as np

TINY = 1e-12

# %% [markdown]
# ## Centring
# Subtract each column's mean.


# %%
def centre(table: np.ndarray) -> np.ndarray:
    """(rows, columns) -> (rows, columns)."""
    ### BEGIN SOLUTION
    column_means = table.sum(axis=0, keepdims=True) / table.shape[0]
    return table - column_means
    ### END SOLUTION


# %% [markdown]
# ## Standardising
# Divide the centred columns by their root mean square plus `TINY`. Do not call `scipy.stats.zscore`.


# %%
def standardise(table: np.ndarray) -> np.ndarray:
    """(rows, columns) -> (rows, columns)."""
    ### BEGIN SOLUTION
    centred = centre(table)
    return centred / (np.sqrt(np.mean(centred**2, axis=0)) + TINY)
    ### END SOLUTION


# %%
measurements = np.random.default_rng(0).normal(5, 2, (30, 3))
scores = standardise(measurements)
print(scores.std(axis=0))

# %% [markdown] written="reading_spread" points=2
# What is the spread of each column now?
# ### BEGIN SOLUTION
# It is one.
#
# Rubric:
# - 2 points: says one.
# ### END SOLUTION

# %% [markdown]
# ## Range
# Return the smallest value, and the distance from it to the largest.


# %%
def span(values: np.ndarray) -> tuple[float, float]:
    """(n,) -> (lowest, width)."""
    ### BEGIN SOLUTION
    lowest = values.min()
    return lowest, values.max() - lowest
    ### END SOLUTION


# %%
print(span(scores[:, 0]))

# %% [markdown] written="reading_range" points=1
# Why is the range a poor measure of spread?
# ### BEGIN SOLUTION
# One outlier decides it.
# ### END SOLUTION
