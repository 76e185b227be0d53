"""The kernels behind skip-gram, CBOW, subword vectors and Doc2VecC.

A word's input vector is copied into a small ring when it enters the window, is trained there, and
has its change added to the shared embeddings when it leaves. For subwords the copy is the mean of
several rows, and each gets the whole change. The inputs round a centre word share its noise words,
and meet them in blocks of six output rows. Except with subwords, a noise word serves up to six
centres that stand a little apart, so that its row is fetched from memory once for them all.

The window's radius counts from 1 to `window` and round again, from a random start in each text.
Each radius is as likely as if it were drawn, and the processor can foresee how long loops will run.

`columns` is a tuple with one item for each SIMD vector in a row. Its length is part of its type,
so every loop over a row is compiled for that width and unrolled.
"""

from typing import Any

import numpy as np

from ownwords.runtime.arrays import Array, Floats, Ints
from ownwords.runtime.kernels import inline, kernel
from ownwords.runtime.simd import (
    LANES,
    add_row,
    claim,
    exp,
    fma,
    if_positive,
    larger,
    load,
    load_row,
    log1p,
    plus_row,
    smaller,
    splat,
    splat_at,
    store,
    store_row,
    store_totals,
    total,
    uniform,
    zero_row,
)

SKIPGRAM, CBOW, DOC2VECC = range(3)
BLOCK = 6
AHEAD = 2  # Blocks between prefetching an output row and using it.
MOST_PUSH = 4.0  # Caps the rate times the summed squared lengths of a window's vectors.
EXTRA_ROWS = 2  # Of the ring, after the window's: the document, and the context's mean.
DOCUMENT_RUN = 8  # Doc2VecC keeps one sample of the document for this many centre words.
DOCUMENT_SAMPLE = 100  # The most tokens in that sample.
_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


def sign_patterns(inputs: int) -> Floats:
    """Return a row for each pattern of a block's labels, repeated for at least this many inputs.

    Row `mask` has 0 where a bit of the mask is set, else -1; from 64 on, it starts with +1.
    """
    signs = ((np.arange(128)[:, None] >> np.arange(BLOCK) & 1) - 1).astype(np.float32)
    signs[64:, 0] = 1
    return np.tile(signs, inputs + LANES)


@kernel
def fill_blocks(words: Ints, noise: Ints, negatives: int, lag: int, blocks: Ints) -> None:
    """Give each centre word its blocks: six output rows, then the number of a sign pattern.

    A noise word moves one place to the right every `lag` centres, so `noise` needs one word for
    each block, and for those of (BLOCK - 1) * lag more centres. Noise equal to the centre is
    masked, and so are the spare places of a word's last block.
    """
    each = negatives // BLOCK + 1
    for i in range(np.uint64(len(words))):
        word = words[i]
        for group in range(each):
            number, mask = np.int64(i) * each + group, 0
            block = blocks[np.uint64(number)]
            for j in range(BLOCK):
                drawn = noise[np.uint64(number + (BLOCK - 1 - j) * lag * each)]
                block[j] = drawn if 0 < group * BLOCK + j <= negatives else word
                mask |= (block[j] == word) << j
            block[BLOCK] = mask if group else mask | 64


@inline
def _fetch(embeddings: Floats, row: int, columns: Any) -> None:
    for k in range(0, len(columns) * LANES, 16):
        claim(embeddings, row * embeddings.shape[1] + k)


@inline
def _score(ring: Floats, place: int, outputs: Floats, at: Any, columns: Any) -> Any:
    """Multiply one input by six outputs, lane by lane."""
    s0 = s1 = s2 = s3 = s4 = s5 = splat(0.0)
    for k in range(0, len(columns) * LANES, LANES):
        a = load(ring, place + k)
        s0, s1 = fma(a, load(outputs, at[0] + k), s0), fma(a, load(outputs, at[1] + k), s1)
        s2, s3 = fma(a, load(outputs, at[2] + k), s2), fma(a, load(outputs, at[3] + k), s3)
        s4, s5 = fma(a, load(outputs, at[4] + k), s4), fma(a, load(outputs, at[5] + k), s5)
    return s0, s1, s2, s3, s4, s5


