"""`ownwords vectors cache`."""

from datetime import datetime
from typing import TYPE_CHECKING

from ownwords.cli.options import Json, Quiet
from ownwords.cli.steps import Step
from ownwords.cli.terminal import answer, say, show_table

if TYPE_CHECKING:
    from ownwords.jobs.vectors.cache import CachedFile, CacheListing


def cache(*, clear: bool = False, quiet: Quiet = False, json: Json = False) -> list[Step]:
    """Show or empty the cache of parsed vector files.

    The cache makes a large file open at once the second time. Transformers' text vectors are kept
    beside it.

    Examples
    --------
    ownwords vectors cache
    ownwords vectors cache --clear

    Parameters
    ----------
    clear
        Empty the cache. The original files are not touched.
    """
    from ownwords.jobs.vectors.cache import describe_cache, empty_cache

    if not clear:
        listing = describe_cache()
        answer(listing, json, _show)
        is_empty = not (listing["entries"] or listing["feature_bytes"])
        return [] if is_empty else [Step("free that space", "vectors cache", clear=True)]
    result = empty_cache()
    summary = f"Freed {result['freed_bytes'] / 1e6:,.1f} MB in {result['folder']}."
    if json or not quiet:
        answer(result, json, lambda _: say(summary))
    return []


def _show(listing: "CacheListing") -> None:
    entries = listing["entries"]
    if entries:
        size = sum(entry["bytes"] for entry in entries)
        say(f"{listing['folder']} holds {size / 1e6:,.1f} MB:")
        show_table(["file", "words", "dim", "MB", "last used"], map(_row, entries), "lrrrl")
    else:
        say(f"{listing['folder']} is empty.")
    if listing["feature_bytes"]:
        say(f"Transformers' text vectors take {listing['feature_bytes'] / 1e6:,.1f} MB beside it.")


def _row(entry: "CachedFile") -> list[str]:
    return [
        f"{entry['source']}: {entry['member']}" if entry["member"] else entry["source"],
        f"{entry['words']:,}" if entry["whole"] else f"{entry['words']:,} (part)",
        str(entry["dim"]),
        f"{entry['bytes'] / 1e6:,.1f}",
        f"{datetime.fromtimestamp(entry['last_used']):%Y-%m-%d %H:%M}",
    ]
