"""The interactive figures, built into one page and worked in a browser."""

import gzip
import pickle
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression

from booktools.browser import chromium, serving
from booktools.execution import PACKAGE
from booktools.interactive.drawing import draw
from booktools.interactive.model import Axis, Control, Mark, label, load, names, typeset
from booktools.plain_markdown import Draft, UnknownConstructError, add_markdown
from booktools.preview import ROOT, build
from probbook import datasets
from tests.book.built import require_chromium

PAGE = "chapters/figures"
every_figure = pytest.mark.parametrize("name", names())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interactive")
    source = folder / "figures.md"
    source.write_text("# Figures\n" + "".join(f"\n```{{interactive}} {n}\n```\n" for n in names()))
    return build(source, folder)


@pytest.fixture(scope="module")
def visit(site):
    require_chromium()
    with serving(site) as url, chromium() as browser:

        def open_page(**options):
            page = browser.new_page(reduced_motion="reduce", **options)
            page.goto(f"{url}/{PAGE}.html", timeout=120_000)
            return page

        yield open_page


@pytest.fixture(scope="module")
def page(visit):
    return visit()


def box_of(page, name):
    return page.locator(f"#{label(name)}")


def shown(box):
    return box.evaluate(
        """box => ({
          readout: Object.fromEntries([...box.querySelectorAll('dt')]
            .map(term => [term.textContent, term.nextElementSibling.textContent])),
          paths: [...box.querySelectorAll('.marks path')].map(path => path.getAttribute('d')),
          settings: [...box.querySelectorAll('.setting')].map(text => text.textContent),
          spoken: [...box.querySelectorAll('input, select')]
            .map(input => input.ariaValueText ?? input.selectedOptions?.[0].text),
        })"""
    )


def assert_shows(seen, figure, frame):
    drawn = "".join(draw(mark, figure.x, figure.y) for mark in frame.marks)
    assert seen["paths"] == re.findall(r" d='([^']*)'", drawn)
    assert seen["readout"] == {name: typeset(value) for name, value in frame.readout.items()}


def choose(box, figure, setting):
    for control, value in zip(figure.controls, setting, strict=True):
        field = box.get_by_label(control.label, exact=True)
        (field.select_option if control.is_menu else field.fill)(str(control.values.index(value)))


@every_figure
def test_the_keyboard_reaches_the_frames_that_the_package_gives(page, name):
    figure, box = load(name), box_of(page, name)
    choose(box, figure, [control.start for control in figure.controls])
    places = [control.values.index(control.start) for control in figure.controls]
    box.get_by_label(figure.controls[0].label, exact=True).focus()
    for i, control in enumerate(figure.controls):
        forward = "ArrowDown" if control.is_menu else "ArrowRight"
        for key, places[i] in [("End", len(control.values) - 1), ("Home", 0), (forward, 1)]:
            page.keyboard.press(key)
            seen, chosen = shown(box), list(zip(figure.controls, places, strict=True))
            assert_shows(seen, figure, figure.frame(*(c.values[at] for c, at in chosen)))
            assert seen["settings"] == seen["spoken"] == [c.texts[at] for c, at in chosen]
        page.keyboard.press("Tab")
    assert figure.answer not in box.inner_text()
    page.keyboard.press("Enter")
    assert figure.answer in box.inner_text()


def shakespeare_loss(n, alpha):
    letters = np.array([ord(c) - 97 for c in datasets.load_shakespeare().lower() if c.isalpha()])
    theta = (np.bincount(letters[:n], minlength=26) + alpha) / (n + 26 * alpha)
    return -np.log(theta[letters[200_000:]]).mean()


def batting_error(strength):
    data = datasets.load_batting()
    predicted = (data.hits + strength * data.hits.mean() / 45) / (45 + strength)
    return np.sqrt(np.mean((predicted - data.later_hits / data.later_at_bats) ** 2))


def penguin_log_likelihood(slope, std):
    birds = datasets.load_penguins()
    x, y = birds.flipper_length, birds.body_mass
    return stats.norm.logpdf((y - y.mean()) / 1000, slope * (x - x.mean()) / 1000, std).sum()


def gentoo_weights(variance):
    birds = datasets.load_penguins()
    X = stats.zscore(np.c_[birds.bill_depth, birds.body_mass])
    model = LogisticRegression(C=variance, tol=1e-10).fit(X, birds.species == "Gentoo")
    return np.linalg.norm(model.coef_)


def mixture_quantile(u):
    def cdf(c):
        return stats.norm.cdf(c, [17.5, 22.5], 0.5**0.5) @ [0.3, 0.7]

    return optimize.brentq(lambda c: cdf(c) - u, 10, 30)


