# %% [markdown]
# # Noise

# %%
import numpy as np


# %%
def jitter(values, rng):
    """Add one standard normal draw to each value."""
    ### BEGIN SOLUTION
    return values + rng.standard_normal(len(values))
    ### END SOLUTION
