"""One request about a project: what it may need, each loaded when it is first asked for."""

import gc
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, quote_plus, urlencode

from fastapi import Depends, Request, Response

from bushu.analysis.codebook.names import topic_name
from bushu.core.messages import Message
from bushu.core.translations import LANGUAGE_TAGS
from bushu.studio.jobs.index import Analysis
from bushu.studio.jobs.learning import Predictions
from bushu.studio.jobs.rows import Rows
from bushu.studio.jobs.workspace import Studio
from bushu.studio.storage.descriptions import POLARITY_NAMES
from bushu.studio.storage.work import Work
from bushu.studio.storage.work_store import Action, Editor, fingerprint
from bushu.studio.web import responses

_SECONDS_TO_LINGER = 1.0
_E = TypeVar("_E", bound=Editor)
# A summary has thousands of links, made of the same few names.
_quoted: Any = lru_cache(maxsize=1_024)(quote_plus)


def project_path(project_id: str) -> str:
    return f"/projects/{quote(project_id, safe='')}/"


class NotReady(Exception):
    """The screen needs something that is still being worked out, or that cannot be."""

    def __init__(self, visit: "Visit") -> None:
        self.visit = visit


class Visit:
    def __init__(self, request: Request, project: str) -> None:
        # A drawn template is a cycle, which would hold its page's arrays until a full collection.
        gc.collect(1)
        self.request, self.query = request, request.query_params
        self.studio: Studio = request.app.state.studio
        self.project = self.studio.folder.open(project)
        self.workspace, self.files = self.studio.workspace(self.project), self.project.files()
        self._path = project_path(self.project.id)
        self.is_read = any(file.columns for file in self.files)
        self.screen = request.url.path.split("/")[3]
        if self.is_read:
            self.workspace.catch_up()
        # Before anything is read, so that no change goes unnoticed.
        self.stamp = self.current_stamp()

    @cached_property
    def work(self) -> Work:
        return self.workspace.store.current()

    @cached_property
    def rows(self) -> Rows:
        scheduler = self.workspace.analysis
        if scheduler.rows is None:
            scheduler.background.linger(_SECONDS_TO_LINGER)
        if scheduler.rows is None:
            raise NotReady(self)
        return scheduler.rows

    @cached_property
    def predictions(self) -> Predictions | None:
        return self.workspace.training.predictions(self.work.labels) if self.rows else None

    @cached_property
    def analysis_so_far(self) -> Analysis | None:
        """`None` while it runs, and for texts that have none."""
        if (index := self.workspace.analysis.index) is None:
            return None
        # The first codebook may have come with the index, after the work was read.
        if not self.work.every_topic:
            self.work = self.workspace.store.current()
        return index.at(self.work, self.predictions)

    @cached_property
    def analysis(self) -> Analysis:
        if self.rows and self.workspace.analysis.is_behind:
            self.workspace.analysis.background.linger(_SECONDS_TO_LINGER)
        if self.analysis_so_far is None:
            raise NotReady(self)
        return self.analysis_so_far

    @property
    def text_lang(self) -> str:
        """For the `lang` of users' text, by which a browser picks the forms of Han characters."""
        rows = self.workspace.analysis.rows
        return LANGUAGE_TAGS[rows.lang if rows else responses.language(self.request)]

    @property
    def is_busy(self) -> bool:
        workspace = self.workspace
        is_learning = workspace.analysis.rows is not None and workspace.training.background.is_busy
        return workspace.analysis.background.is_busy or is_learning

    def current_stamp(self) -> str:
        """It changes with anything that a page shows."""
        analysis, settings = self.workspace.analysis, self.project.settings()
        steps = analysis.rows is not None and self.workspace.training.steps_done
        progress = analysis.stage.template, analysis.proportion, analysis.is_behind, self.is_busy
        return fingerprint(self.files, settings["name"], settings["revision"], steps, progress)

    def url(self, screen: str, query: Mapping[str, Any] | None = None, /, **more: Any) -> str:
        """A parameter that is `None` is left out."""
        given = {name: own for name, own in {**(query or {}), **more}.items() if own is not None}
        return self._path + screen + f"?{urlencode(given, quote_via=_quoted)}" * bool(given)

    def page(self, template: str, **context: Any) -> Response:
        """A page's `address` is what the browser shows, and `refresh` draws it again."""
        address = context.get("address") or self.url(self.screen, self.query)
        shared: dict[str, Any] = {
            "visit": self,
            "url": self.url,
            "address": address,
            "refresh": address,
            "narrowed": {},
            "topic_name": topic_name,
            "polarity_names": POLARITY_NAMES,
        }
        return responses.page(self.request, f"screens/{template}", **shared | context)

    def editor(self, kind: type[_E]) -> _E:
        return kind(self.workspace.store, self.request.headers.get(responses.ACTION_HEADER))

    def done(self, action: Action, location: str | None = None, *more: responses.Note) -> Response:
        self.workspace.catch_up(retry=True)
        note = action.description.message if action.key else Message("Nothing has changed.")
        notes = [("positive" if action.key else "accent", note), *more]
        return responses.notice(self.request, notes, action=action.key, location=location)


Visiting = Annotated[Visit, Depends()]
