"""This notebook's results beside the lecture's."""

from autograder.findings import Finding

FEWER = "We train on 4,000 digits; the lecture on 16,000."


def findings(ns):
    yield from counts(ns)
    yield from shifts(ns)
    yield from rotations(ns)
    name, (uncovered, covered) = next(iter(ns["favourites"].items()))
    yield Finding(
        "Occluding a photograph under ResNet-18",
        "pattern",
        "no number",
        f"“{name}” falls from {uncovered:.2f} to {covered.min():.2f}",
        bool(covered.min() < uncovered / 4 and covered.median() > uncovered * 0.75),
        "one place cuts it to under a quarter; the median place leaves over three quarters",
    )
    yield from open_task(ns)


def counts(ns):
    conv, dense = (ns["n_parameters"](ns[name]) for name in ("conv_net", "dense_net"))
    yield Finding(
        "Weights of six 5 x 5 x 3 filters",
        "exact",
        "456",
        str(ns["six_filters"]),
        ns["six_filters"] == 456,
        "equal",
    )
    yield Finding(
        "Weights of the convolutional and the 256-32-10 network",
        "exact",
        "14,378 and 8,554",
        f"{conv:,} and {dense:,}",
        conv == sum(ns["conv_counts"]) == 14_378 and dense == sum(ns["dense_counts"]) == 8_554,
        "equal, by formula and by torch's count",
    )
    yield Finding(
        "Pixels that one cell sees, layer by layer",
        "exact",
        "3, 4, 8, 10, 18",
        ", ".join(map(str, ns["field_widths"])),
        ns["field_widths"] == [3, 4, 8, 10, 18],
        "equal",
    )
    mismatch = max(ns["mismatch"]["convolution + ReLU", step] for step in (1, 2))
    yield Finding(
        "Shift in, shift out",
        "exact",
        "the map moves, otherwise unchanged",
        f"relative difference {mismatch:.3f}",
        mismatch < 1e-5,
        "under 1e-5",
    )


def shifts(ns):
    pixels = ns["pixels"]
    still, right, left = (pixels.index(amount) for amount in (0, 2, -2))
    dense, conv = (ns["sideways"][name] for name in ("fully connected", "convolutional"))
    yield Finding(
        "The held-out 4 through the convolutional network",
        "pattern",
        "followed through every layer",
        f"read as 4 with probability {ns['four_probabilities'][4]:.2f}",
        int(ns["four_probabilities"].argmax()) == 4,
        "4 is the most probable",
    )
    yield Finding(
        "Fully connected: centred, and moved 2 pixels right",
        "pattern",
        "96.5% and 32.8%",
        f"{dense[still]:.1%} and {dense[right]:.1%}",
        bool(dense[still] > 0.88 and dense[right] < 0.5),
        "over 88%, then under 50%",
        FEWER,
    )
    yield Finding(
        "Convolutional: centred, and moved 2 pixels right",
        "pattern",
        "97.4% and 94.8%",
        f"{conv[still]:.1%} and {conv[right]:.1%}",
        bool(conv[still] > 0.88 and conv[right] > 0.78),
        "over 88%, then over 78%",
        FEWER,
    )
    measured = [dense[still], conv[still], conv[right]]
    yield Finding(
        "4,000 digits: fully connected centred; convolutional centred and moved",
        "near",
        "none; a separate analysis of these digits gave 94%; 95% and 90%",
        "{:.0%}; {:.0%} and {:.0%}".format(*measured),
        all(abs(ours - other) < 0.07 for ours, other in zip(measured, (0.94, 0.95, 0.90))),
        "each within 7 points",
        "Four seeds span 91-93%, 92-96% and 86-93%. Five other splits give the first 92-95%.",
    )
    yield Finding(
        "4,000 digits: fully connected, moved 2 pixels right",
        "pattern",
        "32.8%; a separate analysis of these digits gave 43%",
        f"{dense[right]:.0%}",
        None,
        why="It depends on how digits are shrunk: cropping 2 or 4 pixels of margin first gives 40% or 52%.",
    )
    across = {name: curve[[left, right]].mean() for name, curve in ns["sideways"].items()}
    along = {name: curve[[left, right]].mean() for name, curve in ns["vertical"].items()}
    yield Finding(
        "Vertical against horizontal shifts of 2 pixels",
        "pattern",
        "vertical shifts hurt both more",
        "; ".join(f"{name} {along[name]:.0%} against {across[name]:.0%}" for name in across),
        all(along[name] < across[name] for name in across),
        "vertical is lower for both",
    )


def rotations(ns):
    at = {name: dict(zip(ns["degrees"], curve)) for name, curve in ns["turning"].items()}
    conv, group = at["convolutional"], at["group-equivariant"]
    yield Finding(
        "Convolutional, rotated 45°",
        "pattern",
        "38.1%",
        f"{conv[45]:.1%}",
        bool(conv[45] < 0.6),
        "under 60%",
        FEWER,
    )
    yield Finding(
        "Group-equivariant against plain, at 0° and 90°",
        "pattern",
        "no number",
        f"{group[0]:.1%} and {group[90]:.1%}, against {conv[0]:.1%} and {conv[90]:.1%}",
        bool(all(abs(group[a] - group[0]) < 0.003 for a in (90, 180, 270)) and group[90] > conv[90] + 0.5),
        "the same at each quarter turn, and over 50 points ahead at 90°",
    )
    as_nine = float((ns["six_answers"]["convolutional"] == 9).float().mean())
    as_six = float((ns["six_answers"]["group-equivariant"] == 6).float().mean())
    yield Finding(
        "Sixes turned 180°",
        "pattern",
        "a 6 is a 9",
        f"plain calls {as_nine:.0%} of them 9; group-equivariant calls {as_six:.0%} of them 6",
        as_nine > 0.4 and as_six > 0.8,
        "over 40%, and over 80%",
        "The invariant network still reads most real nines, which are not drawn like turned sixes.",
    )


def open_task(ns):
    ours, baseline = (ns["letter_scores"][name] for name in ("read_letters", "closest_pixels"))
    yield Finding(
        "Open task: the model answer against closest pixels, on new alphabets; on upright digits; on turned digits",
        "pattern",
        "not run",
        "; ".join(f"{ours[test]:.0%} against {baseline[test]:.0%}" for test in (0, 1, 3)),
        ours[0] > 0.9 and baseline[0] < 0.3 and ours[3] > baseline[3] + 0.2,
        "over 90% against under 30% on alphabets, and over 20 points ahead on turned digits",
        "The alphabets are simulated. Three examples of each class.",
    )
