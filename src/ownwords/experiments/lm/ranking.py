"""From language models' losses on held-out text to a ranking, intervals and a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ownwords.experiments.lm.published import correlations
from ownwords.experiments.lm.results import (
    MIXTURE,
    NGRAM,
    ModelRanking,
    PublishedRow,
    RankCorrelation,
    RankedModel,
)
from ownwords.experiments.lm.trials import TrialLosses
from ownwords.lm.base import LexiconModel
from ownwords.lm.interpolation import best_weight, mixed_losses
from ownwords.lm.lexicon import Lexicon
from ownwords.lm.perplexity import PerplexityTotals, bytes_in, perplexity_of
from ownwords.runtime.arrays import Floats
from ownwords.selection.paired import RESAMPLINGS, interval

_BLOCKS = 100  # The test is resampled in stretches, since neighbouring tokens are not independent.


@dataclass(frozen=True, kw_only=True)
class TriedModel:
    """A candidate, and its finished trials."""

    name: str
    description: str
    trials: Sequence[TrialLosses]
    published: PublishedRow | None = None

    def validation_loss(self) -> float:
        """Return the mean over the trials and the validation tokens."""
        return np.mean([trial.validation for trial in self.trials], 0, np.float64).mean()

    def test_losses(self) -> Floats:
        """Return each test token's mean loss over the trials."""
        return np.mean([trial.test for trial in self.trials], 0, np.float64)


def rank_models(
    models: Sequence[TriedModel], lexicon: Lexicon, test: list[str], seed: int
) -> ModelRanking:
    """Rank by the validation texts, with a mixture added. The test gives every other figure."""
    mixture = _mixture(models)
    if mixture is not None:
        models = [*models, mixture]
    models = sorted(models, key=lambda model: perplexity_of(model.validation_loss()))
    losses = {model.name: model.test_losses() for model in models}
    singles = [model.name for model in models if model.name != MIXTURE]
    rows = _rows(models, losses, singles[0], lexicon, test, seed)
    winner = rows[singles[0]]

    verdict = (
        f"The best single model is {winner['name']}, with a test perplexity of "
        f"{winner['perplexity']:,.1f} per {winner['unit']}."
    )
    if len(singles) > 1:
        ratios = _ratio_interval(losses[singles[0]], losses[singles[1]], seed)
        verdict += f" It {_against(winner, rows[singles[1]], ratios)}."
    agreement = correlations(list(rows.values()))
    return {
        "verdict": verdict,
        "findings": _findings(rows.get(MIXTURE), winner, agreement),
        "winner": winner["name"],
        "test": {
            "unit": winner["unit"],
            "tokens": winner["tokens"],
            "lines": winner["lines"],
            "vocabulary": winner["vocabulary"],
            "unknown_rate": winner["unknown_rate"],
            "words": winner["words"],
            "bytes": winner["bytes"],
            "notes": list(winner["notes"]),
        },
        "candidates": list(rows.values()),
        "rank_correlation": agreement,
    }


def _mixture(models: Sequence[TriedModel]) -> TriedModel | None:
    """Mix the n-gram with the best LSTM. The validation texts choose it, and the weight."""
    ngram = next((model.trials[0] for model in models if model.name == NGRAM), None)
    lstms = [model for model in models if model.name != NGRAM]
    if ngram is None or not lstms:
        return None
    best = min(lstms, key=TriedModel.validation_loss)
    weight = best_weight(best.trials[0].validation, ngram.validation)
    trials = [
        TrialLosses(
            validation=mixed_losses(lstm.validation, ngram.validation, weight),
            test=mixed_losses(lstm.test, ngram.test, weight),
            curve=[],
            seconds=lstm.seconds + ngram.seconds,
            parameters=lstm.parameters + ngram.parameters,
        )
        for lstm in best.trials
    ]
    description = f"{best.name}, with a share of {weight:.0%} for the n-gram"
    return TriedModel(name=MIXTURE, description=description, trials=trials)


def _rows(
    models: Sequence[TriedModel],
    losses: Mapping[str, Floats],
    winner: str,
    lexicon: Lexicon,
    test: list[str],
    seed: int,
) -> dict[str, RankedModel]:
    reader = LexiconModel(lexicon)  # It stands for any of the models, which have one lexicon.
    _, layout = reader.lay_out(test)
    rows: dict[str, RankedModel] = {}
    for model in models:
        totals = PerplexityTotals()
        totals.add(replace(layout, losses=losses[model.name]), bytes_in(test, reader))
        rows[model.name] = {
            "name": model.name,
            "description": model.description,
            **totals.result(reader),
            "validation_perplexity": perplexity_of(model.validation_loss()),
            "trial_perplexities": [perplexity_of(trial.test.mean()) for trial in model.trials],
            "curve": [perplexity_of(loss) for loss in model.trials[0].curve],
            "seconds": float(np.mean([trial.seconds for trial in model.trials])),
            "parameters": model.trials[0].parameters,
            "published": model.published,
            "ratio_interval": _ratio_interval(losses[model.name], losses[winner], seed),
        }
    return rows


def _ratio_interval(first: Floats, second: Floats, seed: int) -> list[float]:
    """Return a paired 95% interval for the first's perplexity over the second's."""
    starts = np.linspace(0, len(first), min(_BLOCKS, len(first)), endpoint=False).astype(np.int64)
    gaps = np.add.reduceat(first - second, starts)
    sizes = np.diff(np.r_[starts, len(first)])
    drawn = np.random.default_rng(seed).integers(len(gaps), size=(RESAMPLINGS, len(gaps)))
    return interval(np.exp(gaps[drawn].sum(1) / sizes[drawn].sum(1)))


def _against(row: RankedModel, other: RankedModel, ratios: list[float]) -> str:
    """Finish a sentence on how one model does beside another, given their ratio's interval."""
    low, high = ratios
    if low <= 1 <= high:
        return f"cannot be told apart from {other['name']}"
    change = row["perplexity"] / other["perplexity"] - 1
    least, most = sorted([abs(low - 1), abs(high - 1)])
    return (
        f"has {abs(change):.1%} {'higher' if change > 0 else 'lower'} perplexity than "
        f"{other['name']} (likely {least:.1%} to {most:.1%})"
    )


def _findings(
    mixture: RankedModel | None, winner: RankedModel, agreement: RankCorrelation | None
) -> list[str]:
    findings = []
    if mixture is not None:
        ratios = mixture["ratio_interval"]
        if ratios[1] >= 1:
            findings.append("Mixing the n-gram with the best LSTM brings no clear gain.")
        else:
            gain = _against(mixture, winner, ratios)
            findings.append(f"The mixture ({mixture['description']}) {gain}.")
    if agreement is not None:
        findings.append(
            f"The rank correlation with the published grid is {agreement['closed']:.2f} for its "
            f"closed vocabulary, and {agreement['rare']:.2f} with its rare words kept."
        )
    return findings
