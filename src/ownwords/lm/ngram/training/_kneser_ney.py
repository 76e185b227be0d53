"""The kernels that count n-grams and smooth them. Token 1 both starts and ends a line.

They work on three kinds of rows, all of int32:

- An *occurrence* of an n-gram in the text: its first token, the number of the n-gram that is left
  without that token, and then the tokens before it, nearest first.
- A *tally* of a distinct n-gram: its raw count, and the adjusted count that Kneser-Ney smooths.
- An *estimate* of a distinct n-gram: its first token, a number that tells the rest of its context
  from others, its last token, and a probability as float32.
"""

import numpy as np

from ownwords.runtime.arrays import Floats, Ints
from ownwords.runtime.kernels import kernel

FIRST, SUFFIX, BEFORE = range(3)
RAW, ADJUSTED = range(2)
CONTEXT, WORD, PROBABILITY = range(1, 4)
ESTIMATE_WIDTH = 4
_U = np.uint64  # An unsigned index spares the test for a negative one.


@kernel
def occurrences_of_tokens(text: Ints, out: Ints) -> None:
    """Write a row for each of the text's last tokens. Those before them are only context."""
    skipped = len(text) - len(out)
    for row in range(len(out)):
        out[row, FIRST], out[row, SUFFIX] = text[_U(skipped + row)], 0
        for column in range(BEFORE, out.shape[1]):
            out[row, column] = text[_U(skipped + row + 1 - column)]


@kernel
def count(
    rows: Ints, line_start: int, latest: Ints, seen: Ints, tallies: Ints, lefts: Ints, longer: Ints
) -> tuple[int, int, int]:
    """Tally sorted occurrences, list each n-gram's distinct left neighbours, and grow by a token.

    The last n-gram may go on in the next block, so `latest` carries its first token, suffix,
    number and tally between calls. `seen` has, for each token, the last n-gram that it preceded.
    Nothing precedes the token `line_start`. Return how many rows each output has gained.
    """
    first, suffix, number, raw, adjusted = latest[0], latest[1], latest[2], latest[3], latest[4]
    finished = listed = grown = 0
    for row in range(len(rows)):
        # New n-grams come at random, so arithmetic is quicker here than a branch.
        is_same = (rows[row, FIRST] == first) & (rows[row, SUFFIX] == suffix)
        tallies[_U(finished), RAW], tallies[_U(finished), ADJUSTED] = raw, adjusted
        finished += (1 - is_same) * (raw > 0)
        first, suffix, number = rows[row, FIRST], rows[row, SUFFIX], number + 1 - is_same
        raw, adjusted = raw * is_same + 1, adjusted * is_same
        if rows.shape[1] == BEFORE or first == line_start:
            adjusted = raw
            continue
        left = rows[row, BEFORE]
        is_new = seen[_U(left)] != number
        seen[_U(left)], lefts[_U(listed)] = number, left
        listed += is_new
        adjusted += is_new
        longer[_U(grown), FIRST], longer[_U(grown), SUFFIX] = left, number
        for column in range(BEFORE, longer.shape[1]):
            longer[_U(grown), column] = rows[row, column + 1]
        grown += 1
    latest[0], latest[1], latest[2], latest[3], latest[4] = first, suffix, number, raw, adjusted
    return finished, listed, grown


@kernel
def summarise(tallies: Ints, threshold: int, having: Ints) -> int:
    """Add up how many have an adjusted count of 0 to 4, or more. Return how many pruning keeps."""
    kept = 0
    for row in range(len(tallies)):
        having[_U(min(tallies[row, ADJUSTED], 5))] += 1
        kept += tallies[row, RAW] > threshold
    return kept


@kernel
def interpolate(
    estimates: Ints,
    probabilities: Floats,
    tallies: Ints,
    discounts: Floats,
    threshold: int,
    context_threshold: int,
    number: int,
    words_out: Ints,
    probabilities_out: Floats,
    children_out: Ints,
    backoffs_out: Floats,
) -> tuple[int, int]:
    """Smooth whole contexts. Return how many n-grams, and how many contexts, pruning keeps.

    `probabilities` is `estimates` seen as floats. An estimate comes with its suffix's probability.
    It leaves with its own, and with its context numbered from `number` on.
    """
    start = kept = contexts = 0
    while start < len(estimates):
        first, context = estimates[_U(start), FIRST], estimates[_U(start), CONTEXT]
        stop, occurrences, total, spare = start, 0, 0.0, 0.0
        while stop < len(estimates):
            if (estimates[_U(stop), FIRST] != first) | (estimates[_U(stop), CONTEXT] != context):
                break
            raw, adjusted = tallies[_U(stop), RAW], tallies[_U(stop), ADJUSTED]
            occurrences += raw
            total += adjusted
            spare += discounts[_U(min(adjusted, 3))] if raw > threshold else adjusted
            stop += 1
        kept_before = kept
        for row in range(_U(start), _U(stop)):
            adjusted = tallies[row, ADJUSTED]
            discounted = adjusted - discounts[_U(min(adjusted, 3))]
            probability = (discounted + spare * np.float64(probabilities[row, PROBABILITY])) / total
            estimates[row, CONTEXT], probabilities[row, PROBABILITY] = number + start, probability
            words_out[_U(kept)], probabilities_out[_U(kept)] = estimates[row, WORD], probability
            kept += tallies[row, RAW] > threshold
        children_out[_U(contexts)], backoffs_out[_U(contexts)] = kept - kept_before, spare / total
        contexts += occurrences > context_threshold
        start = stop
    return kept, contexts


@kernel
def extend(estimates: Ints, offsets: Ints, lefts: Ints, out: Ints) -> None:
    """Copy each estimate once for each of its left neighbours, which `offsets` bounds."""
    out[:, CONTEXT] = 0  # First, this column marks where the next estimate takes over.
    for row in range(1, len(estimates)):
        if offsets[row] < offsets[-1]:
            out[_U(offsets[row] - offsets[0]), CONTEXT] = row
    row = 0
    for place in range(len(out)):
        row = max(row, out[place, CONTEXT])
        out[place, FIRST] = lefts[place]
        for column in range(CONTEXT, ESTIMATE_WIDTH):
            out[place, column] = estimates[_U(row), column]
