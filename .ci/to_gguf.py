"""Write a Llama or BERT model of the Hugging Face hub as GGUF, for llama.cpp's server.

Usage: to_gguf.py ORG/NAME OUT.gguf

conda-forge's llama.cpp comes without its converter, which needs PyTorch.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def add_tokens(writer: gguf.GGUFWriter, folder: Path, spell: Callable[[str], str]) -> dict[str, int]:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_token_list([token if token in special else spell(token) for token in tokens])
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    return ids


def add_byte_pairs(writer: gguf.GGUFWriter, folder: Path) -> None:
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    add_tokens(writer, folder, str)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave_halves(weight: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, where transformers pairs its two halves."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def add_llama(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_byte_pairs(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(folder / "model.safetensors").items():
        weight = stored.astype(np.float32)
        if "q_proj" in name:
            weight = interleave_halves(weight, config["num_attention_heads"])
        elif "k_proj" in name:
            weight = interleave_halves(weight, config["num_key_value_heads"])
        new_name = names.get_name(name, try_suffixes=(".weight",))
        if new_name is None:
            raise ValueError(f"{name} is not a weight of a Llama model")
        kind = gguf.GGMLQuantizationType.Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(new_name, gguf.quantize(weight, kind), raw_dtype=kind)


def add_word_pieces(writer: gguf.GGUFWriter, folder: Path) -> None:
    """llama.cpp marks the start of a word, where BERT marks its other pieces."""
    writer.add_tokenizer_model("bert")
    ids = add_tokens(writer, folder, lambda token: token[2:] if token.startswith("##") else "\u2581" + token)
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_eos_token_id(ids["[SEP]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])
    writer.add_pad_token_id(ids["[PAD]"])


def add_bert(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    """A model with a classifier is a reranker, and one without it embeds by the mean."""
    weights = {name.removeprefix("bert."): weight for name, weight in load_file(folder / "model.safetensors").items()}
    reranks = "classifier.weight" in weights
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_pooling_type(gguf.PoolingType.RANK if reranks else gguf.PoolingType.MEAN)
    add_word_pieces(writer, folder)
    if reranks:  # so that a pair is [CLS] query [SEP] document [SEP]
        writer.add_add_eos_token(True)
        writer.add_add_sep_token(False)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    head = {"pooler.dense": "cls", "classifier": "cls.output"}
    for name, weight in weights.items():
        layer, part = name.rsplit(".", 1)
        if part != "position_ids" and (reranks or layer not in head):
            writer.add_tensor(f"{head.get(layer) or names[layer]}.{part}", weight)


def main(model: str, out: str) -> None:
    folder = Path(snapshot_download(model, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(out, config["model_type"])
    add_shape(writer, config)
    {"llama": add_llama, "bert": add_bert}[config["model_type"]](writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
