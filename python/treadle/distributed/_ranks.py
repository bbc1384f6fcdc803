"""Carries the library's messages through mpi4py, and brings Python's errors to all ranks."""

import ctypes
import functools
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import SupportsIndex, TypeAlias

from .. import _core
from .._core import Device

try:
    from mpi4py import MPI
except ImportError as error:
    raise ImportError("treadle.distributed needs mpi4py and an MPI library; pip install 'treadle[mpi]'") from error

Comm: TypeAlias = MPI.Comm
#: A peer, an address and a number of bytes.
_Message: TypeAlias = tuple[int, int, int]

#: On an exception: the ids of the groups of ranks that have all heard of it.
_HEARD_BY = "_treadle_heard_by"


class Messenger:
    """The compiled module's link to the ranks. It has a copy of their communicator, so no user's message meets ours."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        self._comm = comm.Dup()
        self.rank, self.size = comm.rank, comm.size
        node = self._comm.Split_type(MPI.COMM_TYPE_SHARED, self.rank)
        self.rank_on_node = node.rank
        node.Free()
        query = getattr(ctypes.CDLL(MPI.__file__), "MPIX_Query_cuda_support", None)
        self.takes_gpu_memory = query is not None and query() == 1

    def __del__(self) -> None:
        self._comm.free()

    def gather(self, own: int, everyone: int, lengths: list[int]) -> None:
        self._comm.Allgatherv(_bytes_at(own, lengths[self.rank]), [_bytes_at(everyone, sum(lengths)), lengths])

    def exchange(self, sent: list[_Message], received: list[_Message]) -> None:
        requests = [self._comm.Irecv(_bytes_at(address, length), peer) for peer, address, length in received]
        requests += [self._comm.Isend(_bytes_at(address, length), peer) for peer, address, length in sent]
        MPI.Request.Waitall(requests)


def block(count: SupportsIndex, comm: Comm) -> slice:
    """This rank's rows if `count` of them are spread evenly. The first ranks take what is left over."""
    return slice(*connect(comm).block(operator.index(count)))


def device(comm: Comm) -> Device:
    """The device for this rank, to give to `treadle.use`. The ranks of a node take turns at its GPUs.

    If TREADLE_DEVICE names one device, or there is no GPU, all get the default device.
    """
    return connect(comm).device()


def bytes_sent(comm: Comm) -> int:
    """The bytes of arrays that this rank has sent to the others so far."""
    return connect(comm).bytes_sent


@contextmanager
def together(comm: Comm) -> Iterator[None]:
    """Makes a `with` block of the program's own code raise on all ranks if it raises, or exits, on any."""
    ranks = connect(comm)
    try:
        yield
    except BaseException as error:
        if id(ranks) not in _heard_by(error):
            ranks.report(error)
        _heard_by(error).add(id(ranks))
        raise
    with collective(ranks):
        ranks.meet()


def connect(comm: Comm) -> _core.Ranks:
    """The first use of a communicator is collective."""
    if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL:
        raise TypeError(f"comm must be an intracommunicator of mpi4py, such as MPI.COMM_WORLD, not {comm!r}")
    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise ValueError("MPI is not running; call this between its Init and its Finalize")
    ranks = comm.Get_attr(_attribute())
    if not isinstance(ranks, _core.Ranks):
        ranks = _core.Ranks.of(Messenger(comm))
        comm.Set_attr(_attribute(), ranks)
    return ranks


@contextmanager
def collective(comm: Comm | _core.Ranks) -> Iterator[_core.Ranks]:
    """Encloses one call of the library, with the conversion of its arguments. The library shares its own errors."""
    ranks = comm if isinstance(comm, _core.Ranks) else connect(comm)
    meetings = ranks.meetings
    try:
        yield ranks
    except BaseException as error:
        if ranks.meetings == meetings:
            ranks.report(error)
        _heard_by(error).add(id(ranks))
        raise


def _heard_by(error: BaseException) -> set[int]:
    groups: set[int] = vars(error).setdefault(_HEARD_BY, set())
    return groups


@functools.cache
def _attribute() -> int:
    return MPI.Comm.Create_keyval()


def _bytes_at(address: int, length: int) -> MPI.buffer:
    return MPI.buffer.fromaddress(address, length)
