"""The commands on language models."""

from cyclopts import App

from ownwords.cli.lm import compare, complete, convert, evaluate, score, train

_HELP = """Train language models that predict the next word.

Examples
--------
ownwords lm train texts.txt -o lm --method ngram
ownwords lm complete lm "the invoice was"
ownwords lm score lm new.txt -o scores.csv
"""

app = App(name="lm", help=_HELP)
app.command(train.train)
app.command(complete.complete)
app.command(score.score)
app.command(evaluate.evaluate)
app.command(compare.compare)
app.command(convert.convert)
