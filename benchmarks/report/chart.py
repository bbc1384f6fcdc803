"""The README's chart: a bar for each ratio, on a logarithmic scale."""

import math
from collections.abc import Callable
from html import escape

from report.results import Row

#: A label, and its work in each panel.
HEADLINES = [
    ("a*x+y", "a*x+y f32", "a*x+y f32"),
    ("Sum", "sum f32", "sum f32"),
    ("Scan", "scan u32", "scan u32"),
    ("Select", "select half u32", "select half u32"),
    ("Sort, 32 bits", "sort u32", "sort u32"),
    ("Sort, 64 bits", "sort u64", "sort u64"),
    ("Sort rows of 512", "sort rows of 512, f32, indices", "sort rows of 512, f32, indices"),
    ("Matrix product", "matmul f32, n x n", "matmul f32, n x n"),
    ("Normal numbers", "random normal f32", "random normal f32"),
    ("FFT, lines of 1024", "fft c64, 1024", "fft c64, 1024"),
    ("FFT, 256³", "fft c64, 256 x 256 x 256", "fft c64, 256 x 256 x 256"),
    ("RK4IP step", "RK4IP step, 256x256x256, complex64", "RK4IP step, 128x128x128, complex64"),
    ("sum((a-b)**2)", "Python sum((a-b)**2)", "fused sum((a-b)**2)"),
    ("Small a+b, Python", "Python small a+b", "Python small a+b"),
]
#: A panel's results, its title, and the x of a ratio of 1.
PANELS = [("h100", "H100", 215), ("cpu", "Two CPU cores", 565)]
WIDTH, TOP, PITCH, PIXELS_PER_DOUBLING = 900, 44, 22, 44


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def bar(row: Row, origin: int, y: int) -> list[str]:
    length = PIXELS_PER_DOUBLING * math.log2(row.ratio)
    colour = "#2a7f62" if row.ratio >= 0.995 else "#c0504d"
    return [
        f'<rect x="{origin + min(length, 0):.1f}" y="{y - 12}" width="{abs(length):.1f}" height="15" fill="{colour}"/>',
        text(origin + max(length, 0) + 6, y, f"{row.ratio_text} \N{MULTIPLICATION SIGN} {row.peer}"),
    ]


def against_best_peer(rows: list[Row], work: str) -> Row:
    """At the first size that was measured, which is the largest."""
    same = [row for row in rows if row.work == work]
    return min((row for row in same if row.items == same[0].items), key=lambda row: row.ratio)


def drawn(rows_of: Callable[[str], list[Row]]) -> str:
    bottom = TOP + PITCH * len(HEADLINES)
    parts = [text(10, TOP + PITCH * k, headline[0]) for k, headline in enumerate(HEADLINES)]
    for panel, (name, title, origin) in enumerate(PANELS):
        parts.append(text(origin, 20, title, ' font-weight="bold"'))
        parts.append(f'<path d="M{origin} {TOP - 16}V{bottom - 14}" stroke="#555"/>')
        for k, (_, *works) in enumerate(HEADLINES):
            parts += bar(against_best_peer(rows_of(name), works[panel]), origin, TOP + PITCH * k)
    caption = (
        "The fastest peer's time over Treadle's, on a logarithmic scale. To the right of the line, Treadle is faster."
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 18}" font-family="sans-serif" '
            'font-size="13" fill="#222">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            text(10, bottom + 8, caption, ' fill="#555"'),
            "</svg>\n",
        ]
    )
