"""What each of the page's calls does. The caller holds the job's lock."""

import secrets
import time
from dataclasses import asdict
from itertools import islice
from typing import Any

from ownwords.jobs.labelling.label import LabellingJob
from ownwords.labelling.estimates import FEWEST_ROWS
from ownwords.labelling.session.entries import SKIPPED, fingerprint, same_answer
from ownwords.labelling.session.finding import for_review
from ownwords.labelling.session.notes import CurvePoint
from ownwords.labelling.session.session import AnswerChange
from ownwords.labelling.session.source import answer_of
from ownwords.labelling.snapshot import Doubt
from ownwords.runtime.errors import InputError
from ownwords.server.label import bodies
from ownwords.server.label.cards import Card, cards_of
from ownwords.storage.atomic import real_path
from ownwords.storage.digests import digest
from ownwords.tables.cells import quote_all

Reply = dict[str, Any]
_UPCOMING = 12  # Texts that a page holds ready.
_HELD_SECONDS = 90  # A browser lets a hidden tab call about once a minute.


class PageCalls:
    """Each method takes a call's body, and returns its reply."""

    def __init__(self, job: LabellingJob) -> None:
        self.session_id = digest(str(real_path(job.session.path)))
        # A link cannot carry the key in a header, so the report's address is a secret itself.
        self.report_path = f"/report-{secrets.token_urlsafe(16)}"
        self._job, self._session = job, job.session
        self._held: dict[str, tuple[int | None, float]] = {}  # Each tab's row, and when it said so.

    def sync(self, call: bodies.SyncCall) -> Reply:
        """Save a tab's answers. Once they are on disk, say how things stand and what comes next."""
        job, session = self._job, self._session
        conflicts = session.record(list(filter(None, map(self._change, call.changes))))
        advice = job.adviser.advice
        if estimate := advice.estimate:
            accuracy, low, high = estimate.accuracy, estimate.low, estimate.high
            session.add_to_curve(
                CurvePoint(labelled=estimate.labelled, accuracy=accuracy, low=low, high=high)
            )
        counts = session.counts()
        skipped = sum(entry.answer == SKIPPED for entry in session.entries.values())
        random = sum(e.is_labelled and e.reason == "random" for e in session.entries.values())
        return {
            "session": self.session_id,
            "name": session.path.name,
            "output": str(session.path),
            "multi": session.multi,
            "classes": [
                {"name": name, "description": words, "count": counts[name]}
                for name, words in session.notes.classes.items()
            ],
            "total": len(job.finder) + sum(row < 0 for row in session.entries),
            "labelled": len(session.entries) - skipped,
            "skipped": skipped,
            "upcoming": self._cards(self._upcoming(call)),
            "conflicts": [
                {"card": self._cards([(change.row, "")])[0], "mine": change.answer}
                for change in conflicts
            ],
            "notices": list(map(asdict, session.notices)),
            "learning": {
                "preparing": advice.snapshot is None and advice.failure is None,
                "detail": job.adviser.detail,
                "failure": advice.failure,
            },
            "random": {"labelled": random, "needed": FEWEST_ROWS},
            "estimate": estimate and estimate._asdict(),
            "curve": list(map(asdict, session.notes.curve)),
            "fitting": {
                **asdict(job.fit_state),
                "detail": job.fit_detail,
                "folder": str(job.options.model_folder),
                "report": self.report_path.removeprefix("/"),
            },
        }

    def text(self, call: bodies.TextCall) -> Reply:
        """Return the whole of a text."""
        row = self._job.finder.row_of(call.row, call.fingerprint)
        if row is None:
            raise InputError(f"This text is no longer in {self._session.source.name}. Skip it.")
        return {"text": self._session.source.texts[row]}

    def search(self, call: bodies.SearchCall) -> Reply:
        """Return the texts that hold some words, and then those that are alike in meaning."""
        hits = self._job.finder.search(call.query, self._job.adviser.advice, self._session.entries)
        cards = self._cards([(row, "searched") for row in [*hits.matching, *hits.similar]])
        for card in cards[len(hits.matching) :]:
            card["is_similar"] = True
        return {"cards": cards, "words": hits.words, "matches": hits.total}

    def review(self, call: bodies.ReviewCall) -> Reply:
        """Return some of the earlier answers."""
        doubts = self._doubts()
        rows = for_review(self._session.entries, doubts, call.which, call.name)
        cards = self._cards([(row, "") for row in rows[call.start : call.start + call.count]])
        for card in cards:
            if card["row"] in doubts:
                card["doubt"] = self._session.in_present_names(answer_of(doubts[card["row"]].label))
        return {"cards": cards, "total": len(rows), "doubtful": len(doubts.keys() & set(rows))}

    def save_class(self, call: bodies.ClassCall) -> Reply:
        """Add a class, or change its name or description."""
        if call.old is None:
            return {"name": self._session.add_class(call.name, call.description.strip())}
        return {"name": self._session.edit_class(call.old, call.name, call.description.strip())}

    def merge(self, call: bodies.MergeCall) -> Reply:
        """Make two classes one."""
        self._session.merge_class(call.name, call.into)
        return {"name": call.into}

    def remove(self, call: bodies.ClassCall) -> Reply:
        """Remove a class that has no text."""
        self._session.remove_class(call.name)
        return {}

    def restore(self, call: bodies.PageCall) -> Reply:
        """Put back answers that an edit of the file removed."""
        self._session.restore()
        return {}

    def fit(self, call: bodies.PageCall) -> Reply:
        """Start to fit the final model."""
        self._job.start_fit()
        return {}

    def _cards(self, chosen: list[tuple[int, str]]) -> list[Card]:
        return cards_of(self._session, self._job.adviser.advice.snapshot, chosen)

    def _change(self, sent: bodies.SentAnswer) -> AnswerChange | None:
        """A browser may have kept an answer from an earlier run, on other data."""
        session = self._session
        row = self._job.finder.row_of(sent.row, sent.fingerprint)
        if row is not None and (session.multi or _is_single(sent)):
            return AnswerChange(row=row, **sent.model_dump(exclude={"row", "fingerprint"}))
        if isinstance(sent.answer, tuple):
            cause = f"{session.source.name} no longer has its text"
            session.notify(
                f"The answer {quote_all(sent.answer)} to row {sent.row + 1:,} was not saved: "
                f"{cause if row is None else 'a text now has exactly one label'}."
            )
        return None

    def _upcoming(self, call: bodies.SyncCall) -> list[tuple[int, str]]:
        """Leave out what other tabs have on screen, unless nothing else is left."""
        now = time.monotonic()
        self._held = {
            tab: held for tab, held in self._held.items() if now < held[1] + _HELD_SECONDS
        }
        self._held[call.tab] = call.showing, now
        elsewhere = {row for tab, (row, _) in self._held.items() if tab != call.tab}
        rows = self._job.finder.upcoming(self._job.adviser.advice, self._session.entries)
        first = list(islice(rows, _UPCOMING + len(elsewhere)))
        return sorted(first, key=lambda item: item[0] in elsewhere)[:_UPCOMING]

    def _doubts(self) -> dict[int, Doubt]:
        """Leave out those that the user has since given way to, or has confirmed."""
        session = self._session
        confirmed = set(session.notes.confirmed)
        return {
            doubt.row: doubt
            for doubt in self._job.adviser.advice.doubts
            if isinstance(answer := session.answer_at(doubt.row), tuple)
            and not same_answer(answer, session.in_present_names(answer_of(doubt.label)))
            and fingerprint(session.source.texts[doubt.row]) not in confirmed
        }


def _is_single(sent: bodies.SentAnswer) -> bool:
    return not isinstance(sent.answer, tuple) or len(sent.answer) == 1