def own_weight(offset, gain):
    frequencies = 10_000 ** (-np.arange(0, 64, 2) / 64)
    scores = np.cos(np.outer(5 + offset - np.arange(6), frequencies)).sum(axis=1)
    return special.softmax(gain * scores / 8)[5]


def flight_std():
    cost = 400 * np.maximum(np.arange(109) - 100, 0)
    return np.sqrt(np.cov(cost, aweights=stats.binom.pmf(np.arange(109), 108, 0.9), ddof=0))


# A setting, an entry of the readout, and its value by a route that avoids probbook's maths.
ORACLES = {
    "attention-map": ((1, 4, "causal"), "On itself", lambda: own_weight(1, 4)),
    "base-rate": ((0.02, 0.1), "P(ill | positive)", lambda: 100 * 0.018 / (0.018 + 0.098)),
    "bell-curve": ((-1, 2), "P(X > 2)", lambda: stats.norm.sf(2, -1, 2)),
    "beta-posterior": (
        (0, "confident and wrong, Beta(32, 8)"),
        "95% credible interval",
        lambda: stats.beta.ppf(0.025, 32, 8),
    ),
    "cannon": ((30, 75), "Your shot lands at", lambda: 50),
    "conditional": ((2, -0.9), "Standard deviation given x₂", lambda: np.sqrt(1 - 0.81)),
    "covariance": (
        (2, 0.5, 0.6),
        "Density at the mean",
        lambda: stats.multivariate_normal.pdf([0, 0], cov=[[4, 0.6], [0.6, 0.25]]),
    ),
    "forget-gate": ((4,), "Left after 50 steps", lambda: special.expit(4) ** 50),
    "gaussian-mean": ((5, 0.5), "Posterior standard deviation", lambda: (5 / 2.25 + 4) ** -0.5),
    "inverse-transform": (
        (0.2, "a mixture, 30% worn and 70% new"),
        "The sample, Q(u)",
        lambda: mixture_quantile(0.2),
    ),
    "likelihood": ((20, 0.7), "θ = 0.5, relative to the peak", lambda: 0.5**20 / 0.7**14 / 0.3**6),
    "logistic-prior": ((10,), "Length of the weights", lambda: gentoo_weights(10)),
    "monte-carlo": ((400,), "Standard error, σ/√n", lambda: flight_std() / 20),
    "pooling": ((100,), "Error on the rest of the season", lambda: batting_error(100)),
    "regression": ((50, 0.4), "Log-likelihood", lambda: penguin_log_likelihood(50, 0.4)),
    "smoothing": ((200, 2), "Held-out NLL", lambda: shakespeare_loss(200, 2)),
    "temperature": ((2, 4), "P(B)", lambda: special.softmax([1, 0.5, 2])[1]),
    "threshold": ((2, 6, 0.5), "Threshold", lambda: 0.25),
    "vanishing-gradient": ((0.9, 0), "Length after 10 steps", lambda: 0.9**10),
}


def first_number(text):
    return re.search(r"-?[\d.]+", text.replace("−", "-").replace(",", ""))[0]


@every_figure
def test_the_readout_agrees_with_an_independent_calculation(page, name):
    setting, entry, oracle = ORACLES[name]
    box = box_of(page, name)
    choose(box, load(name), setting)
    number = first_number(shown(box)["readout"][entry])
    assert number == f"{oracle():.{len(number.partition('.')[2])}f}"


def test_marks_line_up_with_the_ticks(page):
    box = box_of(page, "cannon")
    choose(box, load("cannon"), (40, 45))
    places = box.evaluate(
        """box => {
          const path = box.querySelector('.marks .line');
          const top = path.getPointAtLength(path.getTotalLength() / 2)
            .matrixTransform(path.getScreenCTM());
          const tick = (text, anchor) => [...box.querySelectorAll(`[text-anchor=${anchor}]`)]
            .find(label => label.textContent === text)
            .previousElementSibling.getBoundingClientRect();
          const middle = (a, b) => (a + b + 1) / 2;
          return [
            top.x - middle(tick('40', 'middle').x, tick('60', 'middle').x),
            top.y - middle(tick('20', 'end').y, tick('30', 'end').y),
          ];
        }"""
    )
    assert places == pytest.approx([0, 0], abs=1.5)  # the flight peaks at (50, 25), in pixels


def reading(name, entry, *setting):
    return float(first_number(load(name).frame(*setting).readout[entry]))


