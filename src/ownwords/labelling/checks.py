"""The audit's checks. Each returns its findings, with rows counted among the labelled ones."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ownwords.classify.training.targets import Targets
from ownwords.labelling.audit_results import Kind
from ownwords.labelling.doubts import Doubts
from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.selection.splitting.copies import SAME_TEXT, Copies, label_sets
from ownwords.text.documents import Documents
from ownwords.text.ngrams import count_rows

STRONG_DOUBT = 0.8
_FEWEST_EXAMPLES = 3  # Separate texts. A class with fewer is rare.
_SLIGHTEST_DOUBT = 0.2
_UNSHARED_TEXTS = 3  # The most that have an unshared word.
_OUTLIER_FENCE = 3.0  # Interquartile ranges above the upper quartile: Tukey's "far out".
_LEAST_UNSHARED = 0.25  # Of an outlier's words, however few the other texts have.
_FEWEST_TO_COMPARE = 10  # Rows of each class of a pair.
_OVERLAP = 0.25  # The share of a pair's texts that are taken for the other class. A coin has 0.5.


class Finding(NamedTuple):
    """An issue, with its classes as columns."""

    row: int
    kind: Kind
    score: float
    suggestion: list[int] | None = None
    label: list[int] | None = None  # Set where only some of the row's labels are meant.


def doubtful_labels(doubts: Doubts, targets: Targets) -> list[Finding]:
    """List the doubtful labels, and every row of a rare class.

    Any model doubts a class that it could not learn. So such a row is scored by how well another
    class fits it, and counts as a doubtful label only where one fits very well.
    """
    is_rare = targets.matrix @ (targets.separate_counts < _FEWEST_EXAMPLES) > 0
    findings = []
    for row in np.flatnonzero(is_rare | (doubts.scores >= _SLIGHTEST_DOUBT)).tolist():
        score = float(doubts.confidence[row] if is_rare[row] else doubts.scores[row])
        suggestion = doubts.suggested[[row]].indices.tolist() if doubts.scores[row] else None
        if is_rare[row] and (score < STRONG_DOUBT or suggestion is None):
            findings.append(Finding(row, "rare_class", score, suggestion))
        else:
            findings.append(Finding(row, "label", score, suggestion))
    return findings


def conflicts(
    copies: Copies, targets: Targets, doubts: Doubts, is_right: Array
) -> list[list[Finding]]:
    """Return the findings of each text whose copies have different labels.

    They are one row with the label that most copies have, and all rows with another. A row's score
    is the share of the copies that disagree with it. A tie goes to the least doubted label.
    `is_right` marks the rows whose held-out prediction is their label.
    """
    rows, labels = np.arange(len(targets)), label_sets(targets)
    close = copies.pairs.take(copies.pairs.similarities >= SAME_TEXT)
    # Similarity overlooks numbers and stock openings, yet "error 404" or "Order cancelled:" may be
    # the reason for a label. It is, if both labels were predicted without seeing either.
    is_told_apart = is_right[close.rows] & is_right[close.earlier]
    close = close.take(~is_told_apart | (labels[close.rows] == labels[close.earlier]))
    ends = np.r_[rows, close.rows], np.r_[copies.exact, close.earlier]
    links = coo_array((np.ones(len(ends[0])), ends), (len(rows), len(rows)))
    text_of = connected_components(links, directed=False)[1]
    labellings = np.bincount(np.unique(np.column_stack([text_of, labels]), axis=0)[:, 0])

    rows_of: dict[int, list[int]] = {}
    for row in np.flatnonzero(labellings[text_of] > 1).tolist():
        rows_of.setdefault(int(text_of[row]), []).append(row)
    return [_conflict(members, labels, targets, doubts) for members in rows_of.values()]


def _conflict(rows: list[int], labels: Ints, targets: Targets, doubts: Doubts) -> list[Finding]:
    votes = Counter(labels[rows].tolist())
    best = min(rows, key=lambda row: (-votes[labels[row]], doubts.scores[row]))
    suggestion = targets.matrix[[best]].indices.tolist()
    return [
        Finding(
            row, "conflict", 1 - votes[labels[row]] / len(rows), None if row == best else suggestion
        )
        for row in rows
        if row == best or labels[row] != labels[best]
    ]


def outliers(documents: Documents, is_word: Array, families: Ints) -> list[Finding]:
    """List the texts without a word, and those with far more unshared words than is usual.

    A word is unshared if hardly any other text has it, not counting copies. This finds foreign
    and garbled texts far better than distances between vectors, which skip unknown words.
    """
    words = np.where(is_word[documents.ids], documents.ids, -1)
    has = count_rows(words[None], documents.offsets, len(is_word)) > 0
    is_unshared = has[np.unique(families)].sum(0) <= _UNSHARED_TEXTS
    sizes = has.sum(1)
    shares = np.where(sizes > 0, has @ is_unshared.astype(float) / sizes.clip(1), 1)
    low, typical, high = np.quantile(shares, [0.25, 0.5, 0.75])
    fence = max(high + _OUTLIER_FENCE * (high - low), _LEAST_UNSHARED)
    scores = np.where(sizes > 0, (shares - typical) / max(1 - typical, 1e-9), 1)
    rows = np.flatnonzero((shares > fence) | (sizes == 0))
    return [Finding(row, "outlier", float(scores[row])) for row in rows.tolist()]


def overlaps(probabilities: Floats, targets: Targets) -> list[Finding]:
    """List the pairs of classes that the texts hardly tell apart, each with an example row.

    A row counts for a pair if it has one of the two classes. It is mixed up if the other gains
    more from its text, against that class's overall share. The score is twice the share of such
    rows, averaged over both classes, so that 1 is as bad as a coin.
    """
    labels, classes = targets.matrix.tocoo(), len(targets.classes)
    gains = probabilities / targets.prior.astype(np.float32)
    lacks = targets.matrix.toarray() == 0
    is_mixed_up = (gains[labels.row] >= gains[labels.row, labels.col][:, None]) & lacks[labels.row]
    by_class = coo_array((labels.data, (labels.col, np.arange(labels.nnz))), (classes, labels.nnz))
    compared = targets.matrix.T @ lacks  # (has this class, lacks that one)
    rates = (by_class @ is_mixed_up) / compared.clip(1)
    errors = (rates + rates.T) / 2
    is_measured = np.minimum(compared, compared.T) >= _FEWEST_TO_COMPARE
    # A class that is merely hard to learn loses to any other. So each must be the other's rival.
    likeliest = np.where(lacks, gains, -1).argmax(1)[labels.row]
    is_rival = is_mixed_up & (np.arange(classes) == likeliest[:, None])
    rivalry = (by_class @ is_rival) / compared.clip(1)
    is_overlap = is_measured & (errors >= _OVERLAP) & (rivalry + rivalry.T >= _OVERLAP)

    findings = []
    for pair in np.argwhere(np.triu(is_overlap)).tolist():
        first, second = pair if rates[pair[0], pair[1]] >= rates[pair[1], pair[0]] else pair[::-1]
        rows = labels.row[(labels.col == first) & is_mixed_up[:, second]]
        example = int(rows[probabilities[rows][:, pair].min(1).argmax()])
        score = min(2 * float(errors[first, second]), 1.0)
        findings.append(Finding(example, "overlap", score, [second], [first]))
    return findings
