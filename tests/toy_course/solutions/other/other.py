# %% [markdown]
# # Another toy
# Return the cube of each value.

# %%
import numpy as np


# %%
def cube(values: np.ndarray) -> np.ndarray:
    """(n,) -> (n,)."""
    ### BEGIN SOLUTION
    return values**3
    ### END SOLUTION
