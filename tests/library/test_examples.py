"""Every example in a docstring runs as a reader would copy it, with nothing imported."""

import doctest
import importlib
import pkgutil

import matplotlib.pyplot as plt
import pytest

import probbook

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
def test_example_runs_in_an_empty_namespace(example):
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    result = runner.run(example, out=report.append)
    plt.close("all")
    assert not result.failed, "".join(report)
