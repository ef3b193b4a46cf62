"""A run's metrics as TensorBoard scalars."""

import time
from pathlib import Path

from her.networks.policy import Policy
from her.runs.reading import Record


class TensorBoard:
    """Starts from the run's whole record, so that a resumed run has each point once."""

    def __init__(self, run: Path, records: list[Record]) -> None:
        from tensorboard.summary import Writer

        for stale in (run / "tensorboard").glob("events.out.tfevents.*"):
            stale.unlink()
        self.writer = Writer(str(run / "tensorboard"))
        self.started = time.time() - (records[-1]["seconds"] if records else 0)
        for record in records:
            self._write(record)

    def advance(self, steps: int) -> None: ...

    def record(self, record: Record, policy: Policy) -> None:
        self._write(record)
        self.writer.flush()

    def close(self, summary: Record) -> None:
        self.writer.close()

    def _write(self, record: Record) -> None:
        when = self.started + record["seconds"]
        for key, value in record.items():
            if key != "step":
                self.writer.add_scalar(key, value, record["step"], wall_time=when)
