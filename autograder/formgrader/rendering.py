"""The marking page's templates, with the filters that feedback has."""

from typing import Any
from urllib.parse import urlencode

import jinja2

from autograder.formgrader.entries import exact
from autograder.formgrader.marks import count, in_words
from autograder.formgrader.rubrics import item_version
from autograder.reports.markup import TEMPLATES

_OURS = TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader("autograder.formgrader"), jinja2.PackageLoader("autograder.reports")]
    )
)


def url(page: str, **query: object) -> str:
    """Every page is in one folder and every link relative, so a proxy may put them anywhere."""
    return f"{page}?{urlencode({name: value for name, value in query.items() if value})}"


def render(template: str, **values: Any) -> str:
    helpers = {helper.__name__: helper for helper in (url, count, exact, in_words, item_version)}
    return _OURS.get_template(template).render(helpers | values)
