import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba import njit

from ownwords.runtime.simd import LANES, exp, load, log1p, store, store_totals, total

TESTS = Path(__file__).parents[1]
KERNEL_TESTS = [
    "runtime/test_simd.py::test_primitives_match_numpy",
    "encoders/bags/test_products.py::test_multiply_equals_scipy",
    "encoders/training/test_optimisers.py::test_optimisers_follow_their_formulas",
    "vectors/training/test_glove.py::test_the_kernel_makes_plain_updates",
    "vectors/training/test_word2vec.py::test_kernel_makes_word2vecs_plain_updates",
]


@njit
def apply(values, exps, logs, sums):
    for k in range(0, len(values), LANES):
        store(exps, k, exp(load(values, k)))
        store(logs, k, log1p(load(exps, k)))
    store_totals(sums, 0, (load(values, 0), load(values, LANES), load(values, 2 * LANES)))
    return total(load(values, 0))


def test_primitives_match_numpy():
    values = np.random.default_rng(0).uniform(-30, 30, 4096).astype("f4")
    exps, logs, sums = np.zeros_like(values), np.zeros_like(values), np.ones(8, "f4")
    first = apply(values, exps, logs, sums)
    np.testing.assert_allclose(exps, np.exp(values), rtol=1e-5)
    np.testing.assert_allclose(logs[exps <= 1], np.log1p(exps[exps <= 1]), atol=1e-4)
    expected = values.reshape(-1, LANES)[:3].sum(1)
    np.testing.assert_allclose([*sums, first], [*expected, *[0] * 5, expected[0]], atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("lanes", "feature"), [(4, ""), (8, "+avx"), (16, "+avx512f")])
def test_kernels_are_right_on_a_generic_processor_at_every_width(lanes, feature, tmp_path):
    """LLVM splits vectors that are wider than the processor's, so any width runs anywhere."""
    if lanes == LANES > 4:
        pytest.skip("the other tests run this width, on this processor's own instructions")
    code = (
        "import sys, pytest, numba; numba.njit(lambda: 0)();"  # Settles the real target.
        "features = numba.config.CPU_FEATURES;"
        f"numba.config.CPU_FEATURES = {feature!r};"
        "from ownwords.runtime.simd import LANES; numba.config.CPU_FEATURES = features;"
        f"assert LANES == {lanes}; sys.exit(pytest.main(sys.argv[1:]))"
    )
    files = [TESTS / name for name in KERNEL_TESTS]
    env = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    env.pop("PYTEST_ADDOPTS", None)  # Those options, such as a report's path, are for this run.
    command = [sys.executable, "-c", code, *files, "-p", "no:cacheprovider"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
