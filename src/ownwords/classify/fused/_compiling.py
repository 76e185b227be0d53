"""The decorator for the fused kernels, which names every file that goes into them."""

from pathlib import Path

from ownwords.runtime.borrowing import borrowing

fused_kernel = borrowing(
    *sorted(Path(__file__).parent.glob("_*.py")),
    "classify/fused/layout.py",
    "text/_scan.py",
    "vectors/parts/_subwords.py",
    "encoders/bags/spelling.py",
    "classify/losses.py",
    "classify/novelty/class_words.py",
)
