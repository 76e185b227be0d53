from ownwords.text.line_sample import LineSample


def test_every_line_passes_and_the_sample_is_bounded_and_even():
    lines = [f"{number:09}" for number in range(40_000)] * 2
    sample = LineSample(18_000)
    assert list(sample.noting(lines)) == lines
    kept = [int(line) for line in sample.lines()]
    assert 900 < len(kept) == len(set(kept)) <= 2000
    assert set(sample.copies.values()) == {2}
    for quarter in range(4):
        assert 0.2 < sum(number // 10_000 == quarter for number in kept) / len(kept) < 0.3
