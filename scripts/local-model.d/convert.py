"""Download a SmolLM2 model and write it as GGUF: convert.py MODEL REVISION OUT.

llama.cpp's own converter handles every architecture, and needs PyTorch to do it.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Tensor = NDArray[np.float32]

# Half the size of 16 bits and quicker on a CPU, at next to no loss.
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def read_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """Read a safetensors file by hand, since NumPy has no bfloat16."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {entry['dtype']}, and only BF16 can be read")
        first, end = entry["data_offsets"]
        halves = np.frombuffer(data, "<u2", (end - first) // 2, start + first)
        # A bfloat16 is the upper half of a float32.
        whole = np.left_shift(halves, 16, dtype=np.uint32)
        yield name, whole.view(np.float32).reshape(entry["shape"])


def interleave(weights: Tensor, heads: int) -> Tensor:
    """Reorder each head's rows for RoPE: llama.cpp rotates neighbours, not halves."""
    rows, columns = weights.shape
    halves = weights.reshape(heads, 2, rows // heads // 2, columns)
    return halves.swapaxes(1, 2).reshape(rows, columns)


def add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(out: gguf.GGUFWriter, config: dict[str, Any], path: Path) -> None:
    tokenizer = json.loads(path.read_bytes())
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    special = {added["content"] for added in tokenizer["added_tokens"]}
    control, normal = gguf.TokenType.CONTROL, gguf.TokenType.NORMAL
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([control if token in special else normal for token in tokens])
    out.add_token_merges(tokenizer["model"]["merges"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def add_weights(out: gguf.GGUFWriter, config: dict[str, Any], path: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, weights in read_tensors(path):
        name = names.get_name(source, try_suffixes=(".weight",))
        if name is None:
            sys.exit(f"{path}: llama.cpp has no place for {source}")
        if source.endswith("q_proj.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        elif source.endswith("k_proj.weight"):
            weights = interleave(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            out.add_tensor(name, weights)
        else:
            packed = gguf.quantize(weights, QUANTIZATION)
            out.add_tensor(name, packed, raw_dtype=QUANTIZATION)


def main(model: str, revision: str, target: str) -> None:
    def fetch(name: str) -> Path:
        return Path(hf_hub_download(model, name, revision=revision))

    config = json.loads(fetch("config.json").read_bytes())
    out = gguf.GGUFWriter(target, "llama")
    out.add_name(model)
    add_shape(out, config)
    add_tokenizer(out, config, fetch("tokenizer.json"))
    add_weights(out, config, fetch("model.safetensors"))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
