"""Writes PyTorch's weights, outputs and gradients for LayersTest. Needs PyTorch, safetensors and transformers."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn
from transformers import LlamaConfig, LlamaModel

torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
tensors = {}


def case(name, module, x, call=lambda module, x: module(x)):
    """Records the gradients of the sum of the output's sines."""
    for value in module.state_dict().values():
        if value.is_floating_point():
            value += torch.rand_like(value) / 4
    tensors.update({f"{name}:weight:{key}": value.clone() for key, value in module.state_dict().items()})
    y = call(module, x)
    y.sin().sum().backward()
    tensors.update({f"{name}:input": x, f"{name}:output": y.detach().contiguous()})
    tensors.update({f"{name}:grad:{key}": value.grad.contiguous() for key, value in module.named_parameters()})
    tensors.update({f"{name}:after:{key}": value for key, value in module.named_buffers() if "running" in key})


def channels_last(module, x):
    return module(x.movedim(-1, 1)).movedim(1, -1)


def first(module, x):
    return module(x)[0]


def self_attention(module, x):
    return module(x, x, x)[0]


def tokens():
    return torch.randn(2, 5, 8)


case("linear", nn.Linear(8, 8), tokens())
case("embedding", nn.Embedding(7, 3), torch.tensor([[1, 6, 1], [0, 2, 3]]))
case("conv1d", nn.Conv1d(8, 4, 2, dilation=2, bias=False), tokens(), channels_last)
case("conv2d", nn.Conv2d(4, 6, (3, 2), stride=2, padding=1, groups=2), torch.randn(2, 5, 4, 4), channels_last)
case("conv3d", nn.Conv3d(2, 2, 2), torch.randn(1, 3, 3, 4, 2), channels_last)
case("convTranspose", nn.ConvTranspose2d(4, 6, (3, 2), stride=2, groups=2), torch.randn(2, 2, 3, 4), channels_last)
case("layerNorm", nn.LayerNorm(8), tokens())
case("rmsNorm", nn.RMSNorm(8, 1e-5), tokens())
case("groupNorm", nn.GroupNorm(2, 8), tokens(), channels_last)
case("batchNormTraining", nn.BatchNorm1d(8), tokens(), channels_last)
case("batchNorm", nn.BatchNorm1d(8).eval(), tokens(), channels_last)
case("lstm", nn.LSTM(8, 3, batch_first=True), tokens(), first)
case("gru", nn.GRU(8, 3, batch_first=True), tokens(), first)
case("attention", nn.MultiheadAttention(8, 2, batch_first=True), tokens(), self_attention)
case("blockAfter", nn.TransformerEncoderLayer(8, 2, 6, 0, "gelu", batch_first=True), tokens())
case("blockBefore", nn.TransformerEncoderLayer(8, 2, 6, 0, "gelu", batch_first=True, norm_first=True), tokens())
case("sequence", nn.Sequential(nn.Linear(8, 4), nn.ReLU(), nn.Dropout(0.5), nn.Linear(4, 2)).eval(), tokens())

llama = LlamaModel(LlamaConfig(hidden_size=16, num_attention_heads=4, num_key_value_heads=2, intermediate_size=6,
                               num_hidden_layers=1, vocab_size=4, attn_implementation="sdpa"))
llama.norm = nn.Identity()
case("llama", llama.layers[0], torch.randn(2, 5, 16), lambda _, x: llama(inputs_embeds=x).last_hidden_state)

codes = torch.arange(256, dtype=torch.uint8)
for kind in ("e4m3fn", "e5m2"):
    tensors[f"float8:{kind}"] = codes.clone().view(getattr(torch, "float8_" + kind))
    tensors[f"float8:{kind}:values"] = tensors[f"float8:{kind}"].float()
for kind in ("e4m3fnuz", "e5m2fnuz", "e8m0fnu"):
    tensors[f"float8:{kind}:values"] = codes.view(getattr(torch, "float8_" + kind)).float()

save_file(tensors, Path(__file__).parent.parent / "resources/dev/balboa/io/layers.safetensors")
