"""Windows' pipes, code pages and quotes, simulated; and what is said when the memory runs out."""

import errno
import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from ownwords.cli import main
from ownwords.cli.terminal import shell_command

MODEL = Path(__file__).parents[1] / "fixtures" / "format-1" / "blend"
CUDA = RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB.")
MPS = RuntimeError("MPS backend out of memory (MPS allocated: 9.00 GiB)")
CUBLAS = RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`")
WINDOWS_CPU = RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes.")
TRIAL = RuntimeError("Every candidate failed. MemoryError: ")


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("error", [CUDA, MPS, CUBLAS])
def test_a_full_gpu_names_the_remedy(cli, monkeypatch, error):
    monkeypatch.setattr(type(main.app), "parse_args", raising(error))
    done = cli("predict")
    assert done.status == 1 and "The GPU's memory ran out. Use --device cpu" in done.err


@pytest.mark.parametrize("error", [MemoryError(), WINDOWS_CPU, TRIAL])
def test_a_full_memory_names_the_remedy(cli, monkeypatch, error):
    monkeypatch.setattr(type(main.app), "parse_args", raising(error))
    done = cli("fit")
    assert done.status == 1 and "The memory ran out. Use fewer texts" in done.err


@pytest.mark.slow
@pytest.mark.parametrize("command", ["fit --method cnn", "encoder train --method cnn-sc"])
def test_a_real_allocation_failure_in_a_network(cli, tmp_path, prose, write_csv, command):
    torch = pytest.importorskip("torch")
    data = write_csv(tmp_path / "d.csv", ["text", "label"], zip(*prose(60), strict=True))
    with torch.nn.modules.module.register_module_forward_pre_hook(lambda *_: torch.empty(1 << 58)):
        done = cli(*command.split(), data, "-o", tmp_path / "m", "--start", "random")
    assert done.status == 1 and "The memory ran out" in done.err


@pytest.mark.parametrize("error", [RuntimeError("a bug"), OSError(errno.EINVAL, "not a pipe's")])
def test_other_errors_are_not_hidden(cli, monkeypatch, error):
    monkeypatch.setattr(type(main.app), "parse_args", raising(error))
    with pytest.raises(type(error)):
        cli("methods")


@pytest.mark.parametrize(
    "line", ["methods", "methods --json", pytest.param("predict", marks=pytest.mark.slow)]
)
def test_a_closed_pipe_on_windows_is_no_error(monkeypatch, capsys, write, line):
    words = line.split()
    if line == "predict":
        words += [str(MODEL), str(write("texts.txt", ["art1 art2", "sea1"])), "--quiet"]
    assert main.run(words) == 0  # Libraries are imported while they still see the real system.
    capsys.readouterr()

    class ClosedPipe(io.BytesIO):
        write = raising(OSError(errno.EINVAL, "Invalid argument"))

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "stdout", io.TextIOWrapper(ClosedPipe(), "utf-8"))
        assert main.run(words) == 0
    assert capsys.readouterr().err == ""


@pytest.mark.slow
def test_redirected_text_is_utf8_under_any_code_page(tmp_path):
    vectors = tmp_path / "v.txt"
    vectors.write_text("2 2\nżółw 1 0\n亀 1 1\n", "utf-8")
    command = [sys.executable, "-m", "ownwords", "vectors", "similar"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    found = subprocess.run([*command, vectors, "żółw"], capture_output=True, env=environment)
    assert "亀" in found.stdout.decode()
    refused = subprocess.run([*command, "./亀", "a"], capture_output=True, env=environment)
    assert "亀" in refused.stderr.decode()


def test_commands_are_quoted_for_the_systems_shell(monkeypatch):
    words = ["fit", r"C:\data\a.csv", "my model\\", 'a "b"', "it's", ""]
    monkeypatch.setattr(sys, "platform", "linux")
    assert shlex.split(shell_command(words)) == words
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell_command(words) == r'''fit C:\data\a.csv "my model\\" "a \"b\"" it's ""'''
