"""The site is public. The Pages workflow runs this file before it uploads anything."""

import io
import re
import sys
import zipfile

import pytest

from autograder.commands.audit.leaks import Secrets, secrets_of
from autograder.course import Course
from autograder.preparation.loading import load
from tests.book.built import PAGES, PUBLISHED, ROOT, SITE, files_of, soup

pytestmark = pytest.mark.usefixtures("site")
ASSIGNMENTS = sorted(path.parent.name for path in ROOT.glob("solutions/*/checks"))


@pytest.fixture(scope="module")
def contents():
    """The name and bytes of every file, those inside archives included."""
    found = {str(path.relative_to(SITE)): path.read_bytes() for path in files_of(SITE)}
    for name in [name for name in found if name.endswith((".whl", ".zip"))]:
        with zipfile.ZipFile(io.BytesIO(found[name])) as archive:
            found |= {f"{name}/{member}": archive.read(member) for member in archive.namelist()}
    return found


def holding(contents, text):
    return [name for name, content in contents.items() if text in name or text.encode() in content]


def test_no_passage_of_a_solution_or_hidden_check():
    course, secrets = Course(ROOT), {}
    for name in course.assignments():
        secrets |= secrets_of(load(course, name))
    assert secrets
    assert list(Secrets(secrets).in_files(SITE)) == []


def test_no_path_of_the_build_machine(contents):
    for path in {f"{ROOT}/", f"{sys.prefix}/", "/ipykernel_"}:
        assert holding(contents, path) == []
    # The browser's Python has such a folder of its own.
    named = holding(contents, "/site-packages/")
    assert [name for name in named if not name.startswith("_static/python/")] == []


def test_unpublished_assignments_are_nowhere(contents):
    for name in set(ASSIGNMENTS) - set(PUBLISHED):
        assert holding(contents, name) == []
    offered = {path.name.split(".")[0] for path in SITE.glob("downloads/assignments/*")}
    assert offered == set(PUBLISHED)


def test_published_assignments_are_the_students_copies(contents):
    assert len(soup("pages/assignments").select("table.assignments a[download]")) == len(PUBLISHED)
    for name in PUBLISHED:
        for released in (ROOT / "classroom" / "release" / name).glob("*.ipynb"):
            (served,) = [content for path, content in contents.items() if released.name in path]
            assert served == released.read_bytes()


def test_no_page_offers_the_repository_or_the_sources():
    assert not list(SITE.glob("_sources/**/*.*"))
    for page in PAGES:
        links = [link["href"] for link in soup(page).select("a[href]")]
        hosted = [link for link in links if re.search(r"//(www\.)?(github|gitlab)\.com", link)]
        # The credits link to the repositories that the data came from.
        assert [link for link in hosted if page != "pages/data" or "probbook" in link] == []
