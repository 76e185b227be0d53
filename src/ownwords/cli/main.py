"""The entry point: the list of commands, and what becomes of errors and interruptions."""

import io
import re
import signal
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from ownwords.cli import (
    audit,
    compare,
    demo,
    duplicates,
    embed,
    encoder,
    evaluate,
    fit,
    index,
    label,
    lm,
    methods,
    predict,
    search,
    serve,
    similarity,
    suggest,
    topics,
    vectors,
)
from ownwords.cli.help.screen import help_wanted, show_help
from ownwords.cli.signals import status_after, stopping_on_signals
from ownwords.cli.steps import Step, show_steps
from ownwords.cli.terminal import complain, drop_output
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import called_from
from ownwords.storage.atomic import OUT_OF_ROOM

# PyTorch raises these as `RuntimeError`, and from a failed trial only the error's text comes back.
_GPU_IS_FULL = re.compile(
    r"(CUDA|HIP|MPS)[ \w:]* out of memory|CU[A-Z]+_STATUS_ALLOC_FAILED|Invalid buffer size: \d"
)
_MEMORY_IS_FULL = re.compile(r"DefaultCPUAllocator: |std::bad_alloc|MemoryError")


def _installed_version() -> str:
    from importlib.metadata import version

    return version("ownwords")


_HELP = """Text models from your own words.

Examples
--------
# See it work, with nothing to download
ownwords demo

# From a pile of texts to a classifier. Each command names the next.
ownwords topics tickets.csv -o topics
ownwords label tickets.csv -o labels.csv --classes topics/classes.txt
ownwords fit tickets.csv --answers labels.csv -o model --precision 0.95
ownwords predict model new.csv -o predictions.csv
"""
_JOBS: dict[str, list[Callable[..., list[Step]] | App]] = {
    "Get started": [demo.demo, topics.topics],
    "Label texts": [label.label, suggest.suggest, audit.audit],
    "Train and test a classifier": [fit.fit, evaluate.evaluate, compare.compare, methods.methods],
    "Use a model": [predict.predict, serve.serve, embed.embed],
    "Search and match": [index.index, search.search, duplicates.duplicates, similarity.similarity],
    "Train other models": [vectors.app, encoder.app, lm.app],
}

app = App(
    name="ownwords",
    help=_HELP,
    version=_installed_version,
    default_parameter=Parameter(negative=()),
)
for title, commands in _JOBS.items():
    job = Group(title)
    for command in commands:
        if isinstance(command, App):
            command.group = job
            app.command(command)
        else:
            app.command(command, group=job)


def _dispatch(arguments: Sequence[str]) -> None:
    """Show help, or run a command and name the next step."""
    if (words := help_wanted(app, arguments)) is not None:
        show_help(app, words)
        return
    command, bound, _ = app.parse_args(list(arguments), exit_on_error=False, print_error=False)
    steps = command(*bound.args, **bound.kwargs)  # `--version` returns None.
    if steps and not (bound.arguments.get("quiet") or bound.arguments.get("json")):
        show_steps(steps)


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    try:
        with called_from("command line"):
            _dispatch(arguments)
        sys.stdout.flush()
    except CycloptsError as error:
        error.verbose = False
        command = " ".join(["ownwords", *(error.command_chain or ())])
        hint = ""
        if isinstance(error, UnusedCliTokensError):
            hint = " Check the spelling of options, and repeat one for each of its values."
        complain(f"{error}{hint} See `{command} --help`.")
        return 2
    except InputError as error:
        complain(str(error))
        return 2
    except (MemoryError, RuntimeError) as error:
        message = _out_of_memory(error)
        if message is None:
            raise
        complain(message)
        return 1
    except KeyboardInterrupt:
        complain("Interrupted. What was saved before is unchanged.")
        return status_after(signal.SIGINT)
    except BrokenPipeError:  # The reader has all it wants, as with `| head`.
        drop_output(sys.stdout)
    except OSError as error:
        if error.errno not in OUT_OF_ROOM:
            raise
        complain(f"Cannot write: {error.strerror}. Free some space, and run the command again.")
        drop_output(sys.stdout)
        return 2
    return 0


def _out_of_memory(error: Exception) -> str | None:
    """Say which memory ran out and what helps, or return None for any other error."""
    smaller_batches = "lower --batch-size, if the command has it"
    if _GPU_IS_FULL.search(str(error)):
        return f"The GPU's memory ran out. Use --device cpu, or {smaller_batches}."
    if isinstance(error, MemoryError) or _MEMORY_IS_FULL.search(str(error)):
        return (
            "The memory ran out. Use fewer texts, fewer --threads or a cheaper method; close "
            f"other programs; or {smaller_batches}."
        )
    return None


def main() -> None:
    """Run the process's own command line, and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"  # Whatever the locale, as tables are.
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    with stopping_on_signals():
        sys.exit(run(sys.argv[1:]))
