"""What a manipulation task may declare about its own geometry."""

from dataclasses import dataclass, field

from her.errors import HerError

NEAR = 0.03  # metres: the scale on which contact and the goal's tolerance play out


@dataclass
class Knowledge:
    """Numbers are indices into the observation; a vector is named by the index of its x.

    The object's position is the achieved goal, z points up, and the first three entries of an
    action move the gripper. Entries that are not named here are hidden from the networks.
    """

    gripper: int  # the gripper's position
    vectors: list[list[int]] = field(default_factory=list)  # each the sum of these vectors
    scalars: list[list[int]] = field(default_factory=list)  # sums that no symmetry changes
    yaw: int | None = None  # the object's angle about z
    yaw_fold: int = 1  # the object looks the same this many times in a turn: 4 for a cube
    spin: int | None = None  # the object's angular velocity about z
    coasts: list[int] = field(default_factory=list)  # the object's velocity, if it slides on
    mirrors: list[str] = field(default_factory=list)  # axes that may be reversed: x, y
    turns: bool = False  # whether turning the whole scene about z changes little
    centre: list[float] | None = None  # x, y of the workspace, if the place on the table matters

    def check(self, observation_size: int, goal_size: int, action_size: int) -> None:
        if goal_size != 3 or action_size < 3:
            raise HerError("env.knowledge needs goals of x, y, z and 3 or more continuous actions")
        last_entries = {
            "gripper": [self.gripper, self.gripper + 2],
            "vectors": [i + offset for sum_ in self.vectors for i in sum_ for offset in (0, 2)],
            "coasts": [i + offset for i in self.coasts for offset in (0, 2)],
            "scalars": [i for sum_ in self.scalars for i in sum_],
            "yaw": [self.yaw or 0],
            "spin": [self.spin or 0],
        }
        for key, indices in last_entries.items():
            if not all(0 <= index < observation_size for index in indices):
                raise HerError(
                    f"env.knowledge.{key} points outside the {observation_size} observed values"
                )
        if not set(self.mirrors) <= {"x", "y"}:
            raise HerError(f"env.knowledge.mirrors may hold x and y, not {self.mirrors}")
        if self.centre is not None and len(self.centre) != 2:
            raise HerError(f"env.knowledge.centre must be [x, y], not {self.centre}")
