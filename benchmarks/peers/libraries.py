"""The array libraries that run one and the same Python function, Treadle first."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import treadle as tr
from peers import Array, Contender, load, pyopencl, time_in_turns

Work = Callable[..., Array]


@dataclass
class Library:
    name: str
    #: The module with its `sum`, `cumsum` and so on.
    module: Any
    upload: Callable[[Array], Array]
    download: Callable[[Array], Array]
    finish: Callable[[Array], object]
    #: Compiles a function, or makes it compute its result.
    prepare: Callable[[Work], Work] = lambda work: work


def treadle() -> Library:
    def prepare(work: Work) -> Work:
        return lambda *arrays: work(*arrays).evaluate()

    return Library("Treadle", tr, tr.asarray, np.asarray, lambda _: tr.synchronize(), prepare)


def numpy() -> Library:
    return Library("NumPy", np, np.copy, np.asarray, lambda _: None)


def cupy() -> Library:
    module = load("cupy")
    return Library("CuPy", module, module.asarray, module.asnumpy, lambda _: module.cuda.Device().synchronize())


def torch(name: str = "PyTorch") -> Library:
    module = load("torch")
    return Library(
        name,
        module,
        lambda x: module.from_numpy(x).cuda(),
        lambda x: x.cpu().numpy(),
        lambda _: module.cuda.synchronize(),
    )


def torch_compile() -> Library:
    library = torch("torch.compile")
    library.prepare = functools.partial(library.module.compile, dynamic=False)
    return library


def jax() -> Library:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = load("jax")
    return Library("jax.jit", module.numpy, module.device_put, np.asarray, module.block_until_ready, module.jit)


def opencl(package: str = "pyopencl", name: str = "PyOpenCL") -> Library:
    peer = pyopencl(package)

    def prepare(work: Work) -> Work:
        def run(*arrays: Array) -> Array:
            result = work(*arrays)
            # Asking for the memory makes the compatible front compute a lazy result.
            assert result.base_data is not None
            return result

        return run

    return Library(name, peer.array, peer.to_device, lambda x: x.get(), lambda _: peer.queue.finish(), prepare)


def compatible_front() -> Library:
    return opencl("treadle.compat.pyopencl", "Treadle")


def installed(*makers: Callable[[], Library]) -> list[Library]:
    libraries = []
    for make in makers:
        try:
            libraries.append(make())
        except ImportError as error:
            print(f"{make.__name__} is left out: {error}", file=sys.stderr)
    return libraries


def rivals(*, compiled: bool = True) -> list[Library]:
    """Treadle and those that compete on its device. Compilers cannot run work whose size depends on the data."""
    if not tr.Device.current().id.startswith("cuda"):
        return installed(treadle, numpy)
    return installed(treadle, cupy, torch, *((torch_compile, jax) if compiled else ()))


@functools.lru_cache(maxsize=1)
def random_pair(size: int) -> list[Array]:
    return list(np.random.default_rng(1).random((2, size), np.float32))


def race(libraries: list[Library], make: Callable[[Any], Work], size: Array) -> dict[str, float]:
    """Times `make(module)` of two random arrays in each library, and checks that their first results agree."""
    contenders, samples = {}, []
    for library in libraries:
        run = functools.partial(library.prepare(make(library.module)), *map(library.upload, random_pair(int(size))))
        result = run()
        samples.append(library.download(result[:4096] if result.ndim else result).copy())
        np.testing.assert_allclose(samples[-1], samples[0], rtol=1e-3, err_msg=library.name)
        contenders[library.name] = Contender(run, library.finish)
    return time_in_turns(contenders)