@inline
def _times_both(output: Any, a: Any, b: Any, sums: Any) -> Any:
    return fma(a, output, sums[0]), fma(b, output, sums[1])


@inline
def _score_two(ring: Floats, places: Any, outputs: Floats, at: Any, columns: Any) -> Any:
    """Do as `_score` does for two inputs, which share each load. Return 8 and 4 products."""
    s0 = s1 = s2 = s3 = s4 = s5 = splat(0.0), splat(0.0)
    for k in range(0, len(columns) * LANES, LANES):
        a, b = load(ring, places[0] + k), load(ring, places[1] + k)
        s0 = _times_both(load(outputs, at[0] + k), a, b, s0)
        s1 = _times_both(load(outputs, at[1] + k), a, b, s1)
        s2 = _times_both(load(outputs, at[2] + k), a, b, s2)
        s3 = _times_both(load(outputs, at[3] + k), a, b, s3)
        s4 = _times_both(load(outputs, at[4] + k), a, b, s4)
        s5 = _times_both(load(outputs, at[5] + k), a, b, s5)
    return (s0[0], s1[0], s2[0], s3[0], s4[0], s5[0], s0[1], s1[1]), (s2[1], s3[1], s4[1], s5[1])


@inline
def _exchange_two(outputs: Floats, place: int, steps: Any, old: Any, moved: Any) -> Any:
    output = load(outputs, place)
    store(outputs, place, fma(steps[1], old[1], fma(steps[0], old[0], output)))
    return _times_both(output, steps[0], steps[1], moved)


@inline
def _step_pair(steps: Floats, first: int) -> Any:
    return splat_at(steps, first), splat_at(steps, first + BLOCK)


@inline
def _update_two(
    ring: Floats, places: Any, outputs: Floats, at: Any, steps: Floats, first: int, columns: Any
) -> None:
    """Move two inputs and six outputs, each by the others' old values times their 12 steps."""
    g0, g1 = _step_pair(steps, first), _step_pair(steps, first + 1)
    g2, g3 = _step_pair(steps, first + 2), _step_pair(steps, first + 3)
    g4, g5 = _step_pair(steps, first + 4), _step_pair(steps, first + 5)
    for k in range(0, len(columns) * LANES, LANES):
        old = load(ring, places[0] + k), load(ring, places[1] + k)
        moved = _exchange_two(outputs, at[0] + k, g0, old, old)
        moved = _exchange_two(outputs, at[1] + k, g1, old, moved)
        moved = _exchange_two(outputs, at[2] + k, g2, old, moved)
        moved = _exchange_two(outputs, at[3] + k, g3, old, moved)
        moved = _exchange_two(outputs, at[4] + k, g4, old, moved)
        moved = _exchange_two(outputs, at[5] + k, g5, old, moved)
        store(ring, places[0] + k, moved[0])
        store(ring, places[1] + k, moved[1])


@inline
def _places(block: Ints, stride: int) -> Any:
    """Return where a block's six output rows start."""
    first = block[0] * stride, block[1] * stride, block[2] * stride
    return (*first, block[3] * stride, block[4] * stride, block[5] * stride)


@inline
def _to_steps(
    scores: Floats, first: int, count: int, signs: Floats, block: Ints, rate: float
) -> Any:
    """Turn `count` scores into rate * (label - sigmoid(score)), and return their loss."""
    zero, one, pattern = splat(0.0), splat(1.0), block[BLOCK] * signs.shape[1]
    loss = zero
    for k in range(0, count, LANES):
        in_use = splat(count - k) - load(_LANE_NUMBERS, 0)
        sign, score = if_positive(in_use, load(signs, pattern + k), zero), load(scores, first + k)
        mistake = zero - sign * score
        odds = exp(larger(splat(-30.0), smaller(score, zero - score)))  # At most 1.
        step = splat(rate) * sign * if_positive(mistake, one, odds) / (one + odds)
        store(scores, first + k, step)
        loss = fma(sign * sign, larger(zero, mistake) + log1p(odds), loss)
    return total(loss)


