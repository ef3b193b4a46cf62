import os
import signal
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from helpers import SMALL, command, launch, train, weights

import her
from her.envs.fetch import Scene
from her.envs.gym import make_env
from her.video.film import HOLD_SECONDS

EPISODE = 51 + round(HOLD_SECONDS * 25)  # frames


def frames(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    width, height = next(reader)["size"]
    return np.array([np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader])


def verdict(frame):
    """From the colour of the word in the top right corner."""
    corner = frame[: len(frame) // 15, -len(frame) // 4 :].astype(int)
    return "success" if (corner[..., 1] - corner[..., 0]).sum() > 0 else "failure"


def goal_marker(frame):
    red = frame[..., 0].astype(int) - frame[..., 1:].max(axis=-1) > 70
    return np.argwhere(red).mean(axis=0)


def test_replay_films_tiled_episodes_without_a_display(tmp_path):
    command("replay", "pretrained:push", "--episodes", 4, "--tile", 2, "--size", 240)
    film = frames(tmp_path / "replay.mp4")
    assert film.shape == (2 * EPISODE, 240, 480, 3)
    left, right = film[0, :, :240], film[0, :, 240:]
    assert min(left.std(), right.std()) > 20, "not black"
    assert np.linalg.norm(goal_marker(left) - goal_marker(right)) > 3
    assert verdict(film[EPISODE - 1, :, :240]) == "success"


def test_the_failures_shown_are_those_that_eval_scored(tmp_path):
    episodes = "pretrained:push", "+env.kwargs.max_episode_steps=14", "--episodes", 8, "--seed", 30
    command("eval", *episodes, "--out", "episodes.csv")
    scored = np.genfromtxt(tmp_path / "episodes.csv", delimiter=",", names=True)
    failed = scored["seed"][scored["success"] == 0].astype(int).tolist()
    assert 0 < len(failed) < 8
    done = command("replay", *episodes, "--failures", "--size", 240, "--out", "failures.gif")
    assert done.stdout.endswith(f"seeds {', '.join(map(str, failed))}\n")
    endings = frames(tmp_path / "failures.gif").reshape(len(failed), -1, 240, 240, 3)[:, -1]
    assert {verdict(frame) for frame in endings} == {"failure"}


def test_the_user_sets_the_scene(tmp_path):
    env = make_env(her.load_policy("pretrained:push").task)
    env.reset(seed=0)
    seen = Scene([1.4, 0.9, 0.425], [1.25, 0.65]).arrange(env)
    assert seen["desired_goal"] == pytest.approx([1.4, 0.9, 0.425])
    assert seen["achieved_goal"][:2] == pytest.approx([1.25, 0.65])

    high = "--goal", 1.3, 0.75, 0.75, "--episodes", 2, "--tile", 2, "--size", 160
    command("replay", "pretrained:pick_and_place", *high)
    start = frames(tmp_path / "replay.mp4")[0]
    assert goal_marker(start[:, :160]) == pytest.approx(goal_marker(start[:, 160:]), abs=1)
    assert goal_marker(start[:, :160])[0] < 70


def test_training_videos_change_nothing_and_stages_sit_side_by_side(tmp_path):
    reach = [*SMALL, "train.steps=400", "eval.episodes=1"]
    run = train(tmp_path / "filmed", *reach, "eval.video_every=200")
    assert [path.name for path in sorted(run.glob("videos/*"))] == [
        "000000200.mp4",
        "000000400.mp4",
    ]
    assert frames(run / "videos/000000400.mp4").std() > 20
    assert weights(run) == weights(train(tmp_path / "plain", *reach))
    command("replay", run, "--stages", "--episodes", 1, "--size", 96)
    assert frames(tmp_path / "replay.mp4").shape == (EPISODE, 96, 3 * 96, 3)


@pytest.mark.parametrize(
    "overrides",
    [
        ["env=gym", "env.id=PointMaze_UMaze-v3", "+env.kwargs.max_episode_steps=9", "agent=sac"],
        ["env=bitflip", "agent=dqn"],
    ],
    ids=["maze", "bitflip"],
)
def test_other_tasks_are_filmed_too(tmp_path, overrides):
    run = train(tmp_path / "run", *overrides, *SMALL, "train.steps=1", "eval.episodes=0")
    command("replay", run, "--episodes", 1, "--size", 96)
    assert frames(tmp_path / "replay.mp4")[0, 20:-20].std() > 10


def test_without_a_graphics_library_the_package_is_named_and_training_works(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "disable")
    assert "libosmesa6" in command("replay", "pretrained:reach", ok=False).stderr
    assert "Saved in" in command("train", *SMALL, "train.steps=50", "eval.episodes=1").stdout


def test_keys_move_the_goal_in_the_live_viewer():
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE
    ) as screen:
        display = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
        viewer = launch(
            "replay", "pretrained:reach", "--live", "--goal", 1.3, 0.7, 0.6, env=display
        )
        try:
            assert "Arrows" in viewer.stderr.readline()
            keys = "search --sync --name MuJoCo windowfocus --sync sleep 1 key Prior"
            subprocess.run(
                ["xdotool", *keys.replace("key", "key --window 0").split()],
                env=display,
                check=True,
                timeout=60,
            )
            viewer.stderr.readline()
            assert viewer.stderr.readline() == "goal 1.30 0.70 0.62\n"
            viewer.send_signal(signal.SIGINT)
            assert viewer.wait(30) == 130
        finally:
            viewer.kill()
            screen.terminate()
