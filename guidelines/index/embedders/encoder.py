"""Lay the weights of a BERT or MPNet model out as a CTranslate2 encoder."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guidelines.index.embedders.recipe import FIRST_POSITION

# What each architecture calls a layer's query, key, value, output and the norm after them.
ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
MPNET_MAX_DISTANCE = 128
ROWS_AT_ONCE = 16_384


def write_encoder(config: dict[str, Any], source: Path, target: Path) -> None:
    from ctranslate2 import specs
    from ctranslate2.specs.model_spec import NumpyVariable
    from safetensors import safe_open

    architecture = config["model_type"]
    relative = architecture == "mpnet"
    path = source / "model.safetensors"
    with safe_open(path, "numpy") as file:
        names = {name.removeprefix(f"{architecture}."): name for name in file.keys()}  # noqa: SIM118
        table = names.pop("embeddings.word_embeddings.weight")
        vocabulary = file.get_slice(table).get_shape()[0]
        weights = {
            short: file.get_tensor(name).astype(np.float32, copy=False)
            for short, name in names.items()
        }

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def dense(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        relative_attention_bias=relative,
        num_source_embeddings=2 if relative else 1,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    words = encoder.embeddings[0]
    words.weight = np.ones((vocabulary, 1), np.float32)  # until the rest has been quantized
    positions = weights["embeddings.position_embeddings.weight"][FIRST_POSITION[architecture] :]
    if relative:
        # CTranslate2 takes relative or absolute positions, and MPNet has both.
        # So the absolute ones are passed in as token types.
        encoder.embeddings[1].weight = positions
    else:
        # Every token has type 0, so that row folds into the positions.
        token_type = weights["embeddings.token_type_embeddings.weight"][0]
        encoder.position_encodings.encodings = positions + token_type
    norm(encoder.layernorm_embedding, "embeddings.LayerNorm")

    for n, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{n}", layer.self_attention
        *inputs, output, after = (f"{name}.attention.{part}" for part in ATTENTION[architecture])
        dense(attention.linear[0], *inputs)
        dense(attention.linear[1], output)
        norm(attention.layer_norm, after)
        if relative:
            attention.relative_attention_bias = weights["encoder.relative_attention_bias.weight"]
            attention.relative_attention_max_distance = np.int32(MPNET_MAX_DISTANCE)
        dense(layer.ffn.linear_0, f"{name}.intermediate.dense")
        dense(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    # The encoder is given ids, so its vocabulary only has to be the right size.
    model.register_vocabulary([str(i) for i in range(vocabulary)])
    model.config.unk_token = "0"
    model.validate()
    model.optimize(quantization="int8")
    words.weight, words.weight_scale = map(NumpyVariable, _quantized(path, table, vocabulary))
    model.save(str(target))


def _quantized(path: Path, name: str, count: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A table's rows and their scales. All at once, the default model's would take 800 MB."""
    from ctranslate2.specs.common_spec import EmbeddingsSpec
    from safetensors import safe_open

    rows, scales = [], []
    for start in range(0, count, ROWS_AT_ONCE):
        part, end = EmbeddingsSpec(), min(start + ROWS_AT_ONCE, count)
        with safe_open(path, "numpy") as file:  # closing it frees the pages that were read
            part.weight = file.get_slice(name)[start:end].astype(np.float32)
        part.validate()
        part.optimize(quantization="int8")
        rows.append(part.weight.numpy())
        scales.append(part.weight_scale.numpy())
    return np.concatenate(rows), np.concatenate(scales)
