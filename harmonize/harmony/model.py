"""Harmony Transformer v2 (Chen and Su 2021), pre-norm, with optional weight sharing across transpositions."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from harmonize.harmony.cyclic import CyclicLinear, change_basis, fourier_basis, normalise
from harmonize.harmony.settings import HarmonySettings


class Logits(NamedTuple):
    change: Tensor  # (windows, frames)
    chord: Tensor  # (windows, tokens, classes)
    key: Tensor  # (windows, tokens, classes)
    modulation: Tensor  # (windows, tokens); zero without that head
    tones: Tensor  # (windows, tokens, 12), or (windows, tokens, 0) without that head


class Attention(nn.Module):
    """Multi-head attention with a learned bias for each relative position.

    It looks within blocks of `span` tokens, at the means of `pooled` tokens at a time.
    """

    def __init__(self, settings: HarmonySettings, span: int, pooled: int = 1) -> None:
        super().__init__()
        self.span, self.pooled = span, pooled
        order, channels, inner = settings.order, settings.channels, settings.attention_channels
        self.heads = settings.heads
        self.query = CyclicLinear(order, channels, inner)
        self.key = CyclicLinear(order, channels, inner)
        self.value = CyclicLinear(order, channels, inner)
        self.out = CyclicLinear(order, inner, channels, gain=0.3)
        # Heads start with reaches from a few tokens to the whole window.
        slopes = torch.logspace(-0.5, -2, self.heads)[:, None]
        self.distance_bias = nn.Parameter(-slopes * torch.arange(1 - span, span).abs())

    def _split(self, x: Tensor, span: int) -> Tensor:
        """(blocks, heads, tokens, width)"""
        return x.view(-1, span, x.shape[2], self.heads, x.shape[3] // self.heads).permute(0, 3, 1, 2, 4).flatten(3)

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor | None = None) -> Tensor:
        """The values come from `keys` unless they are given."""
        windows, tokens, order, _ = queries.shape
        span = min(self.span, tokens)
        if self.pooled > 1:
            keys = keys.unflatten(1, (-1, self.pooled)).mean(2)
        query = self._split(self.query(queries), span)
        key = self._split(self.key(keys), span // self.pooled)
        value = self._split(self.value(keys if values is None else values), span // self.pooled)
        bias = self.distance_bias.unfold(1, self.span, 1).flip(1)[:, :span, self.pooled // 2 : span : self.pooled]
        weights = torch.add(bias.to(query.dtype), query @ key.mT, alpha=query.shape[3] ** -0.5).softmax(-1)
        mixed = (weights @ value).unflatten(3, (order, -1))
        return self.out(mixed.permute(0, 2, 3, 1, 4).reshape(windows, tokens, order, -1))


def _near_attention(settings: HarmonySettings) -> Attention:
    return Attention(settings, settings.near_tokens or settings.window_tokens)


def _far_attention(settings: HarmonySettings) -> Attention:
    return Attention(settings, settings.window_tokens, settings.pooled_tokens)


class FeedForward(nn.Module):
    """Two convolutions over time, with the non-linearity applied to pitch classes."""

    basis: Tensor

    def __init__(self, settings: HarmonySettings) -> None:
        super().__init__()
        self.widen = CyclicLinear(settings.order, settings.channels, settings.hidden_channels, settings.widening_span)
        self.narrow = CyclicLinear(
            settings.order, settings.hidden_channels, settings.channels, settings.narrowing_span, gain=0.5
        )
        self.bias = nn.Parameter(torch.zeros(settings.hidden_channels, 1, 1))
        self.register_buffer("basis", fourier_basis(settings.order), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        hidden = change_basis(self.basis.T, self.widen(x, self.bias)).relu_()
        return self.narrow(change_basis(self.basis, hidden))


class Layer(nn.Module):
    """Self-attention, then in a decoder positional attention and attention over the encoder, then a feed-forward."""

    def __init__(self, settings: HarmonySettings, own: Attention | None = None, decoder: bool = False) -> None:
        super().__init__()
        self.own = own
        self.positional = _near_attention(settings) if decoder and settings.positional_attention else None
        self.cross = _far_attention(settings) if decoder and settings.encoder_attention else None
        self.feed_forward = FeedForward(settings)
        self.dropout = nn.Dropout(settings.dropout)

    def _add(self, x: Tensor, found: Tensor) -> Tensor:
        """Dropout takes a channel for all pitch classes at once, so that the noise too is the same in every key."""
        if self.training and self.dropout.p:
            return torch.addcmul(x, found, self.dropout(torch.ones_like(x[:, :, :1])))
        return x + found

    def forward(self, x: Tensor, encoded: Tensor | None = None) -> Tensor:
        if self.own:
            normal = normalise(x)
            x = self._add(x, self.own(normal, normal))
        if self.positional:
            codes = _position_codes(x)
            x = self._add(x, self.positional(codes, codes, normalise(x)))
        if self.cross:
            x = self._add(x, self.cross(normalise(x), encoded))
        return self._add(x, self.feed_forward(normalise(x)))


class Embedding(nn.Module):
    """A projection of the frames, then attention and a feed-forward within short blocks."""

    def __init__(self, settings: HarmonySettings) -> None:
        super().__init__()
        self.project = CyclicLinear(settings.order, settings.token_features, settings.channels, gain=3.0)
        self.block_tokens = settings.block_tokens
        self.block = Layer(settings, Attention(settings, self.block_tokens)) if self.block_tokens else None

    def forward(self, x: Tensor) -> Tensor:
        x = self.project(x)
        return self.block(x.view(-1, self.block_tokens, *x.shape[2:])).view(x.shape) if self.block else x


class Stack(nn.Module):
    """Layers in sequence; the output is the last one's, or a learned weighted sum of all."""

    def __init__(self, layers: list[Layer], weighted_sum: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.layer_weights = nn.Parameter(torch.zeros(len(layers))) if weighted_sum else None

    def forward(self, x: Tensor, encoded: Tensor | None = None) -> Tensor:
        outputs = []
        for layer in self.layers:
            x = layer(x, encoded)
            outputs.append(x)
        if self.layer_weights is not None:
            x = torch.stack(outputs, -1) @ self.layer_weights.softmax(0)
        return normalise(x)


class Head(nn.Module):
    """Class scores for each token; with shared weights, `classes` for each of the twelve pitch classes."""

    basis: Tensor

    def __init__(self, settings: HarmonySettings, classes: int) -> None:
        super().__init__()
        self.project = CyclicLinear(settings.order, settings.channels, classes // settings.order, gain=0.3)
        self.bias = nn.Parameter(torch.zeros(classes // settings.order, 1, 1))
        self.register_buffer("basis", fourier_basis(settings.order), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return change_basis(self.basis.T, self.project(x, self.bias)).flatten(2)


class HarmonyTransformer(nn.Module):
    basis: Tensor

    def __init__(self, settings: HarmonySettings) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("basis", fourier_basis(settings.order), persistent=False)
        self.encoder_embedding = Embedding(settings)
        self.decoder_embedding = Embedding(settings)
        local = [Layer(settings) for _ in range(settings.local_layers)]
        attentions = (_near_attention, _far_attention)
        encoder = [Layer(settings, attentions[depth % 2](settings)) for depth in range(settings.encoder_layers)]
        decoder = [Layer(settings, _near_attention(settings), decoder=True) for _ in range(settings.decoder_layers)]
        self.encoder = Stack(local + encoder, settings.weighted_layers)
        self.decoder = Stack(decoder, settings.weighted_layers)
        self.change_head = nn.Linear(settings.channels, settings.frames_per_token)
        self.chord_head = Head(settings, settings.chord_classes)
        self.key_head = Head(settings, settings.key_classes)
        self.modulation_head = nn.Linear(settings.channels, 1) if settings.modulation_head else None
        self.tones_head = Head(settings, 12) if settings.tones_head else None

    def forward(self, frames: Tensor) -> Logits:
        """`frames` is (windows, features, frames); pitch-class features come pitch class by pitch class."""
        windows, order, per_token = len(frames), self.settings.order, self.settings.frames_per_token
        turned = (self.basis @ frames.reshape(windows, order, -1)).view(
            windows, -1, frames.shape[2] // per_token, per_token
        )
        tokens = turned.transpose(1, 2).reshape(windows, turned.shape[2], order, -1)
        encoded = self.encoder(self.encoder_embedding(tokens))
        # The constant component is the part of a token that transposing leaves alone.
        change = self.change_head(encoded[:, :, 0])
        embedded = self.decoder_embedding(tokens)
        changes = (change if self.settings.straight_through else change.detach()).amax(-1)
        near = self.settings.near_tokens or tokens.shape[1]
        regions = regionalise(embedded.view(-1, near, *embedded.shape[2:]), changes.reshape(-1, near))
        decoded = self.decoder(embedded + regions.view(embedded.shape) + encoded, encoded)
        head = self.modulation_head
        modulation = head(decoded[:, :, 0])[..., 0] if head else torch.zeros_like(changes)
        tones = self.tones_head(decoded) if self.tones_head else decoded[:, :, 0, :0]
        return Logits(change.flatten(1), self.chord_head(decoded), self.key_head(decoded), modulation, tones)


def regionalise(x: Tensor, change_logits: Tensor) -> Tensor:
    """Replace each token by the mean of its region, a region being the tokens between predicted changes."""
    chance = change_logits.float().sigmoid()
    region = (chance.round().detach() + (chance - chance.detach())).cumsum(1)  # straight-through rounding
    place = torch.arange(region.shape[1], device=x.device)
    changes_between = (region[:, :, None] - region[:, None, :]) * (place[:, None] - place).sign()
    # One or zero either way, but the gradient reaches whichever change would join or part two tokens.
    together = (1 - changes_between) * (changes_between < 1.5)
    weights = (together / together.sum(1, keepdim=True)).to(x.dtype)
    return torch.bmm(weights.mT, x.flatten(2)).view(x.shape)


def _position_codes(like: Tensor) -> Tensor:
    _, tokens, _, channels = like.shape
    channel = torch.arange(channels, device=like.device)
    angle = torch.arange(tokens, device=like.device)[:, None] / 10_000 ** (channel // 2 * 2 / channels)
    codes = torch.zeros_like(like)
    codes[:, :, 0] = torch.sin(angle + channel % 2 * math.pi / 2)
    return codes
