"""Turn an executed chapter into a notebook that reads cleanly in plain Jupyter."""

import ast

from nbformat import NotebookNode, v4

from booktools.plain_markdown import (
    Draft,
    Targets,
    UnknownConstructError,
    add_markdown,
    explained,
    inline,
)

CELL_TAGS = {"hide-input", "remove-cell", "remove-output"}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def _add_as_text(draft: Draft, cell: NotebookNode, alt: str) -> None:
    """A solution's code is not left runnable: Run All would replace the student's answer."""
    draft.write(f"```python\n{cell.source}\n```")
    for output in cell.outputs:
        data = output.get("data", {})
        if "image/png" in data:
            attachments = draft.solutions[-1].setdefault("attachments", {})
            name = f"figure-{len(attachments) + 1}.png"
            attachments[name] = {"image/png": data["image/png"]}
            draft.write(f"![{alt}](attachment:{name})")
        else:
            draft.write(f"```text\n{(output.get('text') or data['text/plain']).rstrip()}\n```")


def _add_code(draft: Draft, cell: NotebookNode) -> None:
    tags, display = set(cell.metadata.get("tags", [])), cell.metadata.get("mystnb", {})
    if unknown := tags - CELL_TAGS | set(display) - {"image", "figure"}:
        raise UnknownConstructError(f"the cell option {min(unknown)}")
    if "remove-cell" in tags:
        return
    alt = display.get("image", {}).get("alt", "")
    if draft.in_solution:
        _add_as_text(draft, cell, alt)
    else:
        added = draft.add_code(cell.source)
        for output in cell.outputs:
            if "image/png" in output.get("data", {}):
                output.data["text/plain"] = output.metadata["alt"] = alt
            if "execution_count" in output:
                output.execution_count = added.execution_count
        added.outputs = cell.outputs
    if figure := display.get("figure"):
        with explained("a figure without both a name and a caption"):
            name, caption = figure["name"], figure["caption"]
        draft.write(f"**Fig. {draft.number('figure', name)}.** {inline(draft, caption)}")


def _quoted_numbers(chapter: NotebookNode) -> dict[str, str]:
    """What the cells passed to `probbook._page.quote`."""
    return {
        scrap.name: str(ast.literal_eval(output.data[f"{scrap.mime_prefix}text/plain"]))
        for cell in chapter.cells
        for output in cell.get("outputs", [])
        if (scrap := output.get("metadata", {}).get("scrapbook"))
    }


def convert(chapter: NotebookNode, targets: Targets, preface: str) -> NotebookNode:
    """Return the download for an executed chapter, with `preface` under its title."""
    draft = Draft(targets, _quoted_numbers(chapter))
    for cell in chapter.cells:
        if cell.cell_type == "markdown":
            add_markdown(draft, cell.source)
        elif cell.cell_type == "code":
            _add_code(draft, cell)
        else:
            raise UnknownConstructError(f"a {cell.cell_type} cell")
    title, _, opening = draft.cells[0].source.partition("\n")
    draft.cells[0].source = f"{title}\n\n{preface}\n{opening}"
    if draft.solutions:
        draft.start_cell(
            "## Solutions\n\nTry each exercise first, then click to unfold its solution."
        )
    cells = draft.cells + draft.solutions
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # random ids would make every build differ
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return v4.new_notebook(cells=cells, metadata=metadata)
