import json
import shutil
import signal

import numpy as np
import pytest
import yaml
from helpers import command, launch, wait_for
from playwright.sync_api import sync_playwright
from scipy.stats import bootstrap

from her.report.groups import compare
from her.report.runs import Run

MARKUP = "<img src=x onerror=\"document.title='ran'\">[bold]&amp;"


def make_run(folder, seed, successes, status="finished", **agent):
    (folder / ".hydra").mkdir(parents=True)
    config = {"env": {"name": "push", "id": "Push"}, "seed": seed, "agent": agent}
    (folder / ".hydra/config.yaml").write_text(yaml.safe_dump(config))
    lines = [
        {
            "step": 100 * n,
            "seconds": 60 * n,
            "eval/success": s,
            "eval/return": s - 1,
            "loss/critic": 1 / n,
        }
        for n, s in enumerate(successes, 1)
    ]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    if status:
        (folder / "summary.json").write_text(json.dumps({"status": status, "format": 1}))
    return folder


@pytest.fixture
def sweep(tmp_path):
    runs = tmp_path / "runs"
    for seed, successes in enumerate([[0.5, 1, 1], [0, 0.5, 1], [0.9, 1, 1]]):
        make_run(runs / f"good{seed}", seed, successes, width=64)
    make_run(runs / "lucky", 0, [1, 1, 1], width=MARKUP)
    make_run(runs / MARKUP.replace("/", ""), 1, [0.2], "failed", width=MARKUP)
    make_run(runs / "waiting", 2, [], None, width=MARKUP)
    make_run(runs / "gone", 3, [0.1, 0.4], "running", width=MARKUP)
    return runs


def test_runs_are_grouped_by_what_differs_and_none_leaves_the_average(sweep):
    good, bad = json.loads(command("report", sweep, sweep / "lucky", "--json").stdout)["groups"]
    assert (good["setting"], good["rank"], good["solved"]) == ("agent.width=64", 1, 3)
    assert (good["steps_to_target"], good["minutes_to_target"]) == (200, 2)
    assert bad["statuses"] == {"finished": 1, "failed": 1, "not started": 1, "killed": 1}
    assert (bad["solved"], bad["steps_to_target"]) == (1, None)
    assert bad["success"] == pytest.approx((1 + 0.2 + 0 + 0.4) / 4)
    table = command("report", sweep).stdout
    assert MARKUP in table
    assert "never" in table


def test_a_setting_is_named_only_by_what_sets_it_apart_from_its_own_kind(tmp_path):
    agents = [("ddpg", 1, 64), ("ddpg", 1, 128), ("td3", 2, 64)]
    folders = [
        make_run(tmp_path / str(n), 0, [1], name=name, critics=critics, width=width)
        for n, (name, critics, width) in enumerate(agents)
    ]
    assert [row["setting"] for row in compare(list(map(Run.read, folders)), 0.9)] == [
        "agent.name=ddpg agent.width=64",
        "agent.name=ddpg agent.width=128",
        "agent.name=td3",
    ]


def test_a_damaged_run_is_shown_as_such(sweep):
    (sweep / "good0/metrics.jsonl").write_text("{\n")
    with (sweep / "good1/metrics.jsonl").open("a") as file:
        file.write('{"step": 4')  # still being written, which is no damage
    assert "1 damaged, 2 finished" in command("report", sweep).stdout


def test_the_interval_is_a_bootstrap_over_seeds(tmp_path):
    finals = np.random.default_rng(0).random(12).round(2).tolist()
    runs = [Run.read(make_run(tmp_path / str(n), n, [final])) for n, final in enumerate(finals)]
    expected = bootstrap([finals], np.mean, method="percentile", rng=0).confidence_interval
    assert compare(runs, 0.9)[0]["success_interval"] == pytest.approx(list(expected), abs=0.03)


def test_the_objectives_of_a_search(tmp_path):
    run = Run.read(make_run(tmp_path / "a", 0, [0.5, 1]))
    assert run.objective("area", 0.9, 400) == (0.5 + 3) / 4
    assert run.objective("steps", 0.9, 400) == -200
    failed = Run.read(make_run(tmp_path / "b", 0, [0.5], "failed"))
    assert failed.objective("area", 0.9, 400) == 0.5 / 4
    assert failed.objective("steps", 0.9, 400) == -800


def test_the_page_works_offline_in_a_browser_and_names_stay_text(tmp_path, sweep):
    command("report", sweep, "--out", "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page, trouble = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "request", lambda request: request.url.startswith("file:") or trouble.append(request)
        )
        page.goto((tmp_path / "report.html").as_uri())
        success = page.locator("#charts > div").first
        assert success.locator(".scatterlayer .trace").count() == 6
        success.locator(".scatterlayer .point").last.hover(force=True)
        assert "<img src=x" in success.locator(".hoverlayer .hovertext").first.text_content()
        assert MARKUP in page.inner_text("#ranking")
        assert "failed" in page.inner_text("#runs")
        page.locator("#ranking input").first.uncheck()
        assert success.locator(".scatterlayer .trace").count() == 3
        assert (page.title(), page.locator("img").count(), trouble) == (
            "her-robotics report",
            0,
            [],
        )


def test_watch_keeps_the_page_current(tmp_path, sweep):
    watching, page = launch("report", sweep, "--watch"), tmp_path / "report.html"
    try:
        wait_for(page.exists)
        make_run(sweep / "newcomer", 0, [1], width=8)
        wait_for(lambda: "newcomer" in page.read_text())
        assert 'http-equiv="refresh"' in page.read_text()
    finally:
        watching.send_signal(signal.SIGINT)
    assert "Traceback" not in watching.communicate(timeout=30)[1]
