"""A learner's Peers over torch.distributed: gloo, and NCCL for what lies on a GPU."""

import ipaddress
import os
import socket
from collections.abc import Callable, Iterable
from datetime import timedelta

import numpy as np
import psutil
import torch
import torch.distributed as dist
from torch import Tensor
from torch.distributed import FileStore, TCPStore  # type: ignore[attr-defined]

from ...bridge.arrays import Array
from .group import PeerLost

_TIMEOUT = timedelta(days=1)
"""In effect torch never times out. The coordinator does, as it can tell a slow process from a hung one."""


def open_store(address: str) -> TCPStore:
    """Start the store at which processes on several machines find each other.

    torch would listen on every address of the machine, so it is handed a socket on `address` alone.
    """
    listener = socket.create_server(
        (address, 0), family=socket.AF_INET6 if ":" in address else socket.AF_INET
    )
    port = listener.getsockname()[1]
    return TCPStore(
        address,
        port,
        is_master=True,
        wait_for_workers=False,
        master_listen_fd=listener.detach(),
        use_libuv=torch.__version__ >= "2.8",  # In older releases, the libuv server cannot take a socket.
    )


class DistributedPeers:
    def __init__(
        self, rank: int, count: int, address: str, meeting: str | tuple[str, int], gpu: int | None
    ) -> None:
        """Wait for the other processes at `meeting`, a file or a store. This one listens on `address`."""
        self.rank, self.count = rank, count
        self.device = torch.device("cpu") if gpu is None else torch.device("cuda", gpu)
        self.exchanges = 0
        _listen_only_on(address)
        if gpu is not None:
            torch.cuda.set_device(gpu)
        store = FileStore(meeting, count) if isinstance(meeting, str) else TCPStore(*meeting)
        backend = "gloo" if gpu is None else "cpu:gloo,cuda:nccl"
        dist.init_process_group(backend, store=store, rank=rank, world_size=count, timeout=_TIMEOUT)

    def total(self, array: Array) -> Array:
        tensor = torch.from_numpy(np.array(array, order="C"))
        self._exchange(lambda: dist.all_reduce(tensor))
        return tensor.numpy()

    def sum_gradients(self, parameters: Iterable[Tensor]) -> None:
        """Sum the gradients over all processes, in one all-reduce.

        Optimisers skip a parameter whose `grad` is None, so it stays None only if it is so in every process.
        """
        parameters = list(parameters)
        grads = [torch.zeros_like(each) if each.grad is None else each.grad.to_dense() for each in parameters]
        present = grads[0].new_tensor([each.grad is not None for each in parameters])
        flat = torch.cat([*(grad.reshape(-1) for grad in grads), present])
        self._exchange(lambda: dist.all_reduce(flat))
        *sums, present = flat.split([*(grad.numel() for grad in grads), len(grads)])
        for parameter, grad, summed, holders in zip(parameters, grads, sums, present.tolist(), strict=True):
            parameter.grad = grad.copy_(summed.view_as(grad)) if holders else None

    def follow_first(self, tensors: Iterable[Tensor]) -> None:
        """Make each tensor what it is in the first process."""
        for tensor in tensors:
            self._exchange(lambda: dist.broadcast(tensor, 0))  # noqa: B023

    def _exchange(self, collective: Callable[[], object]) -> None:
        try:
            collective()
        except RuntimeError as error:
            raise PeerLost(f"cannot reach the others: {error}") from None
        self.exchanges += 1


def _listen_only_on(address: str) -> None:
    """Make gloo and NCCL use the network interface that has `address`.

    By default gloo listens on whatever the host's name resolves to. On a cluster, an interface that the user
    has named in the environment is kept.
    """
    for interface, entries in psutil.net_if_addrs().items():
        if any(entry.address == address for entry in entries):
            for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
                if variable not in os.environ or ipaddress.ip_address(address).is_loopback:
                    os.environ[variable] = interface
