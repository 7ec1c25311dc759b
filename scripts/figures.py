"""Writes the figures of README.md and docs/performance.md from a baseline.

A page marks a block with `<!-- figures: NAME [FAMILY] -->` and `<!-- end of figures -->`, and
BLOCKS says what goes between them. With --check nothing is written, and a stale page exits 1.
"""

from __future__ import annotations

import argparse
import difflib
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PERFORMANCE = Path("docs/performance.md")
PAGES = [Path("README.md"), PERFORMANCE]
DEFAULT_SUITE = Path("suites/default.json")
OPENING = "<!-- figures"
BLOCK = re.compile(
    r"^(<!-- figures: ([\w -]+?) -->\n)(?:(?!<!-- figures).)*?^(<!-- end of figures -->)$",
    re.DOTALL | re.MULTILINE,
)

PRIMITIVES = ["scan", "bounds", "compact", "segsum"]
# Any other family that a baseline has gets a section and a headline of the general kind.
PIPELINES = ["contacts", "neighbors", "pairs", "eigen", "eigvec"]
DESCRIBED = [*PRIMITIVES, "warp", "sort", "segsort", *PIPELINES]
GRID_SIZES = [2**10, 2**14, 2**17, 2**20, 2**24, 2**28]
BYTES_PER_US_AT_1_GBPS = 1e3


class FigureError(Exception):
    """The baseline or a page lacks something that a block needs."""


# ---- The baseline ----


@dataclass
class Input:
    """The cases that passed on one input, by implementation."""

    family: str
    variant: str  # the parameters of the id, without n
    n: int
    cases: dict[str, Any]

    def us(self, impl: str = "tuned") -> float:
        return float(self.cases[impl]["time"]["median_us"])

    def fastest_peer(self) -> str | None:
        peers = [impl for impl, case in self.cases.items() if case.get("peer")]
        return min(peers, key=self.us, default=None)

    def gain_over(self, impl: str) -> float:
        return self.us(impl) / self.us()


class Baseline:
    def __init__(self, path: Path, program: Path) -> None:
        self.path = path
        self.program = program
        result = json.loads(path.read_text(encoding="utf-8-sig"))
        self.run = result["run"]
        if not self.run["complete"] or not self.run["device"]["gpu"]:
            raise FigureError(f"{path} is not a complete run on a GPU")
        self.ceilings = result["ceilings"]
        inputs: dict[tuple[str, str, int], Input] = {}
        for case in result["cases"]:
            if case["status"] == "skip":
                continue
            if case["status"] != "pass":
                raise FigureError(f"{path}: {case['id']} did not pass")
            variant = case["id"].split("/", 2)[2].rpartition(",")[0]
            key = (case["family"], variant, int(case["params"]["n"]))
            inputs.setdefault(key, Input(*key, {})).cases[case["impl"]] = case
        self.inputs = [one for one in inputs.values() if "tuned" in one.cases]

    def of(self, *families: str) -> list[Input]:
        return [one for one in self.inputs if one.family in families]

    def find(self, family: str, variant: str, n: int) -> Input:
        for one in self.of(family):
            if (one.variant, one.n) == (variant, n):
                return one
        raise FigureError(f"{self.path} has no time for {family}/tuned/{variant},n={n}")

    def other_families(self) -> list[str]:
        return unique(one.family for one in self.inputs if one.family not in DESCRIBED)

    def share_of_ceiling(self, one: Input) -> str:
        work = one.cases["tuned"]["work"]
        rate = self.ceilings[f"{work['ceiling']}_gbps"] * BYTES_PER_US_AT_1_GBPS
        return f"{work['bytes'] / rate / one.us():.0%}"


# ---- Numbers and tables ----


def unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def three_digits(value: float) -> str:
    decimals = 2 if value < 9.995 else 1 if value < 99.95 else 0
    return f"{value:,.{decimals}f}"


