import os

import pytest
from helpers import ROOT, TOY, command, train

import her
from her.config import compose, to_settings


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("agent.batchsize=1", "agent.batchsize is not a setting; did you mean agent.batch_size"),
        ("+train.colour=1", "train.colour"),
        ("sed=1", "did you mean seed"),
        ("env=pusch", "env=pusch is unknown; choose from .*push"),
        ("logger=null", "a config group takes the name of an option"),
        ("env=gym", "env.id needs a value"),
        ("env.kwargs.reward_type=dense", r"\+env.kwargs.reward_type"),
        ("agent.batch_size=-1", "agent.batch_size must be at least 1"),
        ("agent.batch_size=many", "agent.batch_size: .*many"),
        ("agent.discount=1.5", "agent.discount must be .* below 1"),
        ("agent.learning_rate=nan", "agent.learning_rate must be"),
        ("replay.strategy=past", "replay.strategy must be one of future"),
        ("replay.capacity=10", "replay.capacity=10 is smaller than one episode"),
        ("replay.capacity=100000000000", "replay.capacity.* needs .* GB"),
        ("replay.hindsight_share=1", "task_goal_share=0.1 add up to more than 1"),
        ("agent=dqn", "use agent=ddpg"),
        ("env=bitflip agent=sac", "use agent=dqn"),
        ("env=bitflip env.bits=0", "env.bits"),
        ("+env.knowledge.coasts=[8]", "env.knowledge.coasts points outside"),
        ("env.knowledge.gripper=9", "env.knowledge.gripper points outside"),
        ("env=gym env.id=Pendulum-v1 train.stop_at=0.9", "train.stop_at needs is_success"),
        ("train.start_from=nowhere", "nowhere does not exist"),
        ("seed=0,1", "Ambiguous value"),
    ],
)
def test_a_mistake_is_refused_in_a_line_or_two_and_leaves_nothing(tmp_path, overrides, message):
    with pytest.raises(her.HerError, match=message) as refusal:
        train(tmp_path / "run", *overrides.split())
    assert len(str(refusal.value).splitlines()) <= 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train agent.batchsize=1", "agent.batchsize"),
        ("train agent.discount=2", "agent.discount"),
        ("train hydra.run.dir=/proc/run", "hydra.run.dir"),
        ("train hydra.run.dir=/proc", "hydra.run.dir"),
        ("train -m seed=0,1 hydra.sweep.dir=/proc/sweep", "hydra.sweep.dir"),
        ("train --config-dir nowhere", "nowhere"),
        ("eval nowhere", "nowhere"),
        ("eval pretrained:pushing", "choose from"),
        ("eval pretrained:push --episodes 0", "--episodes"),
        ("eval pretrained:push agent.width=3", "env.KEY=VALUE"),
        ("eval pretrained:push env.id=FetchReach-v4", "differ"),
        ("replay pretrained:push --out a.avi", "--out must end in .mp4 or .gif"),
        ("replay pretrained:push --goal 1.3 0.7 0.9", "cannot lift"),
        ("replay pretrained:push --object 3 3", "on the table"),
        ("replay pretrained:reach --object 1.3 0.7", "no object"),
        ("replay pretrained:push --live", "needs a display"),
        ("resume .", "holds no run"),
        ("report .", "no runs"),
        ("check env=gym env.id=toys:Endless-v0", "max_episode_steps"),
        ("dashboard team", "wandb login"),
        ("fly", "fly"),
    ],
)
def test_the_command_line_names_a_mistake(arguments, message):
    done = command(*arguments.split(), ok=False)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) <= 2
    assert done.stdout == ""


def test_training_never_overwrites_a_run(toy_run):
    def contents():
        return {path: path.read_bytes() for path in toy_run.rglob("*") if path.is_file()}

    before = contents()
    assert (
        "already holds a run" in command("train", *TOY, f"hydra.run.dir={toy_run}", ok=False).stderr
    )
    assert "in use" in command("train", "-m", *TOY, f"hydra.sweep.dir={toy_run}", ok=False).stderr
    assert contents() == before


def test_runs_of_the_same_second_get_different_folders():
    folders = {compose(["env=gym", "env.id=a/b:" + "C" * 300]).hydra.run.dir for _ in range(3)}
    assert len(folders) == 3
    assert all(name.count("/") == 2 and len(name) < 130 for name in folders)


def test_hydras_flags_work_and_help_loads_no_heavy_library():
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    for arguments, expected in (("--help", "replay"), ("train --help", "pick_and_place")):
        done = command(*arguments.split(), env=timed)
        assert expected in done.stdout
        assert not [
            name for name in ("torch", "mujoco", "matplotlib") if f" {name}\n" in done.stderr
        ]
    assert "FetchPush-v4" in command("train", "env=push", "--cfg", "job").stdout


@pytest.mark.parametrize(
    ("start", "newline"), [("", "\r\n"), ("\ufeff", "\n"), ("---\n", "\n"), ("# Größe\n", "\n")]
)
def test_yaml_as_editors_save_it_means_the_same(tmp_path, start, newline):
    for name in ("env/sled.yaml", "recipe/brief.yaml"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(
            start + (ROOT / "docs/example/conf" / name).read_text(), "utf-8", newline=newline
        )
    folders = tmp_path, ROOT / "docs/example/conf"
    changed, clean = (
        to_settings(compose(["env=sled", "recipe=brief"], folder)) for folder in folders
    )
    assert changed == clean


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("env", "name:\nid: Pendulum-v1\n", "env/own'?: env.name"),
        ("env", "name: own\n\tid: Pendulum-v1\n", r"own.yaml.*line 2"),
        ("recipe", "train:\n  steps: 5\n", "needs the line: # @package _global_"),
    ],
)
def test_a_fault_in_a_config_file_is_located(tmp_path, name, text, message):
    (tmp_path / name).mkdir()
    (tmp_path / name / "own.yaml").write_text(text)
    with pytest.raises(her.HerError, match=message):
        compose([f"{name}=own"], tmp_path)


def test_a_config_names_only_callbacks_that_are_hydra_plugins(tmp_path):
    (tmp_path / "hydra_plugins").mkdir()
    source = (
        "from hydra.experimental.callback import Callback\n"
        "print('imported', __name__)\n"
        "class Own(Callback):\n"
        "    def on_run_start(self, config, **_): print('called')\n"
    )

    def said(module):
        (tmp_path / f"{module.replace('.', '/')}.py").write_text(source)
        callback = f"+hydra.callbacks.own._target_={module}.Own"
        done = command("train", callback, "seed=-1", ok=False, env=os.environ | {"PYTHONPATH": "."})
        return done.stdout + done.stderr

    refusal = said("stranger")
    assert "stranger.Own" in refusal
    assert "hydra_plugins" in refusal
    assert "imported" not in refusal
    assert "called" in said("hydra_plugins.own")


def test_a_log_handler_outside_hydra_plugins_is_refused_in_one_line():
    handler = "hydra.job_logging.handlers.file.class=logging.handlers.RotatingFileHandler"
    done = command("train", "hydra/job_logging=default", handler, ok=False)
    (line,) = done.stderr.splitlines()
    assert "may not name logging.handlers.RotatingFileHandler" in line


def test_every_shipped_key_has_a_comment():
    for path in (ROOT / "conf").rglob("*.yaml"):
        text = "" if "hydra" in path.parts else path.read_text().partition("\nhydra:")[0]
        keys = [
            line for line in text.splitlines() if ": " in line and not line.lstrip().startswith("-")
        ]
        assert [line for line in keys if "#" not in line] == [], path
