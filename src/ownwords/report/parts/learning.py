"""How scores grow: with epochs, with labels, and with the words that have a vector."""

from ownwords.classify.metrics import METRICS
from ownwords.report.parts import words
from ownwords.report.parts.figures import (
    BLUE,
    Json,
    Scale,
    axis,
    band,
    figure,
    hover,
    line,
    line_styles,
    share_axis,
)

_MEASURES = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "loss": "Loss"}
_MOST_BANDS = 4


def _arm(name: str) -> str:
    """A study names its variants after their arm, as in "frozen, dense Adam"."""
    return name.partition(",")[0]


def epochs(rows: list[Json], study: Json | None) -> Json | None:
    """Return the candidates that train in epochs. A study has its arms, under each optimiser."""
    trained = {row["name"]: row for row in rows if row["epochs"]}
    names = {"": list(trained)}
    if study:
        names = {"Sparse updates": study["arms"], "Dense Adam": study["dense"]}
    arm_of = {n: _arm(n) if study else n for group in names.values() for n in group}
    legend = {style["name"]: style for style in line_styles(dict.fromkeys(arm_of.values()))}
    groups = {
        title: [{**trained[name], "style": legend[arm_of[name]]} for name in present]
        for title, group in names.items()
        if (present := [name for name in group if name in trained])
    }
    if not (shown := [row for members in groups.values() for row in members]):
        return None
    return {
        "legend": list(legend.values()),
        "groups": groups,
        "slowest": max(row["epoch_seconds"] or 0 for row in shown) or 1,
        "scale": Scale.over(row["best_accuracy"] or 0 for row in shown),
        "figures": {
            name: [_by_epoch(members, shown, key) for members in groups.values()]
            for key, name in _MEASURES.items()
            if any(epoch[key] is not None for row in shown for epoch in row["epochs"])
        },
    }


def _by_epoch(rows: list[Json], beside: list[Json], key: str) -> Json:
    """Draw `rows` on axes that also hold `beside`, so that neighbouring charts can be compared."""
    show = words.rate if key == "loss" else words.percent
    lines = []
    for row in rows[::-1]:
        values = [epoch[key] for epoch in row["epochs"]]
        hovers = [hover(row["name"], f"Epoch {i}: {show(v)}") for i, v in enumerate(values, 1)]
        lines.append(line(list(range(1, len(values) + 1)), values, hovers, row["style"]))
    values = [epoch[key] for row in beside for epoch in row["epochs"] if epoch[key] is not None]
    margin = max(0.06 * (max(values) - min(values)), 0.004)
    y = (axis if key == "loss" else share_axis)(
        _MEASURES[key], range=[min(values) - margin, max(values) + margin]
    )
    every = {"dtick": 1} if max(len(row["epochs"]) for row in rows) <= 12 else {}
    return figure(lines, axis("Epoch", showgrid=False, tickangle=0, **every), y)


def controls(rows: list[Json], study: Json | None) -> list[Json]:
    """Return a study's controls, each below the arms that it varies."""
    if not study:
        return []
    varied, by_name = list(map(_arm, study["controls"])), {row["name"]: row for row in rows}
    names = [name for name in study["arms"] + study["dense"] + study["controls"] if name in by_name]
    return [by_name[name] for arm in dict.fromkeys(varied) for name in names if _arm(name) == arm]


def label_curves(curves: Json | None, metric: str) -> Json | None:
    if not curves or not curves["series"] or not curves["counts"]:
        return None
    counts, series = curves["counts"], curves["series"]
    legend, bands, lines = line_styles(one["name"] for one in series), [], []
    for one, style in zip(series, legend, strict=True):
        found = zip(counts, one["scores"], one["low"], one["high"], strict=False)
        if not (measured := [point for point in found if None not in point]):
            continue
        x, scores, low, high = map(list, zip(*measured, strict=True))
        hovers = [
            hover(one["name"], f"{n:,} labels: {words.percent(score)}", f"({words.span(ends)})")
            for n, score, *ends in measured
        ]
        lines.append(line(x, scores, hovers, style))
        if len(series) <= _MOST_BANDS or one is series[0] or one["name"] == curves["baseline"]:
            bands.append(band(x, low, high, style["colour"]))
    ticks = {"tickvals": counts, "ticktext": list(map(words.count, counts))}
    x_axis = axis("Labelled texts to learn from", type="log", **ticks)
    y_axis = share_axis(words.capital(METRICS[metric]))
    return {"legend": legend, "figure": figure(bands + lines[::-1], x_axis, y_axis)}


def missing_words(study: Json | None, metric: str) -> dict[str, Json]:
    """Return the score against the share without a vector, of running and of distinct words."""
    if not study or not study["missing"]:
        return {}
    figures, y_axis = {}, share_axis(words.capital(METRICS[metric]))
    for key, name in (("types", "distinct"), ("tokens", "running")):
        steps = sorted(study["missing"], key=lambda step: step[key])
        x, y = [step[key] for step in steps], [step["score"] for step in steps]
        low, high = ([step["interval"][end] for step in steps] for end in (0, 1))
        hovers = [
            hover(
                f"{words.percent(step['score'])} ({words.span(step['interval'])})",
                f"{words.percent(step['types'])} of distinct words missing",
                f"{words.percent(step['tokens'])} of running words missing",
            )
            for step in steps
        ]
        data = [band(x, low, high, BLUE), line(x, y, hovers, {"colour": BLUE, "dash": "solid"})]
        x_axis = share_axis(f"Share of {name} words without a vector")
        figures[f"{name.capitalize()} words"] = figure(data, x_axis, y_axis)
    return figures