def show_time(us: float) -> str:
    return f"{three_digits(us)} µs" if us < 999.5 else f"{three_digits(us / 1000)} ms"


def show_ratio(ratio: float) -> str:
    return f"{three_digits(ratio)}\N{MULTIPLICATION SIGN}"


def show_size(n: int) -> str:
    is_power = n >= 2**10 and n & (n - 1) == 0
    return f"2^{n.bit_length() - 1}" if is_power else f"{n:,}"


def show_variant(one: Input) -> str:
    return f"`{one.family} {one.variant}`" if one.variant else f"`{one.family}`"


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [headings, *rows]]
    lines.insert(1, "|" + "---|" * len(headings))
    return "\n".join(lines)


# ---- The blocks of performance.md ----


def setting(base: Baseline) -> str:
    run = base.run
    text = (
        f"The baseline is a run of `make bench` on an {run['device']['name']}, with CUDA "
        f"{run['toolkit']} and CUB {run['cub']}, at commit `{run['commit'][:7]}`.\n"
        f"It has a {run['cache']} cache and {run['rounds']} round"
        f"{'' if run['rounds'] == 1 else 's'}, and took {run['duration_s']:.0f} s on a host with "
        f"{run['cpu_threads']} cores. That card copies at {base.ceilings['copy_gbps']:,.0f} GB/s "
        f"and reads at {base.ceilings['read_gbps']:,.0f} GB/s."
    )
    sweeps = json.loads(DEFAULT_SUITE.read_text(encoding="utf-8"))["sweeps"]
    missing = unique(f"`{sweep['family']}`" for sweep in sweeps if not base.of(sweep["family"]))
    if missing:
        text += f"\n\n**Not measured:** the baseline has no cases of {' or '.join(missing)}."
    return text


def grid_rows(inputs: list[Input], sizes: list[int]) -> list[list[str]]:
    """A row for each variant, with the time and the gain over the fastest peer at each size."""
    rows: dict[str, list[str]] = {}
    for one in inputs:
        if one.n not in sizes:
            continue
        peer = one.fastest_peer()
        gain = f" ({show_ratio(one.gain_over(peer))})" if peer else ""
        cells = rows.setdefault(show_variant(one), [""] * len(sizes))
        cells[sizes.index(one.n)] = three_digits(one.us()) + gain
    return [[name, *cells] for name, cells in rows.items()]


def primitives(base: Baseline) -> str:
    inputs = base.of(*PRIMITIVES)
    largest = GRID_SIZES[-1]
    shares = {show_variant(one): base.share_of_ceiling(one) for one in inputs if one.n == largest}
    return table(
        ["Case", *map(show_size, GRID_SIZES), f"Share of the ceiling at {show_size(largest)}"],
        ([*row, shares.get(row[0], "")] for row in grid_rows(inputs, GRID_SIZES)),
    )


def gains(base: Baseline, family: str) -> str:
    sizes = sorted({one.n for one in base.of(family)})
    if len(sizes) > len(GRID_SIZES):
        sizes = GRID_SIZES
    return table(["Case", *map(show_size, sizes)], grid_rows(base.of(family), sizes))


def times(base: Baseline, family: str) -> str:
    """A row for each input, and a column for each implementation but the CPU reference."""
    inputs = base.of(family)
    impls = unique(["tuned", *(impl for one in inputs for impl in one.cases)])
    impls = [impl for impl in impls if impl != "reference"]
    rows = []
    for one in inputs:
        cells = [show_time(one.us(impl)) if impl in one.cases else "" for impl in impls]
        rows.append([show_variant(one), show_size(one.n), *cells])
    return table(["Case", "n", *(f"`{impl}`" for impl in impls)], rows)


def other_families(base: Baseline) -> str:
    return "\n\n".join(f"### {name}\n\n{times(base, name)}" for name in base.other_families())


