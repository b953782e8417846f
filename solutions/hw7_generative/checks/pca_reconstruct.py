import numpy as np

from autograder.checks import Case, Exercise, Mistake


def draw(rng, n_train, n, pixels):
    """Training images whose components have clearly different variances, and other images."""
    rank = min(n_train - 1, pixels)
    scores = rng.normal(size=(n_train, rank))
    scores = np.linalg.qr(scores - scores.mean(axis=0)).Q * np.linspace(4, 1, rank)
    directions = np.linalg.qr(rng.normal(size=(pixels, rank))).Q
    return scores @ directions.T + rng.uniform(0.2, 0.8, pixels), rng.uniform(0, 1, (n, pixels))


def public(rng):
    line = np.array([[0.0, 1.0], [2.0, 2.0], [4.0, 3.0]])
    yield Case(
        "three training points on a line, and one component", line, np.array([[3.0, 0.0], [5.0, 6.0]]), 1
    )
    yield Case("two components of six pixels", *draw(rng, 20, 4, 6), 2)
    # The image lies along the first component, so directions of no variance cannot affect any result.
    few = np.array([[-1.0, -1.0, 1.5, 0.5], [1.0, 1.0, 0.0, 2.0], [3.0, 3.0, 1.5, 0.5]])
    yield Case("one image, and more pixels than training images", few, np.array([[4.0, 4.0, 1.0, 1.0]]), 2)


def hidden(rng):
    yield Case("five components of sixteen pixels", *draw(rng, 50, 7, 16), 5)
    yield Case("one component", *draw(rng, 30, 5, 8), 1)
    yield Case("one image", *draw(rng, 30, 1, 8), 3)
    yield Case("more pixels than training images", *draw(rng, 8, 4, 20), 7)


def by_covariance(train, images, d):
    kept = np.linalg.eigh(np.cov(train.T)).eigenvectors[:, -d:]
    centre = np.average(train, axis=0)
    return [kept @ kept.T @ (image - centre) + centre for image in images]


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    atol=1e-4,
    forbidden=[
        *(f"sklearn.decomposition.{name}" for name in ("PCA", "IncrementalPCA", "KernelPCA", "TruncatedSVD")),
        "torch.pca_lowrank",
    ],
    alternatives=[by_covariance],
    mistakes=[
        Mistake(
            "the mean is not added back",
            "Your reconstructions lie around zero. The surface passes through the mean training image.",
            {"return mean + ": "return "},
            share=0.65,
        ),
        Mistake(
            "directions of uncentred images",
            "Your directions come from images that still contain their mean, so they do not follow the variation.",
            {"svd(train - mean": "svd(train"},
            share=0.55,
        ),
        Mistake(
            "new images are not centred",
            "A code measures how an image differs from the mean. Yours project the image as it is.",
            {"(images - mean)": "images"},
            share=0.6,
        ),
        Mistake(
            "the mean of the wrong images",
            "The images to rebuild have been centred on their own mean. All that is fitted must come from `train`.",
            {"    codes =": "    mean = images.mean(axis=0)\n    codes ="},
            share=0.65,
        ),
        Mistake(
            "keeps the smallest components",
            "You keep the directions of least variance. In which order does your decomposition list them?",
            {".Vh[:d]": ".Vh[-d:]"},
            share=0.6,
        ),
    ],
    equivalent={
        "The full decomposition only adds rows beyond the rank.": [
            "directions = np.linalg.svd(train - mean, full_matrices=True).Vh[:d]"
        ]
    },
)
