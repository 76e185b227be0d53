"""Write the tokeniser's table of character classes from the Unicode data of `regex`.

The table ships with the package so that a saved model reads text alike on every Python version.
Changing it changes how saved models tokenise. Usage: python tools/character_classes.py
"""

import json
from itertools import groupby
from pathlib import Path

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Line_Break=SA}\u30fc\u3006"
# The first rule that matches decides. The order of NAMES gives the numbers that the kernel uses.
NAMES = ["space", "letter", "digit", "mark", "unspaced", "emoji", "flag", "symbol"]
RULES = {
    "space": r"[\p{White_Space}\p{Cc}\u200b]",
    "mark": r"[\p{M}\p{Emoji_Modifier}\u200c\u200d\U000e0020-\U000e007f]",
    "flag": r"\p{Regional_Indicator}",
    "emoji": r"\p{Extended_Pictographic}",
    "digit": r"\p{Nd}",
    "unspaced": rf"[{UNSPACED}]",
    "letter": r"[\p{L}\p{N}]",
    "symbol": r"(?s).",
}


def main() -> None:
    rules = [(NAMES.index(name), regex.compile(rule).match) for name, rule in RULES.items()]
    classes = (next(n for n, match in rules if match(chr(code))) for code in range(0x110000))
    runs = [(number, len(list(run))) for number, run in groupby(classes)]
    table = {"names": NAMES, "classes": [n for n, _ in runs], "lengths": [n for _, n in runs]}
    target = Path(__file__).parents[1] / "src/ownwords/text/character_classes.json"
    target.write_text(json.dumps(table, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
