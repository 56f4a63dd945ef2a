import nbformat
import pytest
from nbclient import NotebookClient

from tests.docs.pages import ROOT


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_tables_and_a_figure(path, checkout):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear the outputs before you commit."
    NotebookClient(notebook, timeout=600, startup_timeout=300).execute(cwd=checkout)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    tables = [each["text/html"] for each in shown if "text/html" in each]
    assert tables and all("<td>" in table for table in tables)
    assert sum("image/png" in each for each in shown) == 1
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