@inline
def _plus_outputs(outputs: Floats, at: Any, steps: Floats, first: int, row: Any) -> Any:
    """Return `row` plus each of a block's output rows times its step."""
    for j in range(BLOCK):
        row = plus_row(outputs, at[j], splat_at(steps, first + j), row)
    return row


@inline
def _add_to_outputs(outputs: Floats, at: Any, steps: Floats, first: int, row: Any) -> None:
    """Add `row` to each of a block's output rows, times that row's step."""
    for j in range(BLOCK):
        add_row(outputs, at[j], splat_at(steps, first + j), row)


@inline
def _two(places: Ints, first: int) -> Any:
    return places[np.uint64(first)], places[np.uint64(first + 1)]


@inline
def _learn(
    ring: Floats,
    inputs: Ints,
    outputs: Floats,
    block: Ints,
    soon: Ints,
    signs: Floats,
    rate: float,
    scores: Floats,
    columns: Any,
) -> Any:
    """Train the inputs against one block, two at a time, and return their loss.

    The first two rows of block `soon` are prefetched. Its others were used a moment ago, as a rule.
    """
    at, last = _places(block, outputs.shape[1]), len(inputs) - 1
    _fetch(outputs, soon[0], columns)
    for i in range(0, last, 2):
        eight, four = _score_two(ring, _two(inputs, i), outputs, at, columns)
        store_totals(scores, i * BLOCK, eight)
        store_totals(scores, i * BLOCK + 8, four)
    if len(inputs) & 1:
        store_totals(scores, last * BLOCK, _score(ring, inputs[last], outputs, at, columns))
    loss = _to_steps(scores, 0, len(inputs) * BLOCK, signs, block, rate)
    _fetch(outputs, soon[1], columns)
    for i in range(0, last, 2):
        _update_two(ring, _two(inputs, i), outputs, at, scores, i * BLOCK, columns)
    if len(inputs) & 1:
        place = inputs[last]
        moved = _plus_outputs(outputs, at, scores, last * BLOCK, load_row(ring, place, columns))
        _add_to_outputs(outputs, at, scores, last * BLOCK, load_row(ring, place, columns))
        store_row(ring, place, splat(1.0), moved)
    return loss


@inline
def _sum(array: Floats, rows: Ints, unit: int, columns: Any) -> Any:
    """Add up the rows that start at rows[i] * unit."""
    summed = load_row(array, rows[0] * unit, columns)
    for i in range(np.uint64(1), np.uint64(len(rows))):
        summed = plus_row(array, rows[i] * unit, splat(1.0), summed)
    return summed


@inline
def _enter(
    embeddings: Floats, rows: Ints, ring: Floats, before: Floats, place: int, columns: Any
) -> None:
    """Put the mean of some rows at `place`, in both rings."""
    share = splat(np.float32(1) / np.float32(len(rows)))
    summed = _sum(embeddings, rows, embeddings.shape[1], columns)
    store_row(ring, place, share, summed)
    store_row(before, place, share, summed)


@inline
def _change(ring: Floats, before: Floats, place: int, columns: Any) -> Any:
    """Return how far training has moved the row at `place` since it entered."""
    return plus_row(before, place, splat(-1.0), load_row(ring, place, columns))


@inline
def _leave(
    embeddings: Floats, rows: Ints, ring: Floats, before: Floats, place: int, columns: Any
) -> None:
    """Add the change at `place` to each of the rows, once even if it repeats.

    Otherwise a word such as "zzzzzz…" would move its own mean many times too far, and diverge.
    """
    change, previous = _change(ring, before, place, columns), -1
    for row in rows:
        if row != previous:
            add_row(embeddings, row * embeddings.shape[1], splat(1.0), change)
        previous = row


