"""Turn a figure into the picture that feedback shows.

IPython draws each figure twice, the first time to find what sticks out of it. Most have nothing
that does, and are drawn once here. One that the solution drew too is not drawn at all.
"""

import base64
import io
from collections.abc import Collection

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import print_figure
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from autograder import limits
from autograder.sandbox.kernel.figure_digest import digest_of
from autograder.sandbox.outputs import Drawing, sealed

RUN_LENGTHS = 3  # zlib's quickest strategy, and as tight as any on the flat colours of a plot


def _fits(figure: Figure, pixels: np.ndarray) -> bool:
    """Whether no ink reaches the edge, and no label or legend lies beyond it."""
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    if (edge != edge[0]).any() or edge[0, 3] < 255 or figure.subfigs or figure.artists:
        return False
    parts = [*figure.legends, *figure.texts]
    for axes in figure.axes:
        parts += [axes, axes.title, axes.xaxis.label, axes.yaxis.label, *axes.child_axes]
        parts += [*axes.texts, *axes.tables, *axes.artists, *filter(None, [axes.get_legend()])]
    boxes = (part.get_window_extent() for part in parts if part.get_visible())
    return all(figure.bbox.count_contains(box.get_points()) == 2 for box in boxes)


def png_of(figure: Figure) -> str | None:
    if figure.axes and isinstance(figure.canvas, FigureCanvasAgg):
        figure.canvas.draw()
        if _fits(figure, pixels := np.asarray(figure.canvas.buffer_rgba())):
            picture, saved = Image.fromarray(pixels).convert("RGB"), io.BytesIO()
            picture.save(saved, "png", compress_level=1, compress_type=RUN_LENGTHS)
            return base64.b64encode(saved.getvalue()).decode()
    return print_figure(figure, base64=True)


class Figures:
    """Takes over the shell's drawing of figures."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.shell, self.publisher = shell, shell.display_pub
        self.begin(Drawing.NONE, ())
        assert shell.display_formatter is not None
        shell.display_formatter.formatters["image/png"].for_type(Figure, self._png)
        pyplot.uninstall_repl_displayhook()  # it would draw each figure once more, unseen

    def begin(self, drawing: Drawing, known: Collection[str]) -> None:
        self.drawing, self.known = drawing, known
        self.recorded: dict[str, str] = {}

    def _png(self, figure: Figure) -> str | None:
        if self.drawing is Drawing.ALL or self.shell.display_pub is not self.publisher:
            return png_of(figure)  # a test may look at it, or at what was captured
        if self.drawing is Drawing.NONE:
            return None
        digest = digest_of(figure) if self.known or self.drawing is Drawing.RECORD else None
        if digest and sealed(digest) in self.known:
            return digest
        if self.drawing is Drawing.KNOWN:
            return None
        png = png_of(figure)
        room = limits.CELL_IMAGE_BYTES - sum(map(len, self.recorded.values()))
        if self.drawing is Drawing.RECORD and digest and png and len(png) < room:
            self.recorded[digest] = png
        return png
