"""A column of water collapses in a closed tank: weakly compressible SPH in 2-D, with variable smoothing lengths.

The walls are mirrors, so the water slips along them. The picture shows the pressure at several times.
"""

import argparse
import math
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import treadle as tr
from treadle.particles import Cell, NeighborSearch, ParticleSet, Tag, update_ghosts

# Metres, kilograms and seconds. Sound is slowed to ten times the flow, which keeps the density within a few per cent.
WIDTH, HEIGHT, TANK = 1.0, 2.0, (4.0, 4.0)
GRAVITY, REST_DENSITY = 9.81, 1000.0
SOUND_SPEED = 10 * math.sqrt(2 * GRAVITY * HEIGHT)
VISCOSITY, DIFFUSION, SMOOTHING, COURANT = 0.03, 0.1, 1.4, 0.4


def pressure(density: Any) -> Any:
    return SOUND_SPEED**2 * (density - REST_DENSITY)


def weight_of_water(depth: Any) -> Any:
    """The density that water gains at a depth."""
    return REST_DENSITY * GRAVITY / SOUND_SPEED**2 * depth


def kernel_slope(distance2: Any, h: Any) -> Any:
    """-W'(r) / r for Wendland's C2 kernel, which reaches to 2h."""
    return 35 / (4 * math.pi * h**4) * max(1 - math.sqrt(distance2) / (2 * h), 0) ** 3


def column(across: int) -> ParticleSet:
    """Water at rest. The half by the dam becomes the thin surge, so it gets smaller particles."""
    water = ParticleSet()
    for name, stride in {"position": 2, "velocity": 2, "mass": 1, "density": 1, "h": 1}.items():
        water.add(name, dtype=np.float32, stride=stride)
    for left, count in ((0, across // 2), (WIDTH / 2, across * 3 // 4)):
        spacing = WIDTH / 2 / count
        points = (np.indices((count, round(HEIGHT / spacing))).reshape(2, -1).T + 0.5) * spacing + [left, 0]
        density = REST_DENSITY + weight_of_water(HEIGHT - points[:, 1])
        h = np.full(len(points), SMOOTHING * spacing)
        water.append({"position": points, "mass": density * spacing**2, "density": density, "h": h})
    return water


def step(water: ParticleSet, dt: float) -> None:
    """Advances the velocity, and from that the density and the position. It leaves ghosts in the set."""
    ghosts = update_ghosts(water, Cell(TANK, "mirror"), radius_scale=1)
    x, v, mass, density, h = (water[name] for name in ("position", "velocity", "mass", "density", "h"))
    first, parents = ghosts.start, ghosts.parents
    near = NeighborSearch(x, 2 * h)

    def bear_weight(k: int) -> None:
        density[first + k] += weight_of_water(x[parents[k], 1] - x[first + k, 1])

    def approach(i: int, j: int, separation: Any) -> Any:
        return (v[i, 0] - v[j, 0]) * separation[0] + (v[i, 1] - v[j, 1]) * separation[1]

    def accelerate(sums: Any, i: int, j: int, separation: Any, distance2: Any) -> Any:
        mean_h = (h[i] + h[j]) / 2
        friction = VISCOSITY * SOUND_SPEED * REST_DENSITY * mean_h * approach(i, j, separation)
        stress = pressure(density[i]) + pressure(density[j]) + friction / (distance2 + 0.01 * mean_h**2)
        push = mass[j] / (density[i] * density[j]) * stress * kernel_slope(distance2, mean_h)
        return sums[0] - push * separation[0], sums[1] - push * separation[1]

    def compress(rate: Any, i: int, j: int, separation: Any, distance2: Any) -> Any:
        mean_h = (h[i] + h[j]) / 2
        excess = density[j] - density[i] + weight_of_water(separation[1])
        flow = density[i] * approach(i, j, separation) + 2 * DIFFUSION * SOUND_SPEED * mean_h * excess
        return rate + mass[j] / density[j] * flow * kernel_slope(distance2, mean_h)

    def kick(i: int) -> None:
        v[i, 0] += dt * ax[i]
        v[i, 1] += dt * ay[i]

    def drift(i: int) -> None:
        density[i] += dt * compression[i]
        h[i] = SMOOTHING * math.sqrt(mass[i] / density[i])
        for axis, length in enumerate(TANK):
            moved = x[i, axis] + dt * v[i, axis]
            # A particle that crosses a wall changes places with its image.
            if not 0 <= moved <= length:
                moved, v[i, axis] = -moved if moved < 0 else 2 * length - moved, -v[i, axis]
            x[i, axis] = moved

    tr.for_each(len(ghosts), bear_weight)
    ax, ay = near.visit((0.0, -GRAVITY), accelerate)
    tr.for_each(first, kick)
    ghosts.refresh(water, ["velocity"])
    compression = near.visit(0.0, compress)
    tr.for_each(first, drift)


def simulate(across: int, duration: float, frames: int) -> list[ParticleSet]:
    """The water at the end of each of `frames` equal times."""
    water = column(across)
    steps = math.ceil(duration / frames * SOUND_SPEED / (COURANT * np.asarray(water["h"]).min()))
    history = []
    for _ in range(frames):
        for _ in range(steps):
            step(water, duration / frames / steps)
        water.remove_tagged(Tag.ghost)
        history.append(water.copy())
    return history


def draw(water: ParticleSet, pixels_per_metre: int = 100) -> NDArray[np.uint8]:
    """Discs, from dark blue at no pressure, through green, to yellow at that of the whole column."""
    rows, columns = round(0.75 * TANK[1] * pixels_per_metre), round(TANK[0] * pixels_per_metre)
    level = pressure(np.asarray(water["density"])) / (REST_DENSITY * GRAVITY * HEIGHT)
    shades = np.stack([np.interp(level, (0, 0.5, 1), ramp) for ramp in ((30, 40, 250), (60, 180, 220), (160, 140, 40))])
    centres = np.asarray(water["position"]) * pixels_per_metre
    radii = np.asarray(water["h"]) * pixels_per_metre * 0.55 / SMOOTHING
    image = np.full((rows, columns, 3), 255, np.uint8)
    reach = math.ceil(radii.max())
    for offset in np.ndindex(2 * reach + 1, 2 * reach + 1):
        pixels = centres.astype(int) + offset - reach
        inside = (np.hypot(*(pixels + 0.5 - centres).T) <= radii) & ((pixels >= 0) & (pixels < (columns, rows))).all(1)
        image[-1 - pixels[inside, 1], pixels[inside, 0]] = shades.T[inside]
    return np.pad(image, ((2, 2), (2, 2), (0, 0)), constant_values=90)


def save_png(path: Path, image: NDArray[np.uint8]) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8, 2, 0, 0, 0)
    lines = zlib.compress(b"".join(b"\0" + line.tobytes() for line in image))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", lines) + chunk(b"IEND", b""))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?", type=Path, default="dam_break.png")
    parser.add_argument("--across", type=int, default=20, help="how many of the larger particles would span the column")
    parser.add_argument("--seconds", type=float, default=1.5)
    options = parser.parse_args()
    if options.across < 4 or not 0 < options.seconds < math.inf:
        parser.error("--across must be at least 4, and --seconds positive")
    history = simulate(options.across, options.seconds, frames=6)
    panels = [draw(water) for water in history]
    save_png(options.picture, np.vstack([np.hstack(panels[:3]), np.hstack(panels[3:])]))
    print(f"{len(history[0])} particles, every {options.seconds / 6:.3g} s, in {options.picture}")
