"""Trains each case on seeds that nothing was tuned on, and scores it on fresh episodes."""

import json
import shutil
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch

from benchmarks import results
from benchmarks.cases import CASES, Case
from benchmarks.commands import her, train
from her.runs.reading import read_metrics, read_summary

RUNS = results.ROOT / "outputs" / "benchmarks"
FIRST_EPISODE = 1_000_000  # tuning used those from 0


def missing(patterns: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Patterns match `case:seed`."""
    done = {(result["case"], result["seed"]) for result in results.read("learning")}
    for name, case in CASES.items():
        for seed in case.seeds:
            wanted = any(
                fnmatch(f"{name}:{seed}", f"{p}:*" if ":" not in p else p) for p in patterns
            )
            if wanted and (name, seed) not in done:
                yield name, seed


def measure(name: str, seed: int) -> results.Result:
    case: Case = CASES[name]
    overrides = [*case.overrides.split(), f"train.threads={case.cores}"]
    run = RUNS / f"{name}-{seed}"
    named = [override for override in overrides if override.startswith("env.id=")]
    if case.continues:
        if not run.exists():
            if not (earlier := RUNS / f"{case.continues}-{seed}").exists():
                measure(case.continues, seed)  # a clone has its result, but not its run
            shutil.copytree(earlier, run)
        cost = her("resume", run, *overrides)
    else:
        shutil.rmtree(run, ignore_errors=True)  # a time is of one unbroken command
        if case.shown:
            script = overrides[0].replace("env=", "scripted:")
            her("collect", script, "--episodes", case.shown, "--out", run / "shown")
            overrides.append(f"demonstrations.dataset='{run / 'shown'}'")
        cost = train(run, *overrides, f"seed={seed}")

    policy = run / f"policy_{case.policy}.safetensors"
    fresh = "--episodes", case.episodes, "--seed", FIRST_EPISODE + 1000 * seed
    score = json.loads(her("eval", policy, *named, *fresh, "--json").output)
    summary, records = read_summary(run), read_metrics(run)
    key = "eval/return" if score["success"] is None else "eval/success"
    return {
        "case": name,
        "seed": seed,
        "steps": summary["steps"],
        "success": score["success"],
        "return": round(score["return_mean"], 1),
        "episodes": case.episodes,
        "cores": case.cores,
        # Runs on one core share the machine, so what counts for them is processor time.
        "seconds": cost.seconds if case.cores > 1 else cost.processor_seconds,
        "curve": [[r["step"], round(r[key], 2)] for r in records if key in r],
    }


def main(patterns: Sequence[str]) -> None:
    for name, seed in list(missing(patterns)):
        results.commit()
        results.append("learning", measure(name, seed))
