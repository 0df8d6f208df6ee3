"""The learner of Suzuki et al.: ResNet18, retrained from its ImageNet weights in every round. It needs torch.

A learner is given features, and this one needs pixels. So its encoder, an `Album`, keeps each crop in a file, and
gives the file's name as the features.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load_file
from torch.nn import functional

from askless.records.views import Features, Pixels
from askless.research.retrained import RAMP, ROUND, Classifier, Retrained
from askless.system.hub import PublishedModel

RESNET18 = PublishedModel(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    {"model.safetensors": "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"},
    megabytes=47,
    setting="ResNetLearner(weights=)",
)
WIDTH = 512  # of the last layer's input
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
LEAST_CROP = 0.75  # of an image's side
JITTER = 0.2  # brightness, contrast and saturation each change by up to this share
NAME_SCALE = 512  # a name's bytes are divided by this, which the ledger's 16-bit numbers hold exactly

Tensor: TypeAlias = Any


@dataclass(frozen=True)
class Album:
    """The encoder that goes with a `ResNetLearner`."""

    folder: Path
    side: int = 224  # pixels

    @property
    def fingerprint(self) -> str:
        return f"album-{self.side}/1"

    def encode(self, crop: Pixels) -> Features:
        picture = Image.fromarray(crop).resize((self.side, self.side), Image.Resampling.BILINEAR)
        name = hashlib.sha256(picture.tobytes()).digest()[:12]
        self.folder.mkdir(parents=True, exist_ok=True)
        picture.save(self.folder / f"{name.hex()}.jpg", quality=95, subsampling=0)
        return (np.frombuffer(name, np.uint8) / NAME_SCALE).astype(np.float32)

    def names(self, features: Features) -> list[str]:
        return [row.tobytes().hex() for row in np.rint(features * NAME_SCALE).astype(np.uint8)]

    def pictures(self, names: Sequence[str]) -> Pixels:
        """(pictures, side, side, 3)"""
        return np.array([Image.open(self.folder / f"{name}.jpg") for name in names])


class ResNetLearner(Retrained):
    """The defaults are the paper's. It trains on a GPU if torch finds one."""

    def __init__(
        self,
        album: Album,
        step: int = ROUND,
        ramp: tuple[int, int] = RAMP,
        *,
        iterations: int = 100,  # N_iter
        batch: int = 64,
        rate: float = 0.01,
        momentum: float = 0.9,
        weights: Path | None = None,  # a folder to use in place of the download
        seed: int = 0,
    ) -> None:
        super().__init__(step, ramp)
        self._album, self._iterations, self._batch, self._weights, self._seed = album, iterations, batch, weights, seed
        self._new_optimiser = partial(torch.optim.SGD, lr=rate, momentum=momentum)
        self._device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"

    def fit(self, features: Features, classes: NDArray[np.intp], weights: Features) -> Classifier:
        random, pictures = np.random.default_rng(self._seed), self._pictures(self._album.names(features))
        network = self._pretrained(int(classes.max()) + 1, random)
        optimiser = self._new_optimiser([tensor for tensor in network.values() if tensor.requires_grad])
        for _ in range(self._iterations):
            rows = random.choice(len(pictures), self._batch, replace=len(pictures) < self._batch)
            logits = _forward(network, augment(pictures[rows] / 255, random), is_training=True)
            losses = functional.cross_entropy(logits, self._tensor(classes[rows]), reduction="none")
            optimiser.zero_grad()
            (losses * self._tensor(weights[rows])).mean().backward()
            optimiser.step()

        @cache  # a station asks again about an item's earlier views with each new one
        def chances(name: str) -> Features:
            with torch.no_grad():
                logits = _forward(network, self._pictures([name]) / 255, is_training=False)
            return np.asarray(logits.softmax(dim=1)[0].cpu().numpy())

        return lambda views: np.array([chances(name) for name in self._album.names(views)])

    def _pretrained(self, classes: int, random: np.random.Generator) -> dict[str, Tensor]:
        arrays = load_file(RESNET18.file("model.safetensors", self._weights))
        arrays["fc.weight"] = (random.uniform(-1, 1, (classes, WIDTH)) / WIDTH**0.5).astype(np.float32)
        arrays["fc.bias"] = np.zeros(classes, np.float32)
        return {
            name: self._tensor(array).requires_grad_(name.endswith(("weight", "bias")))
            for name, array in arrays.items()
        }

    def _pictures(self, names: Sequence[str]) -> Tensor:
        """(pictures, 3, side, side), in bytes: 4,000 of them take 600 MB at 224 px."""
        return self._tensor(self._album.pictures(names)).permute(0, 3, 1, 2)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.tensor(array, device=self._device)


def augment(images: Tensor, random: np.random.Generator) -> Tensor:
    """A random crop of each, and a random brightness, contrast and saturation."""
    count = len(images)
    sides = random.uniform(LEAST_CROP, 1, (count, 1, 1))
    windows = np.concatenate([sides * np.eye(2), (1 - sides) * random.uniform(-1, 1, (count, 2, 1))], axis=2)
    grid = functional.affine_grid(images.new_tensor(windows), images.shape, align_corners=False)
    images = functional.grid_sample(images, grid, align_corners=False)
    brightness, contrast, saturation = images.new_tensor(random.uniform(1 - JITTER, 1 + JITTER, (3, count, 1, 1, 1)))
    images = images.mean(dim=1, keepdim=True).lerp(images, saturation)
    images = images.mean(dim=(1, 2, 3), keepdim=True).lerp(images, contrast)
    return (images * brightness).clamp(0, 1)


def _forward(network: dict[str, Tensor], images: Tensor, *, is_training: bool) -> Tensor:
    """ResNet18 (He et al., 2016) over the tensors of its checkpoint. Training updates their running statistics."""

    def convolve(maps: Tensor, kernel: str, norm: str, stride: int = 1) -> Tensor:
        weight = network[f"{kernel}.weight"]
        maps = functional.conv2d(maps, weight, stride=stride, padding=weight.shape[-1] // 2)
        statistics = (network[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return functional.batch_norm(maps, *statistics, training=is_training)

    mean, spread = images.new_tensor([IMAGENET_MEAN, IMAGENET_SPREAD])[:, :, None, None]
    maps = functional.max_pool2d(convolve((images - mean) / spread, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block in (f"layer{layer}.{place}" for layer in (1, 2, 3, 4) for place in (0, 1)):
        shrinks = f"{block}.downsample.0.weight" in network
        shortcut = convolve(maps, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else maps
        maps = convolve(maps, f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1).relu()
        maps = (convolve(maps, f"{block}.conv2", f"{block}.bn2") + shortcut).relu()
    return functional.linear(maps.mean(dim=(2, 3)), network["fc.weight"], network["fc.bias"])