def losses(base: Baseline) -> str:
    rows = []
    for one in base.inputs:
        peer = one.fastest_peer()
        # A loss too small to show in two decimals is none.
        if peer and round(one.gain_over(peer), 2) < 1:
            gain = show_ratio(one.gain_over(peer))
            rows.append([show_variant(one), show_size(one.n), f"`{peer}`", gain])
    if not rows:
        return "In the baseline, `tuned` is never behind a peer."
    headings = ["Case", "n", "Peer", "Speed of `tuned`"]
    return f"In the baseline, `tuned` is behind a peer on these cases:\n\n{table(headings, rows)}"


def counters(base: Baseline) -> str:
    """Those of the longest launch of each case that has any."""
    rows = []
    for one in base.inputs:
        launches = [item for item in one.cases["tuned"].get("kernels", []) if "counters" in item]
        if not launches:
            continue
        longest = max(launches, key=lambda launch: launch["gpu_us"])
        counted = longest["counters"]
        cells = [show_variant(one), show_size(one.n), f"`{longest['name']}`"]
        for name, share in ("busiest_unit", "busiest_share"), ("stall_reason", "stall_share"):
            cells.append(f"`{counted[name]}` {counted[share]:.0%}" if share in counted else "")
        rows.append(cells)
    headings = ["Case", "n", "Longest kernel", "Busiest unit", "Leading stall"]
    return table(headings, rows) if rows else ""


# ---- The blocks of README.md ----


def sample(base: Baseline) -> str:
    """A part of the table that the baseline's run printed."""
    command = [str(base.program), "export", str(base.path), "--format", "table"]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    card, *variants = printed.split("\n\n")
    title, headings, *rows = variants[0].splitlines()
    kept = [row for row in rows if row.split()[0] in ("2^20", "2^28")]
    return "\n".join(["```", card, "", title, headings, *kept, "```"])


def against_newest_cub(case: str, sizes: list[str]) -> str:
    """Quotes the table of that name, so that a headline is against the strongest peer."""
    page = PERFORMANCE.read_text(encoding="utf-8")
    section = page.partition("## Against the newest CUB")[2].partition("\n## ")[0]
    version = re.search(r"CUB [\d.]*\d", section)
    lines = [line for line in section.splitlines() if line.startswith("|")]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    for row in rows:
        if version and row[0] == case:
            first, *others = (f"{row[rows[0].index(size)]} at {size}" for size in sizes)
            return ", ".join([first.replace(" at ", f" {version[0]} at "), *others])
    raise FigureError(f"{PERFORMANCE}: the table against the newest CUB has no row '{case}'")


def general_headline(base: Baseline, family: str) -> list[str]:
    """The largest input of the family's first variant, beside its fastest rival."""
    inputs = base.of(family)
    one = max((one for one in inputs if one.variant == inputs[0].variant), key=lambda one: one.n)
    rivals = [impl for impl in one.cases if impl not in ("tuned", "reference")]
    figure = show_time(one.us())
    if rivals:
        rival = min(rivals, key=one.us)
        figure += f", {show_ratio(one.gain_over(rival))} `{rival}`"
    return [f"{show_variant(one)}, n = {show_size(one.n)}", figure]


