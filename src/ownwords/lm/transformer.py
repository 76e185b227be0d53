"""GPT-2 or any other causal transformer, read through a sliding window."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from inspect import signature
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from torch.nn import functional

from ownwords.lm.base import Model, Scored
from ownwords.nets.devices import DeviceCopies, device_of
from ownwords.nets.layers.network import by_length, padded
from ownwords.nets.layers.transformer import plain_config
from ownwords.nets.layers.transformer_files import opening, read_model
from ownwords.nets.weights import arrays_of, restore
from ownwords.runtime.arrays import Floats, Ints, offsets_of
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import whole
from ownwords.runtime.threads import raise_if_cancelled
from ownwords.storage.hub import Fetch
from ownwords.storage.saved import Saved, State
from ownwords.text.vocabulary import Spans, Vocabulary, to_bytes

if TYPE_CHECKING:
    from transformers import PreTrainedModel

_WINDOW = 1024  # By default, where the model allows it.
_LONGEST_WINDOW = 1 << 20  # For a model that states no limit.
# Much as our own words are cut.
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_\u2e80-\u9fff]+(?:['’][^\W\d_]+)*|\S")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, kw_only=True)
class CausalSettings:
    """A transformer's special tokens, and how its window moves."""

    begin: int  # Opens the text.
    end: int  # Ends a line.
    unknown: int | None
    barred: Sequence[int]  # Never suggested.
    window: int
    stride: int


class _ScoredWindow(NamedTuple):
    ids: Ints
    scored: int  # So many of the last tokens get a loss. The others are only their context.


