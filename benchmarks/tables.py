"""Writes the results into `docs/benchmarks.md`, between its `<!-- name -->` marks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks import results
from benchmarks.cases import ABLATIONS, CASES
from benchmarks.results import Result

PAGE = results.ROOT / "docs" / "benchmarks.md"
TASKS = {"reach": "Reach", "push": "Push", "pick_and_place": "PickAndPlace", "slide": "Slide"}
type Rows = list[list[object]]
type Runs = dict[str, list[Result]]


def table(headings: str, rows: Rows) -> str:
    rule = ["---"] * len(headings.split("|"))
    lines = [headings.split("|"), rule, *([str(cell) for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def scores(runs: Sequence[Result]) -> str:
    key, form = ("return", ".0f") if runs[0]["success"] is None else ("success", ".1%")
    return ", ".join(format(run[key], form).replace(".0%", "%") for run in runs)


def middle(runs: Sequence[Result], key: str) -> str:
    values = [run[key] for run in runs]
    low, high = min(values), max(values)
    spread = f" ({low:,.0f} to {high:,.0f})" if round(low) != round(high) else ""
    return f"{median(values):,.0f}{spread}"


def learning_table(cases: Runs, *prefixes: str) -> str:
    rows: Rows = [
        [f"`{name}`", middle(runs, "steps"), scores(runs), middle(runs, "seconds")]
        for name, runs in cases.items()
        if name.startswith(prefixes)
    ]
    return table("case|steps|score of each seed|processor seconds", rows)


def learning_tables(cases: Runs, peer_rate: float) -> dict[str, str]:
    solved: Rows = []
    for task, name in TASKS.items():
        runs = cases[task]
        peer_steps = round(median(run["seconds"] for run in runs) * peer_rate, -1)
        seconds = middle(runs, "seconds") + ("" if runs[0]["cores"] > 1 else ", on one core")
        solved.append([name, middle(runs, "steps"), scores(runs), seconds, f"{peer_steps:,.0f}"])
    ends: Rows = [
        [TASKS[task], f"{runs[0]['steps']:,}", scores(runs)]
        for name, runs in cases.items()
        if (task := name.removesuffix(".end").removesuffix(".long")) != name
    ]
    ablations: Rows = [
        [
            f"`{change}`" if change else "none",
            f"{fmean(r['success'] for r in runs):.0%}",
            scores(runs),
        ]
        for name, change in ABLATIONS.items()
        if (runs := cases[f"ablation.{name}"])
    ]
    return {
        "solved": table(
            "task|steps|success of each seed|seconds|peer's steps in that time", solved
        ),
        "ends": table("task|steps|success of each seed", ends),
        "general": learning_table(cases, "general.", "paper."),
        "ablation": table("change|mean success|each seed", ablations),
        "agents": learning_table(cases, "agents.", "plain.", "bitflip."),
        "goals": learning_table(cases, "goals."),
        "senses": learning_table(cases, "senses."),
        "taught": learning_table(cases, "taught."),
    }


def speed_tables(speed: dict[str, Result]) -> dict[str, str]:
    def rates(name: str, result: Result) -> list[object]:
        ours = (result[key] for key in result if key.startswith("ours"))
        beside = (f"{rate:,.0f} ({rate / result['peer']:.2f}×)" for rate in ours)  # noqa: RUF001
        return [name, f"{result['peer']:,.0f}", *beside]

    def times(name: str, theirs: float, ours: float, unit: str) -> list[object]:
        return [name, f"{theirs:,.1f} {unit}", f"{ours:,.1f} {unit}", f"{theirs / ours:.2f}"]

    def named(prefix: str) -> dict[str, Result]:
        return {n.removeprefix(prefix): r for n, r in speed.items() if n.startswith(prefix)}

    def figures(name: str) -> Result:
        return {
            key: value for key, value in speed[name].items() if key not in ("measure", "commit")
        }

    throughput = [rates("Push with hindsight, steps", speed["steps_per_second"])]
    throughput += [rates(f"{a.upper()}, updates", r) for a, r in named("updates.").items()]
    reach, predict, render, sweep, video = map(
        figures, ("reach", "predict", "render", "sweep", "video")
    )
    durations = [
        times("Reach: the zoo's preset, and `her train`", reach["peer"], reach["ours"], "s"),
        *(
            times(f"Pendulum, {agent.upper()}: the peer, and ours", r["peer"], r["ours"], "s")
            for agent, r in named("pendulum.").items()
        ),
        times("One action: `predict`, and our policy", predict["peer"], predict["ours"], "µs"),
        times("A 480-pixel frame: `render`, and ours", render["stock"], render["ours"], "ms"),
        times(
            "Two jobs: on one core, and joblib on two", sweep["one_core"], sweep["two_cores"], "s"
        ),
        times(
            "5,000 steps of Push: with two videos, and without",
            video["filmed"],
            video["plain"],
            "s",
        ),
    ]
    peaks: Rows = [
        [
            name,
            *(f"{value:,.0f}" for value in r.values()),
            f"{r['gigaflops'] / r['peak_gigaflops']:.0%}",
        ]
        for name, r in figures("share_of_peak").items()
    ]
    buffers: Rows = [
        [
            f"{int(rows):,}",
            f"{r['megabytes']:,} MB",
            *(f"{r[key]:.1f} ms, {r[f'full_{key}']:.1f} ms" for key in ("sample_ms", "save_ms")),
        ]
        for rows, r in sorted(named("buffer.").items())
    ]

    gpu_updates: Rows = [
        [
            sizes,
            *(f"{r[key]:,.0f}" for key in ("cpu", "no_graphs", "gpu")),
            f"{r['sampling_share']:.0%}",
        ]
        for sizes, r in named("gpu_updates.").items()
    ]
    gpu_runs: Rows = [
        [f"`{run}`", *(f"{r[on]['seconds']:.0f} s, {scores([r[on]])}" for on in ("cpu", "cuda"))]
        for run, r in named("gpu_run.").items()
    ]

    def paired(name: str) -> Rows:
        return [
            [call, cost[0], "".join(map(str, cost[1:-1])), cost[-1]]
            for call, cost in figures(name).items()
        ]

    calls: Rows = [[call, *pair] for call, pair in figures("from_python").items()]
    return {
        "throughput": table("each second|peer|ours|ours in fp32", throughput),
        "without_bf16": table(
            "updates a second|peer|ours",
            [rates(agent.upper(), r) for agent, r in named("without_bf16.").items()],
        ),
        "durations": table("what is compared|first|second|ratio", durations),
        "peak": table("sizes|updates a second|GFLOP/s|peak|share", peaks),
        "gpu_updates": table("sizes|processor|GPU without graphs|GPU|sampling", gpu_updates),
        "gpu_runs": table("`her train`|`device=cpu`|`device=cuda`", gpu_runs),
        "buffer": table(
            "transitions|memory when full|8,192 rows: new, full|checkpoint: new, full", buffers
        ),
        "commands": table("`her ...`|seconds|for ten times that|MB", paired("commands")),
        "training": table("`her train`|seconds|for ten times that|MB", paired("training")),
        "calls": table("from Python|milliseconds|for ten times that", calls),
    }


def draw_curves(cases: Runs) -> None:
    panels = {name: [f"{task}.end", f"general.{task}"] for task, name in TASKS.items()}
    panels |= {"Slide, for longer": ["slide.long"], "HandReach": ["goals.hand-reach"]}
    figure = Figure(figsize=(10, 5.6), layout="constrained")
    for axes, (title, names) in zip(figure.subplots(2, 3).flat, panels.items(), strict=True):
        for name, recipe, colour in zip(names, ("tuned", "general"), ("C0", "C1"), strict=False):
            for number, run in enumerate(cases[name]):
                label = None if number else recipe
                axes.plot(*zip(*run["curve"], strict=True), colour, alpha=0.6, lw=1, label=label)
        axes.set(title=title, xlim=(0, None), ylim=(-0.02, 1.02))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.supxlabel("environment steps")
    figure.supylabel("success on 20 episodes")
    figure.savefig(PAGE.with_name("curves.png"), dpi=90)


def main() -> None:
    cases: Runs = defaultdict(list)
    order = list(CASES)
    for run in sorted(results.read("learning"), key=lambda r: (order.index(r["case"]), r["seed"])):
        cases[run["case"]].append(run)
    speed = {result["measure"]: result for result in results.read("speed")}
    tables = learning_tables(cases, speed["steps_per_second"]["peer"]) | speed_tables(speed)
    commits = dict.fromkeys(r["commit"] for r in results.read("learning") + results.read("speed"))
    tables["commits"] = f"Each result names its commit: {', '.join(commits)}.\n"
    marked = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    PAGE.write_text(marked.sub(lambda m: m[1] + tables[m[2]] + m[3], PAGE.read_text()))
    draw_curves(cases)