def headline(base: Baseline) -> str:
    scans = ", ".join(
        f"{base.share_of_ceiling(base.find('scan', f'type={name}', 2**28))} for `{name}`"
        for name in ("u32", "f32", "float4")
    )
    segsorts = [
        base.find("segsort", f"type=u32,dist=uniform,length={length},lengths=equal", 2**24).us()
        for length in (32, 128, 256, 1024, 4096)
    ]
    contacts = base.find("contacts", "scene=default", 2**20)
    tiles = base.find("neighbors", "type=f32,scene=liquid", 10**6)
    eigen = base.find("eigen", "type=f64,matrix=random", 8192)
    liquid = "type=f32,scene=liquid,cutoff=0.5"
    matrix = base.find("pairs", liquid, 10**6)
    compact = base.find("pairs", f"{liquid},layout=list,shifts=yes", 10**6)
    lowest = base.find("eigvec", "type=f64,matrix=random,select=index", 8192)
    vectors = base.find("eigvec", "type=f64,matrix=random", 8192)
    sort_sizes = ["2^14", "2^20", "2^24"]
    rows = [
        ["Scan, 2^28", f"Of the copy rate, {scans}. Floats give the same bits every run"],
        ["Sort pairs, `u32`", against_newest_cub("sort `u32`", sort_sizes)],
        ["Sort pairs, `u64`", against_newest_cub("sort `u64`", sort_sizes)],
        [
            "Segmented sort, 2^24 `u32` pairs",
            f"{show_time(min(segsorts))} to {show_time(max(segsorts))}, "
            "for segments of 32 to 4,096",
        ],
        [
            "Contact events",
            f"{against_newest_cub('contacts', ['2^20'])}, where it takes "
            f"{show_time(contacts.us())}",
        ],
        [
            "Neighbour tiles, 10^6 atoms",
            f"{show_time(tiles.us())}, {show_ratio(tiles.gain_over('classic'))} "
            "the quadratic search",
        ],
        [
            "Pair lists, 10^6 shuffled atoms, 0.5 nm",
            f"{show_time(matrix.us())}, or {show_time(compact.us())} compact and with shifts",
        ],
        ["All eigenvalues, `f64`, n = 8,192", show_time(eigen.us())],
        [
            "Eigenvectors of that matrix",
            f"{show_time(lowest.us())} for the lowest 100, and {show_time(vectors.us())} for all",
        ],
        *(general_headline(base, family) for family in base.other_families()),
    ]
    return table(["Kernel", "`tuned`"], rows)


# ---- The pages ----

BLOCKS: dict[str, Callable[..., str]] = {
    "setting": setting,
    "primitives": primitives,
    "gains": gains,
    "times": times,
    "other-families": other_families,
    "losses": losses,
    "counters": counters,
    "sample": sample,
    "headline": headline,
}


def refreshed(page: Path, text: str, base: Baseline) -> str:
    def fill(found: re.Match[str]) -> str:
        name, *family = found[2].split()
        if name not in BLOCKS:
            raise FigureError(f"{page}: there is no block of figures called '{name}'")
        if family and not base.of(*family):
            raise FigureError(f"{page}: {base.path} has no times of {family[0]}")
        body = BLOCKS[name](base, *family)
        return found[1] + (f"\n{body}\n\n" if body else "") + found[3]

    new_text, count = BLOCK.subn(fill, text)
    if count == 0 or count != text.count(OPENING):
        raise FigureError(f"{page}: a block of figures lacks one of its two marks")
    return new_text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="warpmark itself")
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--check", action="store_true")
    given = parser.parse_args()
    try:
        base = Baseline(given.baseline, given.program)
        texts = {page: page.read_text(encoding="utf-8") for page in PAGES}
        new_texts = {page: refreshed(page, text, base) for page, text in texts.items()}
    except (FigureError, OSError, subprocess.CalledProcessError) as error:
        print(f"figures: {error}", file=sys.stderr)
        return 2
    except (json.JSONDecodeError, KeyError) as error:
        print(f"figures: {given.baseline} is not a timed result: {error!r}", file=sys.stderr)
        return 2

    stale = [page for page in PAGES if new_texts[page] != texts[page]]
    for page in stale:
        if given.check:
            old, new = texts[page].splitlines(True), new_texts[page].splitlines(True)
            sys.stdout.writelines(difflib.unified_diff(old, new, str(page), "the baseline", n=0))
            print(f"{page} is stale: run 'make figures'.")
        else:
            page.write_text(new_texts[page], encoding="utf-8")
            print(f"Wrote {page}")
    return 1 if stale and given.check else 0


if __name__ == "__main__":
    sys.exit(main())
