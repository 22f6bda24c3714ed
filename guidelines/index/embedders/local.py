"""Embed on this machine's processor, with CTranslate2."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from guidelines.index.embedders.base import EmbeddingError, Vectors, clean, unit_rows
from guidelines.index.embedders.convert import converted, identify
from guidelines.index.embedders.offset import common_offset
from guidelines.index.embedders.recipe import Recipe, read_json
from guidelines.index.embedders.tokenizing import load_tokenizer
from guidelines.pace import paced

# The encoder serves batches in order of arrival, so one batch is the longest that a
# customer's message waits while both of its lanes are taken.
BATCH_TOKENS = 256
# Tokenizing a whole book only to keep its first page would be slow.
CHARACTERS_A_TOKEN = 16


class LocalEmbedder:
    def __init__(self, model: str) -> None:
        self._model = model
        self._loading = threading.Lock()
        self._loaded: Runtime | None = None

    @cached_property
    def name(self) -> str:
        return f"local:{identify(self._model)}"

    @property
    def dimensions(self) -> int:
        return self._runtime().recipe.dimensions

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._runtime().embed(texts)

    def _runtime(self) -> "Runtime":
        with self._loading:
            if self._loaded is None:
                self._loaded = self._load()
            return self._loaded

    def _load(self) -> "Runtime":
        remedy = "Check the model's files, and that the Hugging Face cache can be written to."
        try:
            folder = converted(self._model)
            remedy = f"Delete {folder} to have it prepared again."
            return Runtime(folder)
        except EmbeddingError:
            raise
        except Exception as error:  # The native libraries raise plain Exception too.
            raise EmbeddingError(
                f"The embedding model {self._model} could not be loaded "
                f"({type(error).__name__}: {error}). {remedy}"
            ) from error


class Runtime:
    def __init__(self, folder: Path) -> None:
        import ctranslate2

        self.recipe = Recipe(**read_json(folder / "recipe.json"))
        self._ids_of = load_tokenizer(folder / "tokenizer.json")
        # Two lanes, which share the weights: indexing takes one, and leaves the other to turns.
        self._encoder = ctranslate2.Encoder(str(folder), inter_threads=2, intra_threads=1)
        self._offset = common_offset(self._encode)

    def embed(self, texts: Sequence[str]) -> Vectors:
        return unit_rows(self._encode(texts) - self._offset, "The embedding model")

    def is_one_token(self, word: str) -> bool:
        return len(self._tokenize(word)) == len(self._tokenize("a"))

    def _encode(self, texts: Sequence[str]) -> Vectors:
        ids = [self._tokenize(text) for text in paced(texts)]
        pooled = np.empty((len(ids), self.recipe.dimensions), np.float32)
        for rows in _batches(ids):
            batch = [ids[row] for row in rows]
            positions = [list(range(len(tokens))) for tokens in batch]
            types = positions if self.recipe.architecture == "mpnet" else None
            output = self._encoder.forward_batch(batch, token_type_ids=types)
            for row, states in zip(rows, np.array(output.last_hidden_state), strict=True):
                pooled[row] = self._pool(states[: len(ids[row])])
        return unit_rows(pooled, "The embedding model")

    def _tokenize(self, text: str) -> list[int]:
        text = self.recipe.prefix + clean(text, self.recipe.max_tokens * CHARACTERS_A_TOKEN)
        return self._ids_of(text.lower() if self.recipe.lowercase else text)

    def _pool(self, states: Vectors) -> Vectors:
        if self.recipe.pooling == "cls":
            return states[0]
        return states.max(axis=0) if self.recipe.pooling == "max" else states.mean(axis=0)


def _batches(ids: list[list[int]]) -> Iterator[list[int]]:
    """Group the rows of like length, which keeps padding small."""
    batch: list[int] = []
    for row in sorted(range(len(ids)), key=lambda row: len(ids[row])):
        if batch and (len(batch) + 1) * len(ids[row]) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
