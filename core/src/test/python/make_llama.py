"""Saves a small random Llama in bfloat16 shards, with the logits that transformers gives, for the example's test."""

from pathlib import Path

import numpy as np
import torch
from transformers import LlamaConfig, LlamaForCausalLM

folder = Path(__file__).parents[4] / "examples/src/test/resources/llama"
torch.manual_seed(0)
rope = dict(rope_type="llama3", rope_theta=100.0, factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0,
            original_max_position_embeddings=32)
config = LlamaConfig(hidden_size=16, num_attention_heads=4, num_key_value_heads=2, head_dim=8, intermediate_size=24,
                     num_hidden_layers=2, vocab_size=40, initializer_range=0.3, rope_parameters=rope, eos_token_id=None)
LlamaForCausalLM(config).bfloat16().save_pretrained(folder, max_shard_size="8KB")
(folder / "generation_config.json").unlink()

model = LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
ids = model.generate(torch.tensor([[1, 17, 5]]), max_new_tokens=9, do_sample=False)
np.savez(folder / "expected.npz", ids=ids[0].numpy(), logits=model(ids).logits[0].detach().numpy())
