import csv
import os
import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "your-data.md"


def test_the_guides_commands_run_and_name_the_new_recordings(real_data, tmp_path):
    (tmp_path / "cwru").symlink_to(real_data / "cwru")
    guide = GUIDE.read_text(encoding="utf-8")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, command in (("sh", ["bash", "-ec"]), ("python", [sys.executable, "-c"])):
        script = "\n".join(re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL))
        subprocess.run([*command, script], cwd=tmp_path, env=environment, check=True)
    predictions = csv.DictReader((tmp_path / "today.csv").read_text().splitlines())
    assert [row["label"] for row in predictions] == ["healthy", "inner", "outer"]
