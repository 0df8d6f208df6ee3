"""The published weights of the two encoders and of the segmenter, pinned."""

from pathlib import Path

import safetensors.numpy

from askless.perception.graph import Weights
from askless.perception.towers import WHOLE, Tower
from askless.system.hub import PublishedModel

FILE_NAME = "model.safetensors"
DINO = PublishedModel(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {FILE_NAME: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    megabytes=88,
    setting="weights",
)
SAM = PublishedModel(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    {FILE_NAME: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"},
    megabytes=156,
    setting="finder_weights",
)
TOKENIZER = "tokenizer.model"
_SIGLIP = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
_VISION = {WHOLE: "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5"}
_TEXT = {
    WHOLE: "3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a",
    TOKENIZER: "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
}
SIGLIP_VISION = Tower(PublishedModel(*_SIGLIP, _VISION, megabytes=372, setting="hard_weights"), "vision_model")
SIGLIP_TEXT = Tower(PublishedModel(*_SIGLIP, _TEXT, megabytes=1133, setting="hard_weights"), "text_model")


def load_weights(folder: Path | None = None) -> Weights:
    return safetensors.numpy.load_file(DINO.file(FILE_NAME, folder))
