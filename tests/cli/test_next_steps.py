"""The commands that a run names as its next steps can be pasted, and keep the user's choices."""

import json
import shlex

from ownwords.cli.loop import Pile
from ownwords.cli.main import app
from ownwords.cli.steps import Step, show_steps


def test_a_step_survives_the_shell_whatever_its_paths(capsys):
    show_steps([Step("go on", "predict", "-odd model", "a; $(b).csv", output="-it's.csv")])
    words = shlex.split(capsys.readouterr().err.splitlines()[-1])
    bound = app.parse_args(words[1:], exit_on_error=False)[1].arguments
    paths = [str(bound[name]) for name in ("model", "texts", "output")]
    assert paths == ["-odd model", "a; $(b).csv", "-it's.csv"]


def test_a_refit_overwrites_nothing_and_keeps_the_last_models_precision(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pile = Pile(data="pile.csv", answers=["labels.csv"])
    start = "ownwords fit pile.csv --answers labels.csv -o "
    assert shlex.join(pile.fit("fit").words) == start + "model"
    (tmp_path / "model").mkdir()
    assert shlex.join(pile.fit("fit").words) == start + "model-2"
    (tmp_path / "model/results.json").write_text(json.dumps({"promise": {"precision": 0.95}}))
    assert shlex.join(pile.fit("fit").words) == start + "model-2 --precision 0.95"