class CausalModel(Model):
    """A text is the model's start token, and then every line with a line break after it."""

    method = "transformer"
    reads_spacing = True
    unit = "transformer token"
    slowness = 32

    def __init__(
        self, name: str, fetch: Fetch, window: int | None = None, stride: int | None = None
    ) -> None:
        """Read the transformer whose files `fetch` gives. Messages call it `name`."""
        from transformers import MODEL_FOR_CAUSAL_LM_MAPPING

        with opening(name):
            network, wrapper, _ = read_model(name, fetch, "", MODEL_FOR_CAUSAL_LM_MAPPING)
            tokenizer = _plain_tokenizer(wrapper.backend_tokenizer.to_str())
            unknown = tokenizer.token_to_id(wrapper.unk_token or "")
            begin = wrapper.eos_token_id if wrapper.bos_token_id is None else wrapper.bos_token_id
            if begin is None or not _is_causal(network):
                raise InputError(
                    f"{name} does not predict text from left to right, so it has no perplexity. "
                    "Give a causal model, such as openai-community/gpt2."
                )
            end = tokenizer.encode("a\n", add_special_tokens=False).ids[-1]
        longest = getattr(network.config, "max_position_embeddings", None) or _LONGEST_WINDOW
        if window is None:
            window = min(longest, _WINDOW)
        window = whole(option("window"), window, 2, longest)
        settings = CausalSettings(
            begin=begin,
            end=end,
            unknown=unknown,
            barred=[i for i in wrapper.all_special_ids if i < network.config.vocab_size],
            window=window,
            stride=whole(option("stride"), window // 2 if stride is None else stride, 1, window),
        )
        self._assemble(network, tokenizer, settings)

    @classmethod
    def of(cls, network: "PreTrainedModel", tokenizer: Tokenizer, settings: CausalSettings) -> Self:
        """Make a model of parts that are already in memory, as a released pickle has them."""
        model = cls.__new__(cls)
        model._assemble(network, _plain_tokenizer(tokenizer.to_str()), settings)
        return model

    def _assemble(
        self, network: "PreTrainedModel", tokenizer: Tokenizer, settings: CausalSettings
    ) -> None:
        self.network = network
        self._copies = DeviceCopies(network)
        self.tokenizer = tokenizer
        self.settings = settings
        self.end = settings.end
        self.barred = settings.barred
        # Made on first use, and shared with every view.
        self._token_texts = cache(partial(_token_texts, tokenizer, self.size))
        self._can_trim_logits = "logits_to_keep" in signature(network.forward).parameters

    @property
    def size(self) -> int:
        """The number of tokens that the network can predict."""
        return int(self.network.config.vocab_size)

    @property
    def parameters(self) -> int:
        """The number of weights; shared ones count once."""
        return sum(weight.numel() for weight in self.network.parameters())

    def _encode(self, text: str) -> Encoding:
        return self.tokenizer.encode(_SURROGATE.sub("\ufffd", text), add_special_tokens=False)

    def _last_logits(self, network: torch.nn.Module, ids: torch.Tensor, count: int) -> torch.Tensor:
        """Return (rows, count, tokens): the logits at the last `count` places."""
        trimming = {"logits_to_keep": count} if self._can_trim_logits else {}
        return network(ids, use_cache=False, **trimming).logits[:, -count:]

    def _windows(self, ids: Ints, *, before: int, done: int) -> Iterator[_ScoredWindow]:
        """Cover `ids`, of which the first `done` need no score. `before` tokens precede them.

        Windows start at multiples of the stride, so no score depends on where a batch ends.
        """
        window, stride = self.settings.window, self.settings.stride
        while done < len(ids):
            excess = max(before + done - window, 0)  # Context that no window has room for.
            start = -(-excess // stride) * stride - before
            stop = min(start + window + 1, len(ids))
            yield _ScoredWindow(ids[start:stop], stop - done)
            done = stop

    def _losses(self, windows: list[_ScoredWindow]) -> Floats:
        """Return the losses of the windows' scored tokens, end to end."""
        losses: dict[int, torch.Tensor] = {}
        with self._copies.running(self.device, self.threads) as network:
            device = device_of(network)
            for chunk in by_length(np.array([len(window.ids) - 1 for window in windows]), _WINDOW):
                raise_if_cancelled()
                batch = [windows[number] for number in chunk]
                ids, _ = padded([window.ids for window in batch], device)  # No token sees a pad.
                first = min(len(window.ids) - window.scored for window in batch)
                logits = self._last_logits(network, ids[:, :-1], ids.shape[1] - first)
                targets = ids[:, first:]
                for row, (number, window) in enumerate(zip(chunk, batch, strict=True)):
                    stop = len(window.ids) - first
                    part = slice(stop - window.scored, stop)
                    losses[number] = functional.cross_entropy(
                        logits[row, part], targets[row, part], reduction="none"
                    )
        in_order = torch.cat([losses[number] for number in range(len(windows))])
        return in_order.cpu().numpy().astype(np.float64)

    def score(self, batches: Iterable[Sequence[str]], apart: bool) -> Iterator[Scored]:
        """Score every token once, in the first window that reaches it."""
        begin = self.settings.begin
        past = np.array([begin])  # The last tokens that were read: a window's worth at most.
        before = 0  # How many tokens came before those.
        for texts in batches:
            encodings = [self._encode(text + "\n") for text in texts]
            lines = [np.array(encoding.ids or [begin], np.int64) for encoding in encodings]
            ids = np.concatenate(lines)
            if apart:
                windows = [
                    window
                    for line in lines
                    for window in self._windows(np.r_[begin, line], before=0, done=1)
                ]
            else:
                with_past = np.r_[past, ids]
                windows = list(self._windows(with_past, before=before, done=len(past)))
                past = with_past[-self.settings.window :]
                before += len(with_past) - len(past)
            vocabulary, words, owners = _words_of(texts, encodings)
            yield Scored(
                losses=self._losses(windows),
                unknown=ids == self.settings.unknown,
                offsets=offsets_of([len(line) for line in lines]),
                vocabulary=vocabulary,
                words=words,
                owners=owners,
            )

    def prompt(self, text: str) -> list[int]:
        """Return the start token and the text's. A final space belongs to the next token."""
        return [self.settings.begin, *self._encode(text.rstrip(" ")).ids]

    def advance(
        self, ids: Sequence[int], context: list[int] | None = None
    ) -> tuple[Floats, list[int]]:
        """Read on. The context is the last window of tokens, which is read afresh each time."""
        context = [*(context or []), *ids][-self.settings.window :]
        with self._copies.running(self.device, self.threads) as network:
            device = device_of(network)
            logits = self._last_logits(network, torch.tensor([context], device=device), 1)[0, 0]
            return logits.log_softmax(0).cpu().numpy().astype(np.float64), context

    def spell(self, ids: Sequence[int]) -> str:
        """Decode after a dummy word, since some decoders drop the space that opens a text."""
        dummy = self._encode("a").ids
        return self.tokenizer.decode([*dummy, *ids])[len(self.tokenizer.decode(dummy)) :]

    @property
    def token_texts(self) -> Spans:
        """Each token as `spell` writes it, with any space before it."""
        return self._token_texts()

    def word_start(self, before: str, typed: str) -> bytes:
        """Return the letters, after the space that `prompt` leaves out or the tokenizer adds."""
        if before:
            return to_bytes(" " + typed if before.endswith(" ") else typed)
        return to_bytes(self.spell(self._encode(typed).ids))

    def state(self) -> State:
        """Return plain values and arrays, for pickling only: a transformer is never saved."""
        return {
            "method": "transformer",
            "config": json.loads(self.network.config.to_json_string(use_diff=False)),
            "weights": arrays_of(self.network.state_dict()),
            "tokenizer": self.tokenizer.to_str(),
            "begin": self.settings.begin,
            "end": self.settings.end,
            "unknown": self.settings.unknown,
            "barred": list(self.settings.barred),
            "window": self.settings.window,
            "stride": self.settings.stride,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Check and rebuild what `state` returned."""
        from transformers import AutoModelForCausalLM

        parts = ("method", "config", "weights", "tokenizer")
        saved = Saved(state, *parts, "begin", "end", "unknown", "barred", "window", "stride")
        with opening("in that pickle"):
            config = plain_config(saved.part("config"))
            network = AutoModelForCausalLM.from_config(config, dtype=torch.float32)
            restore(network, saved.part("weights"))
        window = saved.whole("window", least=2)
        settings = CausalSettings(
            begin=saved.whole("begin"),
            end=saved.whole("end"),
            unknown=None if saved.is_null("unknown") else saved.whole("unknown"),
            barred=saved.items("barred", int),
            window=window,
            stride=saved.whole("stride", 1, window),
        )
        return cls.of(network, Tokenizer.from_str(saved.text("tokenizer")), settings)


def _plain_tokenizer(description: str) -> Tokenizer:
    """Build a tokenizer that neither pads nor cuts, and reads a text's <|endoftext|> as text."""
    tokenizer = Tokenizer.from_str(description)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def _token_texts(tokenizer: Tokenizer, count: int) -> Spans:
    dummy = tokenizer.encode("a", add_special_tokens=False).ids
    skipped = len(tokenizer.decode(dummy))
    texts = tokenizer.decode_batch([[*dummy, token] for token in range(count)])
    return Spans.of(to_bytes(text[skipped:]) for text in texts)


def _is_causal(network: torch.nn.Module) -> bool:
    """Tell whether the first place's logits stay the same when the second token changes."""
    with torch.no_grad():
        logits = network.eval()(torch.tensor([[0, 1], [0, 2]])).logits[:, 0]
    return torch.allclose(logits[0], logits[1], atol=1e-4)


def _words_of(texts: Sequence[str], encodings: list[Encoding]) -> tuple[Vocabulary, Ints, Ints]:
    """Return the vocabulary, the running words and the tokens' owners, as `Scored` has them.

    A token belongs to the first word that ends after the token's start.
    """
    words: list[bytes] = []
    owners = []
    for text, encoding in zip(texts, encodings, strict=True):
        matches = list(_WORD.finditer(text))
        token_starts = [start for start, _ in encoding.offsets] or [len(text)]
        places = np.searchsorted([match.end() for match in matches], token_starts, "right")
        owners.append(np.where(places < len(matches), len(words) + places, -1))
        words += [to_bytes(match[0].lower()) for match in matches]
    vocabulary = Vocabulary()
    return vocabulary, vocabulary.add(Spans.of(words)), np.concatenate(owners)
