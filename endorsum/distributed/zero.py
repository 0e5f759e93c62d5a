"""The optimizer of several workers: DeepSpeed ZeRO."""

import os
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, distributed, nn

from endorsum.bart.model import Bart
from endorsum.config import Settings
from endorsum.errors import SettingError
from endorsum.training.folder import WEIGHTS
from endorsum.training.loss import Batch, Example, token_loss
from endorsum.training.optimizers import adam, uses_bf16
from endorsum.training.schedule import NOTHING

# DeepSpeed's default takes 2 GB, whatever the model's size.
BUCKET_NUMBERS = 25_000_000


def import_deepspeed(device: torch.device) -> Any:
    os.environ["DS_ACCELERATOR"] = device.type  # it reads this on import
    os.environ["LOCAL_RANK"] = str(device.index or 0)
    try:
        import deepspeed
    except ImportError as error:
        raise SettingError(f"several workers or a ZeRO stage need DeepSpeed, on Linux: {error}") from None
    deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False  # or it compiles C++ for the CPU
    return deepspeed


class ZeroOptimizer:
    """torch's process group must be up."""

    def __init__(self, model: Bart, settings: Settings, device: torch.device, stage: int) -> None:
        deepspeed, training = import_deepspeed(device), settings.training
        self.rank, self.workers = distributed.get_rank(), distributed.get_world_size()
        os.environ.update(RANK=str(self.rank), WORLD_SIZE=str(self.workers))
        self.model, self.device, self.label_smoothing = model.to(device), device, training.label_smoothing
        self.passes, self.adam, self.whole = settings.trainer.accumulation, adam(model), deepspeed.utils
        bucket = min(BUCKET_NUMBERS, sum(parameter.numel() for parameter in model.parameters()))
        buckets = dict.fromkeys(["reduce_bucket_size", "allgather_bucket_size", "stage3_prefetch_bucket_size"], bucket)
        config = {
            "train_micro_batch_size_per_gpu": 1,  # only for its statistics
            "gradient_accumulation_steps": self.passes,
            "gradient_clipping": training.clip,
            "bf16": {"enabled": uses_bf16(settings, device)},
            "zero_optimization": {"stage": stage, "stage3_param_persistence_threshold": model.shape.hidden, **buckets},
        }
        self.engine = deepspeed.initialize(model=model, optimizer=self.adam, config=config, dist_init_required=False)[0]

    def step(self, passes: Sequence[Sequence[Example]], weight: float, learning_rate: float) -> float:
        for group in self.adam.param_groups:
            group["lr"] = learning_rate
        total = torch.zeros((), device=self.device)
        for examples in passes:
            loss = token_loss(self.engine, Batch(self.model, examples, weight), self.label_smoothing)
            self.engine.backward(loss * self.workers * self.passes)  # DeepSpeed takes the mean of both
            self.engine.step()
            total += loss.detach()
        return self.summed(total)

    def loss(self, passes: Sequence[Sequence[Example]], weight: float) -> float:
        losses = [token_loss(self.engine, Batch(self.model, examples, weight), 0) for examples in passes]
        return self.summed(torch.stack(losses).sum())

    def summed(self, loss: Tensor) -> float:
        distributed.all_reduce(loss)
        return loss.item()

    def tensor(self, parameter: nn.Parameter, kind: str) -> Tensor:
        if kind == WEIGHTS:
            return self.whole.safe_get_full_fp32_param(parameter)
        return self.whole.safe_get_full_optimizer_state(parameter, kind)

    def restore(self, parameter: nn.Parameter, kind: str, value: Tensor, step: int) -> None:
        """The model must have had these weights when DeepSpeed took it: only its fp32 copy is set here."""
        if not self.engine.global_steps:  # Adam's moments exist only after a step
            self.step([[NOTHING]] * self.passes, weight=1, learning_rate=0)
            for state in self.adam.state.values():
                state["step"].fill_(step)
        if kind == WEIGHTS:
            self.whole.safe_set_full_fp32_param(parameter, value.to(self.device))
        else:
            self.whole.safe_set_full_optimizer_state(parameter, value.to(self.device), kind)
