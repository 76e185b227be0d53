"""The candidates in order, and their scores against what they cost."""

import math
from collections.abc import Callable

from ownwords.classify.metrics import METRICS
from ownwords.report.parts import words
from ownwords.report.parts.figures import BLUE, GREY, Json, Scale, axis, figure, hover, share_axis

_COLOURS = {"winner": BLUE, "level": "#5f93d3", "behind": GREY}


def standings(results: Json) -> list[Json]:
    """Give each candidate its number, its total training time, and how it stands to the winner."""
    rows = []
    for number, one in enumerate(results["candidates"], 1):
        standing = "behind" if one["behind_interval"][0] > 0 else "level"
        standing = "winner" if one["name"] == results["winner"] else standing
        training = sum(one[f"{stage}_seconds"] or 0 for stage in ("load", "prepare", "fit"))
        rows.append({**one, "number": number, "standing": standing, "training_seconds": training})
    return rows


def scale_of(rows: list[Json]) -> Scale:
    """Span the models' intervals, and the majority's unless it would squeeze them together."""
    ends = [end for row in rows if row["members"] for end in row["interval"]]
    everything = [end for row in rows for end in row["interval"]]
    far = ends and max(everything) - min(everything) > 2 * (max(ends) - min(ends))
    return Scale.over([*ends, max(everything)] if far else everything)


def cost_figures(rows: list[Json], metric: str) -> dict[str, Json]:
    """Return a chart of the score against each kind of cost that was measured."""
    kinds = {
        "Training time": ("training_seconds", "Time to load, prepare and fit", words.seconds),
        "Prediction speed": ("texts_per_second", "Texts a second, fastest first", words.rate),
        "Model size": ("megabytes", "Size of the model", words.size),
    }
    figures = {}
    for name, (key, title, show) in kinds.items():
        if measured := [row for row in rows[::-1] if row["members"] and row[key]]:
            x = _log_axis(title, [row[key] for row in measured], show)
            if key == "texts_per_second":  # Cheap is on the left in all three.
                x["range"].reverse()
            y = share_axis(words.capital(METRICS[metric]))
            figures[name] = figure(_numbered_dots(measured, key, METRICS[metric]), x, y)
    return figures


def _log_axis(title: str, values: list[float], show: Callable[[float], str]) -> Json:
    low, high = math.log10(min(values)), math.log10(max(values))
    margin = max(0.08 * (high - low), (0.8 - (high - low)) / 2)
    low, high = low - margin, high + margin
    steps = (1, 2, 5) if high - low < 1.8 else (1, 3) if high - low < 2.8 else (1,)
    ticks = [s * 10.0**power for power in range(math.floor(low), math.ceil(high)) for s in steps]
    labels = [show(tick).replace(".0 ", " ") for tick in ticks]
    return axis(title, type="log", range=[low, high], tickvals=ticks, ticktext=labels)


def _numbered_dots(rows: list[Json], key: str, metric: str) -> list[Json]:
    """One trace for each dot, so that a dot hides the number of any that lies under it."""
    return [
        {
            "x": [row[key]],
            "y": [row["score"]],
            "mode": "markers+text",
            "text": [str(row["number"])],
            "textfont": {"color": "#fff", "size": 11},
            "marker": {
                "size": 26 if row["standing"] == "winner" else 22,
                "color": _COLOURS[row["standing"]],
                "line": {"color": "#fff", "width": 1},
            },
            "hoverinfo": "text",
            "hovertext": hover(
                row["name"],
                f"{words.percent(row['score'])} {metric}",
                f"{words.seconds(row['training_seconds'])} to train",
                f"{words.rate(row['texts_per_second'])} texts a second",
                words.size(row["megabytes"]),
            ),
        }
        for row in rows
    ]
