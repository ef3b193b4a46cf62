"""`her dashboard`: creates a wandb workspace in which seeds are averaged."""

import os
from typing import Any

from her.errors import HerError, require

SECTIONS = {
    "Evaluation": ["eval/success", "eval/return", "eval/q"],
    "Training": ["train/success", "train/return", "train/q", "loss/critic", "loss/actor"],
    "Exploration and speed": ["explore/noise", "explore/random_share", "time/steps_per_second"],
}


def layout(entity: str, project: str) -> Any:
    import wandb_workspaces.reports.v2 as panels
    import wandb_workspaces.workspaces as workspaces

    def chart(key: str) -> Any:
        return panels.LinePlot(
            title=key, x="step", y=[key], title_x="environment steps", groupby_rangefunc="stderr"
        )

    contents = {name: [chart(key) for key in keys] for name, keys in SECTIONS.items()}
    contents["Evaluation"].append(panels.MediaBrowser(media_keys=["eval/video"]))
    return workspaces.Workspace(
        name="her-robotics",
        entity=entity,
        project=project,
        sections=[workspaces.Section(name=n, panels=p, is_open=True) for n, p in contents.items()],
        settings=workspaces.WorkspaceSettings(x_axis="step"),
        runset_settings=workspaces.RunsetSettings(groupby=[workspaces.Metric("Group")]),
    )


def main(entity: str, project: str) -> None:
    require("wandb_workspaces", "this command", "dashboard")
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    try:
        if not wandb.login(prompt=False, verify=False):
            raise HerError("there is no wandb API key; run `wandb login`")
        print(layout(entity, project).save().url)
    except HerError:
        raise
    except Exception as error:
        raise HerError(f"wandb did not save the workspace: {error}") from error
