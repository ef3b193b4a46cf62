import contextlib
import json
import socket
import struct
import threading

import imageio_ffmpeg
import pytest
from helpers import SMALL, TOY, command, metrics, train, weights
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray
from wandb.proto.wandb_internal_pb2 import Record

from her.commands.dashboard import SECTIONS, layout
from her.resume import resume_run
from her.runs.reading import find_runs

BLOCK = 32768


def wandb_records(run):
    """What the client stored to send: protobufs in LevelDB's log format."""
    (path,) = run.glob("wandb/offline-run-*/*.wandb")
    data, at, pending, records = path.read_bytes(), 7, b"", []
    while at + 7 <= len(data):
        if (left := -at % BLOCK) and left < 7:
            at += left
            continue
        length, kind = struct.unpack_from("<HB", data, at + 4)
        pending, at = pending + data[at + 7 : at + 7 + length], at + 7 + length
        if kind in (1, 4):  # whole, or the last part
            records.append(Record.FromString(pending))
            pending = b""
    return records


def of_kind(run, kind):
    return [getattr(r, kind) for r in wandb_records(run) if r.WhichOneof("record_type") == kind]


def as_dict(items):
    return {item.key or "/".join(item.nested_key): json.loads(item.value_json) for item in items}


def history(run):
    rows = [as_dict(row.item) for row in of_kind(run, "history")]
    keys = metrics(run)[-1].keys()
    return [{key: row[key] for key in keys if key in row} for row in rows if "updates" in row]


def test_without_a_key_wandb_gets_everything_offline_and_changes_nothing(tmp_path):
    reach = [*SMALL, "train.steps=200", "eval.episodes=2"]
    done = command("train", *reach, "logger=[wandb,tensorboard]", "hydra.run.dir=run")
    run = tmp_path / "run"
    assert done.stderr.count("logs offline, as there is no API key") == 1
    assert history(run) == metrics(run)
    (opened,) = of_kind(run, "run")
    assert as_dict(opened.config.update)["agent"]["discount"] == 0.8
    assert {metric.step_metric for metric in of_kind(run, "metric")} >= {"step"}
    assert {"status": "finished"} in [
        {"status": as_dict(s.update).get("status")} for s in of_kind(run, "summary")
    ]
    (artifact,) = of_kind(run, "artifact")
    assert "policy_best.safetensors" in [entry.path for entry in artifact.manifest.contents]
    (film,) = run.glob("wandb/offline-run-*/files/media/videos/eval/*.mp4")
    with contextlib.closing(imageio_ffmpeg.read_frames(str(film))) as frames:
        described = next(frames)
    assert (described["codec"], described["pix_fmt"][:7], described["fps"]) == (
        "h264",
        "yuv420p",
        25,
    )
    assert weights(run) == weights(train(tmp_path / "plain", *reach))


def test_a_sweep_has_one_wandb_run_for_each_job_grouped_by_setting(tmp_path):
    long_tag = f"logger.wandb.tags=[{'t' * 100}]"
    grid = "seed=0,1", "agent.learning_rate=0.001,1e30", "train.steps=100", "hydra/launcher=joblib"
    command("train", "-m", *TOY, "logger=wandb", long_tag, *grid, "hydra.sweep.dir=s", ok=False)
    runs = list(find_runs(tmp_path / "s"))
    opened = [of_kind(run, "run")[0] for run in runs]
    assert len({run.run_id for run in opened}) == 4
    groups = [run.run_group for run in opened]
    assert groups[0] == groups[2] != groups[1] == groups[3]
    assert max(map(len, opened[0].tags)) == 64
    assert [of_kind(run, "exit")[0].exit_code for run in runs] == [0, 1, 0, 1]


def test_a_resumed_run_continues_both_dashboards_with_every_point_once(tmp_path):
    run = train(tmp_path / "run", *TOY, "train.steps=250", "logger=[wandb,tensorboard]")
    first_id = of_kind(run, "run")[0].run_id
    resume_run(run, ["train.steps=500"], cores=1)
    assert of_kind(run, "run")[0].run_id == first_id
    assert history(run) == metrics(run)

    events = EventAccumulator(str(run / "tensorboard"), {"tensors": 0}).Reload()
    for key in metrics(run)[0].keys() - {"step"}:
        points = events.Tensors(key)
        assert [point.step for point in points] == [100, 200, 300, 400, 500]
        values = [float(make_ndarray(point.tensor_proto)) for point in points]
        assert values == pytest.approx([line[key] for line in metrics(run)])


@pytest.mark.parametrize("server", ["dead", "silent"])
def test_a_server_in_trouble_neither_stops_nor_changes_training(
    tmp_path, monkeypatch, toy_run, server
):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        callers = []
        if server == "silent":
            listener.listen(100)
            threading.Thread(target=lambda: callers.append(listener.accept()), daemon=True).start()
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("WANDB_API_KEY", "a" * 40)
        done = command("train", *TOY, "train.steps=600", "logger=wandb", "hydra.run.dir=run")
    assert bool(callers) == (server == "silent")
    assert done.stderr.count("logs offline, as the server did not take the run") == 1
    assert history(tmp_path / "run") == metrics(tmp_path / "run")
    assert weights(tmp_path / "run") == weights(toy_run)


def test_the_dashboard_charts_logged_keys_against_steps_by_group(toy_run):
    assert {key for keys in SECTIONS.values() for key in keys} <= metrics(toy_run)[-1].keys()
    sent = layout("team", "project")._to_model().spec.model_dump(by_alias=True)["section"]
    assert sent["runSets"][0]["grouping"] == [{"section": "run", "name": "group"}]
    panels = [p for section in sent["panelBankConfig"]["sections"] for p in section["panels"]]
    assert {p["config"]["xAxis"] for p in panels if p["config"].get("metrics")} == {"step"}
