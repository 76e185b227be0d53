import psutil
import pytest

from ownwords.runtime import memory


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/\n", {"memory.max": "5000\n"}, 5000),
        ("0::/jobs/a\n", {"jobs/a/memory.max": "max\n", "jobs/memory.max": "7000\n"}, 7000),
        ("5:cpu:/a\n4:memory:/b\n", {"memory/b/memory.limit_in_bytes": "9000\n"}, 9000),
        ("4:memory:/\n", {"memory/memory.limit_in_bytes": f"{2**63}\n"}, None),
        (None, {}, None),
    ],
)
def test_a_container_s_limit_counts_if_it_is_lower(tmp_path, monkeypatch, groups, files, expected):
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_ALL_GROUPS", tmp_path)
    if groups is not None:
        (tmp_path / "own").write_text(groups)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert memory.usable_memory() == (expected or psutil.virtual_memory().total)
