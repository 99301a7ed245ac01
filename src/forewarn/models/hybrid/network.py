"""Trains and scores the hybrid's network. Reach it through ``torch_process.call_network``."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from forewarn.errors import ForewarnError
from forewarn.models.hybrid.layers import Hybrid

Arrays = dict[str, np.ndarray]
Tensors = dict[str, Tensor]

SCORING_BATCH = 1024


def choose_device(wanted: str) -> torch.device:
    available = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.mps.is_available()}
    if wanted == "auto":
        wanted = "cuda" if available["cuda"] else "cpu"
    if not available[wanted]:
        raise ForewarnError(f"torch finds no {wanted} device. Set the hybrid's device to auto.")
    return torch.device(wanted)


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """One thread and a fixed seed. The caller gets its threads and its CPU generator back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _tensors(arrays: Arrays, device: torch.device, dtype: torch.dtype) -> Tensors:
    return {
        name: torch.tensor(array, dtype=dtype if array.dtype.kind == "f" else None, device=device)
        for name, array in arrays.items()
    }


def _batches(rows: Tensors, order: Tensor, size: int) -> Iterator[Tensors]:
    for positions in order.split(size):
        yield {name: values[positions] for name, values in rows.items()}


def _log_odds(network: Hybrid, rows: Tensors) -> Tensor:
    network.eval()
    with torch.no_grad():
        batches = _batches(rows, torch.arange(len(rows["first"])), SCORING_BATCH)
        return torch.cat([network(batch) + batch["base"] for batch in batches])


def _loss(log_odds: Tensor, rows: Tensors) -> Tensor:
    return binary_cross_entropy_with_logits(log_odds, rows["y"], rows["weight"])


def _epoch(network: Hybrid, optimiser: torch.optim.Optimizer, rows: Tensors, size: int) -> float:
    """One pass over the rows in random order, and its mean loss."""
    network.train()
    total, n_rows = 0.0, len(rows["y"])
    for batch in _batches(rows, torch.randperm(n_rows), size):
        loss = _loss(network(batch) + batch["base"], batch)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        total += loss.item() * len(batch["y"])
    return total / n_rows


def train(
    layout: dict[str, Any], schedule: dict[str, Any], rows: Arrays, held_out: Arrays | None
) -> tuple[Arrays, np.ndarray]:
    """The weights of the best epoch, or the last without held-out rows; and the losses."""
    device = choose_device(schedule["device"])
    training = _tensors(rows, device, torch.float32)
    held = _tensors(held_out, device, torch.float32) if held_out else None
    losses: list[tuple[float, float]] = []
    with _repeatable(schedule["seed"]):
        network = Hybrid(**layout).to(device)
        optimiser = torch.optim.Adam(network.parameters(), schedule["learning_rate"], fused=True)
        for epoch in range(schedule["epochs"]):
            loss = _epoch(network, optimiser, training, schedule["batch_size"])
            if not np.isfinite(loss):
                raise ForewarnError("The hybrid's training diverged. Lower its learning_rate.")
            losses.append((loss, _loss(_log_odds(network, held), held).item() if held else np.nan))
            best = int(np.argmin(losses, axis=0)[1]) if held else epoch
            if best == epoch:
                weights = {k: v.cpu().numpy().copy() for k, v in network.state_dict().items()}
            elif epoch - best >= schedule["patience"]:
                break
    return weights, np.array(losses)


def score(layout: dict[str, Any], weights: Arrays, rows: Arrays) -> np.ndarray:
    """Log-odds, on the CPU in double precision, so that they do not depend on batch or device."""
    cpu = torch.device("cpu")
    with _repeatable(0):
        network = Hybrid(**layout).double()
        network.load_state_dict(_tensors(weights, cpu, torch.float64))
        return _log_odds(network, _tensors(rows, cpu, torch.float64)).numpy()
