import base64
import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from autograder.sandbox.kernel.figures import png_of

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
