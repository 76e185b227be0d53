"""The command and Python are two front ends of one job."""

import pytest

from ownwords import InputError, TextClassifier
from ownwords.selection import trials


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("ownwords*")}


@pytest.fixture
def data(topical, write_csv, tmp_path):
    texts, labels = topical(60)
    return (
        texts,
        labels,
        write_csv(tmp_path / "data.csv", ["text", "label"], zip(texts, labels, strict=True)),
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        pytest.param([], {}, marks=pytest.mark.slow),
        (
            ["--method", "nbow", "--epochs", 2, "--class-weight", "art=2", "--seed", 3],
            {"method": "nbow", "epochs": 2, "class_weight": {"art": 2}, "random_state": 3},
        ),
    ],
)
def test_the_command_and_python_save_the_same_bytes(flags, keywords, data, topical, cli, tmp_path):
    (texts, labels, table), more = data, topical(250, seed=1)[0]
    (tmp_path / "more.txt").write_text("\n".join(more))
    done = cli("fit", table, "--unlabelled", tmp_path / "more.txt", "-o", tmp_path / "a", *flags)
    assert done.status == 0, done.err
    TextClassifier(**keywords).fit(texts, labels, more).save(tmp_path / "b")
    assert len(files_in(tmp_path / "a")) == 2
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")


def test_an_error_names_the_option_as_its_caller_spells_it(data, cli, tmp_path):
    texts, labels, table = data
    said = cli("fit", table, "-o", tmp_path / "m", "--method", "tfidf", "--epochs", 3).err
    assert "add --method nbow." in said
    with pytest.raises(InputError, match="add `method='nbow'`"):
        TextClassifier("tfidf", epochs=3).fit(texts, labels)
    assert "--threads is 0" in cli("fit", table, "-o", tmp_path / "m", "--threads", 0).err
    with pytest.raises(InputError, match="`n_jobs` is 0"):
        TextClassifier(n_jobs=0).fit(texts, labels)


@pytest.mark.slow
def test_a_fit_from_python_resumes(data, monkeypatch, tmp_path):
    (texts, labels, _), started, run_trial = data, [], trials.TrialJob.__call__

    def stopping_at_the_third(job, order):
        started.append(order.number)
        if len(started) == 3:
            raise KeyboardInterrupt
        return run_trial(job, order)

    whole = TextClassifier("nbow", epochs=2).fit(texts, labels)
    monkeypatch.setattr(trials.TrialJob, "__call__", stopping_at_the_third)
    model = TextClassifier("nbow", epochs=2, checkpoint=tmp_path / "kept")
    with pytest.raises(KeyboardInterrupt):
        model.fit(texts, labels)
    model.fit(texts, labels)
    assert started == [0, 1, 2, 2, 3, 4]
    assert (model.predict_proba(texts) == whole.predict_proba(texts)).all()
    assert not (tmp_path / "kept").exists()
