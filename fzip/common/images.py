"""Small operations on batches of images and maps, [..., H, W]."""

from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor


def resize(images: Tensor, size: tuple[int, int], mode: str = "bicubic") -> Tensor:
    """Bytes [B, 3, H, W], whole and antialiased, to bytes of `size`, as a processor does it."""
    if images.is_cpu:  # the kernel for bytes is several times faster, but no other device has it
        return F.interpolate(images, size, mode=mode, antialias=True)
    resized = F.interpolate(images.float(), size, mode=mode, antialias=True)
    return resized.round_().clamp_(0, 255).byte()


def resize_rgb(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """One picture [H, W, 3], bilinear and antialiased. OpenCV takes several times as long."""
    images = torch.from_numpy(rgb)[None].permute(0, 3, 1, 2)
    return resize(images, size, "bilinear")[0].permute(1, 2, 0).contiguous().numpy()


def to_floats(images: Tensor) -> Tensor:
    """Bytes as grey levels, one plane after another."""
    return images.to(torch.float32, memory_format=torch.contiguous_format)


def luma(images: Tensor) -> Tensor:
    """Bytes or floats [B, 3, H, W] -> floats [B, H, W], with the weights of BT.601."""
    red, green, blue = images.unbind(1)
    return (0.299 * red).add_(green, alpha=0.587).add_(blue, alpha=0.114)


def laplacian(maps: Tensor) -> Tensor:
    """The four-neighbour 3x3 Laplacian. Edges repeat, so the frame's border is not texture."""
    p = F.pad(maps, (1, 1, 1, 1), mode="replicate")
    around = (p[..., :-2, 1:-1] + p[..., 2:, 1:-1]).add_(p[..., 1:-1, :-2]).add_(p[..., 1:-1, 2:])
    return around.sub_(maps, alpha=4)


def pool(maps: Tensor, grid: tuple[int, int]) -> Tensor:
    """The exact area average of each cell, whether the grid is coarser or finer than the maps."""
    (height, width), (rows, columns) = maps.shape[-2:], grid
    if height % rows == 0:  # whole pixels, which a mean gives several times sooner than a product
        bands = maps.unflatten(-2, (rows, -1)).mean(-2)
    else:
        bands = _overlaps(rows, height, maps.device) @ maps
    return bands @ _overlaps(columns, width, maps.device).T


def enlarge(maps: Tensor, size: tuple[int, int]) -> Tensor:
    """Bilinear interpolation. As two products it is far quicker than PyTorch's CPU kernel."""
    rows = _tents(size[0], maps.shape[-2], maps.device)
    return rows @ maps @ _tents(size[1], maps.shape[-1], maps.device).T


def blur(maps: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur of small maps that treats the border fairly."""
    rows = _gaussian(maps.shape[-2], sigma, maps.device)
    return rows @ maps @ _gaussian(maps.shape[-1], sigma, maps.device).T


def warp(images: Tensor, flow: Tensor) -> Tensor:
    """Fetch each pixel of [B, C, H, W] from where `flow` [B, 2, H, W], in frame sizes, points."""
    centres = _pixel_centres(*images.shape[-2:], images.device)
    # Clamping to the outermost pixels repeats the border, which MPS cannot do before torch 2.13.
    source = centres.add(flow, alpha=2).clamp_(centres[:, :1, :1], centres[:, -1:, -1:])
    return F.grid_sample(images, source.permute(0, 2, 3, 1), align_corners=False)


@cache
def _overlaps(cells: int, pixels: int, device: torch.device) -> Tensor:
    edges = torch.linspace(0, pixels, cells + 1, dtype=torch.float64)[:, None]
    left = torch.arange(pixels)
    shared = (torch.minimum(edges[1:], left + 1) - torch.maximum(edges[:-1], left)).clamp(min=0)
    return (shared * cells / pixels).to(device, torch.float32)


@cache
def _tents(pixels: int, cells: int, device: torch.device) -> Tensor:
    return F.interpolate(torch.eye(cells)[None], pixels, mode="linear")[0].T.contiguous().to(device)


@cache
def _gaussian(size: int, sigma: float, device: torch.device) -> Tensor:
    distance = (torch.arange(size)[:, None] - torch.arange(size)) / sigma
    weights = torch.exp(-0.5 * distance**2) * (distance.abs() < 4)
    return (weights / weights.sum(1, keepdim=True)).to(device)


@cache
def _pixel_centres(height: int, width: int, device: torch.device) -> Tensor:
    x, y = ((2 * torch.arange(n, device=device) + 1) / n - 1 for n in (width, height))
    return torch.stack(torch.meshgrid(x, y, indexing="xy"))
