"""Every example in a docstring runs as a reader would copy it, with nothing imported."""

import doctest
import importlib
import pkgutil
import sys

import matplotlib.pyplot as plt
import pytest
from tqdm import tqdm

import probbook
from probbook.neural import _progress

MODULES = [module.name for module in pkgutil.walk_packages(probbook.__path__, "probbook.")]
EXAMPLES = [
    found
    for name in MODULES
    for found in doctest.DocTestFinder().find(importlib.import_module(name), globs={})
    if found.examples
]


def test_the_examples_are_found():
    names = {example.name for example in EXAMPLES}
    assert {"probbook.distributions.gaussian.Gaussian.fit", "probbook.plots.diagrams"} <= names


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_example_runs_in_an_empty_namespace(example, monkeypatch):
    # On a busy machine a training example would last long enough to show its progress bar.
    monkeypatch.setattr(_progress, "tqdm", lambda steps, **options: tqdm(steps, disable=True))
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    result = runner.run(example, out=report.append)
    plt.close("all")
    assert not result.failed, "".join(report)
