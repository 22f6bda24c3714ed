"""Turn a text into the ids of a model's tokens."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any

from guidelines.index.embedders.recipe import read_json

Tokenize = Callable[[str], list[int]]


def load_tokenizer(path: Path) -> Tokenize:
    described = read_json(path)
    if _is_xlm_roberta(described):
        return _sentence_pieces(described)

    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path)).compile()
    return lambda text: list(tokenizer.encode(text).ids)


def _is_xlm_roberta(described: dict[str, Any]) -> bool:
    """Whether it is laid out as the default model's is."""
    match described:
        case {
            "normalizer": {"type": "Precompiled"},
            "pre_tokenizer": {
                "pretokenizers": [
                    {"type": "WhitespaceSplit"},
                    {"type": "Metaspace", "add_prefix_space": True},
                ]
            },
            "model": {"type": "Unigram", "vocab": [["<s>", _], _, ["</s>", _], *_]},
            "post_processor": {
                "single": [{"SpecialToken": {"id": "<s>"}}, _, {"SpecialToken": {"id": "</s>"}}]
            },
        }:
            return True
    return False


def _sentence_pieces(described: dict[str, Any]) -> Tokenize:
    """`tokenizers` takes 300 MB for these 250,000 pieces, and SentencePiece a fifth of that."""
    from sentencepiece import SentencePieceProcessor
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    model = ModelProto()
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(
        described["normalizer"]["precompiled_charsmap"]
    )
    kinds = {token["id"]: "CONTROL" for token in described["added_tokens"]}
    kinds[described["model"]["unk_id"]] = "UNKNOWN"
    for number, (piece, score) in enumerate(described["model"].pop("vocab")):
        model.pieces.add(piece=piece, score=score, type=kinds.get(number, "NORMAL"))
    packed = model.SerializeToString()
    del model  # so that the processor can have its memory
    pieces = SentencePieceProcessor(model_proto=packed)
    first, last = pieces.piece_to_id("<s>"), pieces.piece_to_id("</s>")
    most = described["truncation"]["max_length"] - 2
    # U+0085 is the one space that the model's own table does not know.
    return lambda text: [first, *pieces.encode(text.replace("\x85", " "))[:most], last]
