from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"


@pytest.mark.parametrize(
    ("name", "shown"),
    [("quick_start", "'verdict': 'trusted'"), ("your_recordings", "pump1.wav | inner"), ("sweep", "class_ami: ")],
)
def test_a_notebook_runs_at_small_size(name, shown, tmp_path):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("QUICK = False", "QUICK = True")
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any(shown in str(output.get("text") or output.get("data", {}).get("text/plain")) for output in outputs)
