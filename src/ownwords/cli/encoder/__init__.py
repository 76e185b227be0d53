"""The `encoder` commands."""

from cyclopts import App

from ownwords.cli.encoder import probe, senses, train

_HELP = """Train encoders that turn whole texts into vectors.

Examples
--------
ownwords encoder train texts.txt -o encoder
ownwords embed encoder new.csv -o vectors.npy
"""

app = App(name="encoder", help=_HELP)
app.command(train.train)
app.command(probe.probe)
app.command(senses.senses)
