"""What differs between one label a text and several. Nothing else assumes either."""

from collections.abc import Sequence
from typing import Any

from bushu.classify.tasks.multi_label import MultiLabel
from bushu.classify.tasks.single_label import SingleLabel
from bushu.classify.tasks.task import Task
from bushu.tables.examples import Examples
from bushu.tables.label_lists import split_labels

__all__ = ["MultiLabel", "SingleLabel", "Task", "make_task", "task_for", "task_from_config"]

_TASKS: dict[str, type[Task]] = {task.name: task for task in (SingleLabel, MultiLabel)}


def make_task(labels: Sequence[str], multi_label: bool) -> Task:
    return (MultiLabel if multi_label else SingleLabel)(tuple(labels))


def task_for(examples: Examples) -> Task:
    labels = set(examples.labels)
    if examples.multi_label:
        labels = {label for joined in labels for label in split_labels(joined)}
    return make_task(sorted(labels), examples.multi_label)


def task_from_config(config: dict[str, Any]) -> Task:
    lists = {key: value for key, value in config.items() if key != "name"}
    if not all(isinstance(value, list) for value in lists.values()):
        raise ValueError("a task's labels and thresholds are lists")
    return _TASKS[config["name"]](**{key: tuple(value) for key, value in lists.items()})