def test_what_the_answers_claim_in_words():
    error = "Your mean squared error in angle"
    for hit in (9, 81):
        assert 1.7 < reading("cannon", error, 30, hit) / reading("cannon", error, 30, 45) < 2.3
    assert shakespeare_loss(50, 0.01) > shakespeare_loss(50, 100) > shakespeare_loss(50, 1)
    assert shakespeare_loss(5000, 0.01) < shakespeare_loss(5000, 100)
    strengths = load("pooling").controls[0].values
    assert min(strengths, key=batting_error) > 3 * 45
    assert 3 * 45 < max(strengths, key=lambda s: reading("pooling", "Log evidence", s)) < 10_000
    assert reading("logistic-prior", "Training accuracy", 1) == 100
    assert 0.2 < reading("vanishing-gradient", "Length after 50 steps", 1.3, 1) < 5
    faded = load("vanishing-gradient").frame(1.3, 4).marks[0].y[-1]
    assert 1e-5 < faded < 1e-3


@pytest.mark.parametrize("medium", ["no script", "print"])
def test_each_figure_has_a_still(visit, medium):
    page = visit(java_script_enabled=medium == "print")
    page.emulate_media(media="print" if medium == "print" else "screen")
    assert page.locator(".interactive :is(input, select):visible").count() == 0
    for name in names():
        figure, box = load(name), box_of(page, name)
        assert_shows(shown(box), figure, figure.still())
        assert box.get_by_role("img", name=figure.alt).is_visible()
        words = box.inner_text()
        assert figure.question in words
        assert (figure.answer in words) == (medium == "print")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_figures_are_accessible_and_fit_a_phone(visit, scheme):
    page = visit(color_scheme=scheme, viewport={"width": 360, "height": 740})
    assert page.locator("html").get_attribute("data-theme") == scheme
    found = Axe().run(page, context=".interactive")
    assert found.violations_count == 0, found.generate_report()
    outside = page.evaluate(
        """() => [...document.querySelectorAll('.interactive :is(text, span, dd, input, select)')]
          .filter(part => {
            const inner = part.getBoundingClientRect();
            const outer = part.closest('.interactive').getBoundingClientRect();
            return inner.width && (inner.left < outer.left || inner.right > outer.right);
          }).map(part => part.outerHTML)"""
    )
    assert outside == []


def test_working_a_figure_asks_for_nothing(visit):
    page, requests = visit(), []
    # A font is fetched when its first letter is laid out, and the tab's icon whenever Chromium
    # likes. On a busy machine either can come after the network has seemed idle.
    page.evaluate("() => Promise.allSettled([...document.fonts].map(font => font.load()))")
    page.context.set_offline(True)
    page.on("request", lambda request: requests.append(request.url))
    figure, box = load("bell-curve"), box_of(page, "bell-curve")
    choose(box, figure, (2, 2))
    assert_shows(shown(box), figure, figure.frame(2, 2))
    assert [url for url in requests if not url.endswith("/icon.svg")] == []


def test_no_figure_is_heavy(site):
    html = (site / f"{PAGE}.html").read_text("utf-8")
    frames = re.findall(r'<script type="application/json">(.*?)</script>', html)
    assert len(frames) == len(names())
    assert max(len(gzip.compress(text.encode())) for text in frames) < 150_000


def test_a_page_with_a_figure_is_read_again_when_the_package_changes(site):
    env = pickle.loads((site.parent / ".doctrees" / "environment.pickle").read_bytes())
    watched = {Path(env.srcdir, file).resolve() for file in env.dependencies[PAGE]}
    assert {*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.npz")} <= watched
    assert ROOT / "booktools/interactive/static/interactive.js" in watched


def test_each_figure_is_in_one_chapter():
    used = [
        re.findall(r"^```\{interactive\} (\S+)$", chapter.read_text("utf-8"), re.MULTILINE)
        for chapter in ROOT.glob("chapters/*.md")
    ]
    assert sorted(name for chapter in used for name in chapter) == sorted(names())
    assert sum(map(bool, used)) >= 13


def test_the_notebook_gets_the_question_and_a_link():
    draft = Draft(SimpleNamespace(link=lambda label: ("", f"https://book.test/#{label}")), {})
    add_markdown(draft, "```{interactive} cannon\n```")
    (cell,), figure = draft.cells, load("cannon")
    assert f"[{figure.title}](https://book.test/#interactive-cannon)" in cell.source
    assert figure.question in cell.source
    assert figure.answer not in cell.source
    with pytest.raises(UnknownConstructError, match="unknown figure canon"):
        add_markdown(draft, "```{interactive} canon\n```")


def test_mistakes_in_a_figure_are_explained():
    with pytest.raises(ValueError, match="not in its values"):
        Control("Mean", [0, 1], 0.5)
    axis = Axis("x", 0, 1, [])
    with pytest.raises(ValueError, match="NaN or infinite"):
        draw(Mark("line", "blue", [0, 1], [0, np.nan]), axis, axis)
