"""Every model, in the order in which they finish: each sees what the ones before it have found."""

from harmonize.authorship.task import AuthorshipTask
from harmonize.beats.task import BeatsTask
from harmonize.harmony.task import HarmonyTask
from harmonize.task import Task

TASKS: dict[str, type[Task]] = {task.kind: task for task in (HarmonyTask, BeatsTask, AuthorshipTask)}
