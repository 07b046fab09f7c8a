import base64
import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from autograder.course import Course
from autograder.sandbox.kernel.figures import png_of
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outputs import Drawing
from autograder.sandbox.runner import Step, run_notebook

CHANGES = {
    "nothing": lambda axes: None,
    "legend outside": lambda axes: axes.legend(["line"], loc=(1.4, 0)),
    "label outside": lambda axes: axes.set_xlabel("far below", labelpad=90),
    "long ticks": lambda axes: axes.set_xticks(
        [0, 1], ["a very long label indeed"] * 2, rotation=90
    ),
    "note outside": lambda axes: axes.text(2, 0.5, "aside", transform=axes.transAxes),
}


def inked_size(png):
    left, top, right, bottom = ImageOps.invert(Image.open(io.BytesIO(png)).convert("RGB")).getbbox()
    return np.array([right - left, bottom - top])


@pytest.mark.parametrize("change", CHANGES)
def test_nothing_is_cut_off(change):
    FigureCanvasAgg(figure := Figure())
    (axes := figure.subplots()).plot([0, 1])
    CHANGES[change](axes)
    ours = inked_size(base64.b64decode(png_of(figure)))
    figure.savefig(whole := io.BytesIO(), bbox_inches="tight")
    assert np.abs(ours - inked_size(whole.getvalue())).max() <= 2


PLOT = "import matplotlib.pyplot as plt\nplt.plot([0.3, 0.7 {}]);"


def test_only_the_same_figure_gets_the_solutions_picture(tmp_path):
    with Launcher(Course(tmp_path), []) as launcher:
        key = run_notebook(launcher, {}, [Step(PLOT.format(""), drawing=Drawing.RECORD)]).cells[0]
        (digest,) = key.figures
        assert key.outputs == [("image/png", key.figures[digest])]

        def is_reused(source):
            step = Step(source, figures={digest: "U0FNRQ=="})
            ((_, picture),) = run_notebook(launcher, {}, [step]).cells[0].outputs
            return picture == "U0FNRQ=="

        assert is_reused(PLOT.format("+ 1e-15"))
        for change in ("plt.title('a');", "plt.rc('font', family='serif')", "plt.xlim(0, 2);"):
            assert not is_reused(PLOT.format("") + change)
        assert not is_reused(PLOT.format("+ 1e-6"))
        assert not is_reused("display({'image/png': get_ipython().figures.known[0]}, raw=True)")