@inline
def _square(ring: Floats, place: int, columns: Any) -> Any:
    square = splat(0.0)
    for k in range(0, len(columns) * LANES, LANES):
        square = fma(load(ring, place + k), load(ring, place + k), square)
    return total(square)


@inline
def _span(words: Ints, i: int, starts: Ints) -> Any:
    """Return the slice of the parts, or else of the words, that lists token i's rows."""
    return slice(starts[words[i]], starts[words[i] + 1]) if len(starts) else slice(i, i + 1)


@inline
def _list_neighbours(left: int, centre: int, mask: int, stride: int, inputs: Ints) -> None:
    """Fill `inputs` with the places in the ring of the tokens from `left` on, but the centre."""
    for i in range(left, left + len(inputs)):
        inputs[np.uint64(i - left)] = ((i + (i >= centre)) & mask) * stride


@inline
def _sample(text: Ints, seed: int, drawn: Ints) -> None:
    """Fill `drawn` with tokens of the text, taken at random."""
    for i in range(len(drawn)):
        drawn[i] = text[int(np.float64(uniform(seed - i)) * len(text))]


@kernel
def train_pairs(
    words: Ints,
    ends: Ints,
    blocks: Ints,
    window: int,
    columns: Any,
    rates: tuple[float, float],
    seed: int,
    embeddings: Floats,
    outputs: Floats,
    moving: Array,
    signs: Floats,
    ring: Floats,
    before: Floats,
    context: Ints,
    scores: Floats,
    starts: Ints,
    parts: Ints,
    squares: Floats,
) -> tuple[float, int]:
    """Train skip-gram on texts words[ends[t]:ends[t + 1]]; return the summed loss and its examples.

    Without `parts`, each word is its own row of `embeddings`.
    """
    stride, mask = embeddings.shape[1], len(ring) - EXTRA_ROWS - 1
    each = (len(blocks) - AHEAD) // len(words)  # Blocks for one centre.
    loss, examples, listed = 0.0, 0, parts if len(parts) else words
    slope = (rates[1] - rates[0]) / len(words)
    for text in range(len(ends) - 1):
        first, last = ends[text], ends[text + 1]
        if last - first < 2:
            continue
        radius = int(uniform(seed + text) * window)
        for centre in range(first - window, last + window):
            entering, leaving = centre + window, centre - window
            if entering < last:
                for row in listed[_span(words, min(entering + 3, len(words) - 1), starts)]:
                    _fetch(embeddings, row, columns)
                rows, place = listed[_span(words, entering, starts)], (entering & mask) * stride
                _enter(embeddings, rows, ring, before, place, columns)
                squares[entering & mask] = _square(ring, place, columns)
            if first <= centre < last:
                radius = radius + 1 if radius < window else 1
                left, right = max(first, centre - radius), min(last - 1, centre + radius)
                inputs = context[: right - left]
                _list_neighbours(left, centre, mask, stride, inputs)
                # All inputs push an output row at once, by scores taken before any has moved it.
                # With long vectors that would overshoot, and then grow without bound.
                push = np.float32(0)
                for i in range(left, right + 1):
                    push += squares[np.uint64(i & mask)]
                rate: Any = min(rates[0] + slope * centre, MOST_PUSH / (push + 1e-9))
                for i in range(centre * each, centre * each + each):
                    block, soon = blocks[np.uint64(i)], blocks[np.uint64(i + AHEAD)]
                    loss += _learn(ring, inputs, outputs, block, soon, signs, rate, scores, columns)
                    if len(parts):  # With subwords, all the noise is new.
                        for j in range(2, BLOCK):
                            _fetch(outputs, soon[j], columns)
                examples += len(inputs)
            if leaving >= first and moving[words[leaving]]:
                rows = listed[_span(words, leaving, starts)]
                _leave(embeddings, rows, ring, before, (leaving & mask) * stride, columns)
    return loss, examples


