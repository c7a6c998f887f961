"""Saves a tokenizer.json for each pipeline under argv[1], and prints the ids it gives the texts on stdin."""

import json
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import LlamaTokenizer, PreTrainedTokenizerFast, Qwen2Tokenizer
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX


def byte_level(tokenizer: Any, sample: list[str]) -> Any:
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=4000, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(sample, trainer)
    tokenizer.add_special_tokens(["<|im_start|>", "<|im_end|>"])
    tokenizer.add_tokens([AddedToken("<think>", normalized=False)])
    return tokenizer


def qwen(sample: list[str]) -> Any:
    """Qwen2 and Qwen3 share this pipeline."""
    source = Qwen2Tokenizer().backend_tokenizer
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer, tokenizer.pre_tokenizer = source.normalizer, source.pre_tokenizer
    tokenizer.decoder = source.decoder
    return byte_level(tokenizer, sample)


def llama3(sample: list[str]) -> Any:
    tokenizer = Tokenizer(models.BPE(ignore_merges=True))
    split = pre_tokenizers.Split(Regex(PRETOKENIZE_REGEX.replace(r"|\p{N}|", r"|\p{N}{1,3}|")), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    tokenizer.decoder = decoders.ByteLevel()
    spec = json.loads(byte_level(tokenizer, sample).to_str())
    del spec["model"]["merges"][::7]  # Leaves words that only ignore_merges can reach.
    return Tokenizer.from_str(json.dumps(spec))


def sentence_piece(sample: list[str]) -> Any:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    reserved = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
    trainer = trainers.BpeTrainer(vocab_size=4000, special_tokens=reserved, limit_alphabet=100, show_progress=False)
    tokenizer.train_from_iterator(sample, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    return LlamaTokenizer(vocab=model["vocab"], merges=[tuple(pair) for pair in model["merges"]]).backend_tokenizer


def llama2(metaspace: str) -> Any:
    tokenizer = Tokenizer.from_str(metaspace)
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.pre_tokenizer = None
    tokenizer.add_tokens([AddedToken("<think>", normalized=True)])
    return tokenizer


def flags(metaspace: str) -> Any:
    tokenizer = Tokenizer.from_str(metaspace)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Digits(), pre_tokenizers.Metaspace()])
    tokenizer.model.byte_fallback = False
    tokenizer.model.unk_token = "<unk>"
    tokenizer.add_special_tokens([AddedToken("<left>", lstrip=True), AddedToken("<right>", rstrip=True)])
    tokenizer.add_tokens([AddedToken("word", single_word=True), AddedToken("two words")])
    return tokenizer


def main() -> None:
    request = json.load(sys.stdin.buffer)
    metaspace = sentence_piece(request["sample"]).to_str()
    files = {
        "smollm2": Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")).read_text("utf-8"),
        "qwen": qwen(request["sample"]).to_str(),
        "llama3": llama3(request["sample"]).to_str(),
        "llama2": llama2(metaspace).to_str(),
        "metaspace": metaspace,
        "flags": flags(metaspace).to_str(),
        "trained": request["trained"],
    }
    ids = {}
    for name, text in files.items():
        folder = Path(sys.argv[1], name)
        folder.mkdir()
        (folder / "tokenizer.json").write_text(text, "utf-8")
        backend = PreTrainedTokenizerFast.from_pretrained(folder).backend_tokenizer
        ids[name] = [each.ids for each in backend.encode_batch_fast(request["texts"][name], add_special_tokens=False)]
    print(json.dumps(ids))


if __name__ == "__main__":
    main()
