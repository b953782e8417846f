"""The notebook's results beside the lecture's."""

import numpy as np

from autograder.findings import Finding


def findings(ns):
    errors, place = ns["test_errors"], ns["weather"].place
    ratios = [errors[name] / errors["persistence"] for name in ("Elman", "LSTM")]
    yield Finding(
        "Tomorrow's temperature: Elman, LSTM and persistence",
        "pattern",
        "1.38, 1.35 and 1.46 °C",
        f"{errors['Elman']:.2f}, {errors['LSTM']:.2f} and {errors['persistence']:.2f} °C (RMSE)",
        all(0.85 < ratio < 1 for ratio in ratios),
        "Both networks beat persistence, by less than 15%",
        f"Ours is {place}; the lecture's is 16 years of Beirut.",
    )
    yield Finding(
        "Tomorrow's temperature: the linear forecast",
        "pattern",
        "no figure given",
        f"{errors['linear']:.2f} °C",
        None,
        why="Too close to the networks to rank them.",
    )

    change = {name: sizes[-1] / sizes[0] for name, sizes in ns["untrained_reach"].items()}
    yield Finding(
        "Gradient 29 steps back, relative to the last step, at gains 0.5 and 4",
        "pattern",
        "vanishes or explodes",
        f"{change['gain 0.5']:.0e} and {change['gain 4']:.0e}",
        bool(change["gain 0.5"] < 1e-6 and change["gain 4"] > 100),
        "Below 1e-6, and above 100",
    )

    runs = ns["descents"][max(ns["RATES"])]
    peak, end = runs["not clipped"][0].max(), np.mean(runs["clipped"][0][-50:])
    yield Finding(
        "Loss at the highest learning rate, without and with clipping",
        "pattern",
        "not run",
        f"{'diverges' if peak > 1000 else f'peaks at {peak:.2g}'}; ends at {end:.2f}",
        bool(peak > 1000 and end < 0.5),
        "Passes 1,000 without clipping, and ends under 0.5 with it",
    )

    opened, half = "LSTM, forget bias 4", "LSTM, forget bias 0"
    kept = {name: sizes[-1] / sizes[0] for name, sizes in ns["recall_reach"].items()}
    yield Finding(
        "Gradient 40 steps back, relative to the last step, with forget gates near 1 and near 0.5",
        "pattern",
        "passes through many steps when the gate is near 1",
        f"{kept[opened]:.2g} and {kept[half]:.0e}",
        bool(kept[opened] > 0.01 and kept[half] < 1e-5),
        "Above 0.01, and below 1e-5",
    )
    early = {name: scores[2] for name, scores in ns["recall_scores"].items()}
    yield Finding(
        "Recall of a cue after 40 steps, three epochs in, with the same two gates",
        "pattern",
        "not run",
        f"{early[opened]:.0%} and {early[half]:.0%}",
        early[opened] > 0.9 and early[half] < 0.7,
        "Above 90%, and below 70%",
        "Simulated trials.",
    )
    yield from open_task(ns)


def open_task(ns):
    errors = ns["leak_errors"]
    leaky, honest, persistence = (errors[name] for name in ("colleague", "honest", "persistence"))
    yield Finding(
        "Open task: the leaky forecast, the model answer and persistence",
        "pattern",
        "not run",
        f"{leaky:.2f}, {honest:.2f} and {persistence:.2f} °C",
        leaky < persistence / 2 and 0.85 < honest / persistence < 1,
        "The leak more than halves the error; the honest forecast gains less than 15%",
    )
