"""Fast multipole methods for Laplace's kernel. fmm2dpy 0.0.5 needs NumPy 1, and so an environment of its own."""

import functools
import math
import os
import statistics
import time

from peers import Array, Contender, load, time_in_turns


def flatiron(points: Array, charges: Array, exact: Array, eps: Array) -> dict[str, float]:
    """The time of FMM3D or FMM2D, and then its error at the first points."""
    np = load("numpy")
    if points.shape[1] == 3:
        run, constant = load("fmm3dpy").lfmm3d, 1.0
    else:
        run, constant = load("fmm2dpy").rfmm2d, -0.5 / math.pi
    times: list[float] = []
    while len(times) < 3 and sum(times) < 10:
        start = time.perf_counter()
        result = run(eps=float(eps), sources=points.T, charges=charges, pg=1)
        times.append(time.perf_counter() - start)
    error = np.linalg.norm(constant * result.pot[: exact.size] - exact) / np.linalg.norm(exact)
    return {"ms": 1e3 * statistics.median(times), "error": float(error)}


def jaxfmm(points: Array, charges: Array, exact: Array) -> dict[str, float]:
    """The time of a built plan, and then its error at the first points.

    The order is one for six digits. jaxFMM's own search for it compiles a check that takes XLA many minutes.
    """
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    np, jax = load("numpy"), load("jax")
    jax.config.update("jax_enable_x64", True)
    plan = load("jaxfmm").plan(points, err_tol=1e-6, engine="kifmm", p=7, N_max=512, verify=False)
    weights = jax.device_put(charges)
    error = np.linalg.norm(np.asarray(plan(weights))[: exact.size] - exact) / np.linalg.norm(exact)
    times = time_in_turns({"ms": Contender(functools.partial(plan, weights), jax.block_until_ready)})
    return {**times, "error": float(error)}


def first_plan(points: Array) -> float:
    """Treadle's own, in a process that finds the kernels and the operators on disk."""
    tr = load("treadle")
    on_device = tr.asarray(points)
    start = time.perf_counter()
    tr.fmm.Plan(tr.fmm.Laplace(), on_device, tol=1e-6)
    return 1e3 * (time.perf_counter() - start)