@kernel
def train_means(  # noqa: C901
    words: Ints,
    ends: Ints,
    blocks: Ints,
    window: int,
    columns: Any,
    rates: tuple[float, float],
    seed: int,
    embeddings: Floats,
    outputs: Floats,
    moving: Array,
    signs: Floats,
    ring: Floats,
    before: Floats,
    context: Ints,
    scores: Floats,
    keep: float,
    sample: Ints,
) -> tuple[float, int]:
    """Train CBOW as `train_pairs` does skip-gram, or Doc2VecC if a share of each text is to `keep`.

    After the window's rows, the ring has one for the document and one for the context's mean.
    """
    stride, mask = embeddings.shape[1], len(ring) - EXTRA_ROWS - 1
    each = (len(blocks) - AHEAD) // len(words)  # Blocks for one centre.
    document, hidden = (mask + 1) * stride, (mask + 2) * stride
    loss, examples, slope = 0.0, 0, (rates[1] - rates[0]) / len(words)
    for text in range(len(ends) - 1):
        first, last = ends[text], ends[text + 1]
        if last - first < 2:
            continue
        drawn = sample[: min(max(int(keep * (last - first) + 0.5), 1), DOCUMENT_SAMPLE)]
        radius, inputs = int(uniform(seed + text) * window), context[:0]
        for centre in range(first - window - 1, last + window + 1):
            if first <= centre < last:
                radius = radius + 1 if radius < window else 1
                left, right = max(first, centre - radius), min(last - 1, centre + radius)
                inputs = context[: right - left]
                _list_neighbours(left, centre, mask, stride, inputs)
                if keep:
                    if (centre - first) % DOCUMENT_RUN == 0:
                        _sample(words[first:last], -seed - centre * DOCUMENT_SAMPLE, drawn)
                        _enter(embeddings, drawn, ring, before, document, columns)
                    context[len(inputs)] = document
                    inputs = context[: len(inputs) + 1]
                share, rate = np.float32(1) / np.float32(len(inputs)), rates[0] + slope * centre
                store_row(ring, hidden, splat(share), _sum(ring, inputs, 1, columns))
                for i in range(each):
                    block = blocks[np.uint64(centre * each + i)]
                    at = _places(block, stride)
                    store_totals(scores, i * BLOCK, _score(ring, hidden, outputs, at, columns))
                    loss += _to_steps(scores, i * BLOCK, BLOCK, signs, block, rate)
                    soon = blocks[np.uint64(centre * each + i + AHEAD)]
                    _fetch(outputs, soon[0], columns)
            # The window moves on here, which gives the processor work while it waits for the steps.
            entering, leaving = centre + window + 1, centre - window - 1
            if leaving >= first and moving[words[leaving]]:
                change = _change(ring, before, (leaving & mask) * stride, columns)
                add_row(embeddings, words[leaving] * stride, splat(1.0), change)
            if entering < last:
                row = load_row(embeddings, words[entering] * stride, columns)
                store_row(ring, (entering & mask) * stride, splat(1.0), row)
                store_row(before, (entering & mask) * stride, splat(1.0), row)
                _fetch(embeddings, words[min(entering + 3, len(words) - 1)], columns)
            if not first <= centre < last:
                continue
            error = zero_row(columns)
            for i in range(each):
                at = _places(blocks[np.uint64(centre * each + i)], stride)
                error = _plus_outputs(outputs, at, scores, i * BLOCK, error)
                _fetch(outputs, blocks[np.uint64(centre * each + i + AHEAD), 1], columns)
            # word2vec gives every context word the whole error; Doc2VecC shares it out.
            portion = splat(np.float32(1) / np.float32(len(inputs)) if keep else np.float32(1))
            for place in inputs:
                add_row(ring, place, portion, error)
            mean = load_row(ring, hidden, columns)
            for i in range(each):
                at = _places(blocks[np.uint64(centre * each + i)], stride)
                _add_to_outputs(outputs, at, scores, i * BLOCK, mean)
            examples += 1
            if keep and (centre == last - 1 or (centre - first + 1) % DOCUMENT_RUN == 0):
                change = _change(ring, before, document, columns)
                for word in drawn:
                    add_row(embeddings, word * stride, splat(moving[word] / len(drawn)), change)
    return loss, examples
