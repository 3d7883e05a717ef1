"""A plugin for an install without every extra: `python -m pytest -p tests.missing_extras`.

It skips each test that needs a package which is not there. The full install never loads it, so
there such a test fails.
"""

import re

import pytest

_MISSING = re.compile(r"No module named '(?!bushu)\w+'|needs \w+, which is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    return _skipped_if_missing(report, collector.path, str(report.longrepr))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    return _skipped_if_missing(report, item.path, str(call.excinfo and call.excinfo.value))


def _skipped_if_missing(report, path, error):
    if report.failed and (missing := _MISSING.search(error)):
        report.outcome, report.longrepr = "skipped", (str(path), 0, missing[0])
    return report
