"""What users import is documented, and the configs are where the defaults live."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import jaxvib
from jaxvib.cli.configs import read_config, split_methods
from jaxvib.presets import named_config
from jaxvib.presets.recipes import METHODS

CONFIGS = Path(__file__).parents[1] / "configs"
METHODS_OF = {"Model": "predict stream save", "Rig": "record domains", "Machine": "fitted_with"}
PUBLIC = {name: getattr(jaxvib, name) for name in jaxvib.__all__ if not inspect.ismodule(getattr(jaxvib, name))}
PUBLIC |= {f"{cls}.{x}": getattr(PUBLIC[cls], x) for cls, names in METHODS_OF.items() for x in names.split()}


@pytest.mark.parametrize("name", PUBLIC)
def test_each_public_name_has_an_example_and_explains_its_parameters(name):
    thing = PUBLIC[name]
    assert ">>>" in thing.__doc__
    explained = "\n".join(inspect.getdoc(each) for each in getattr(thing, "__mro__", [thing])[:2]).partition(">>>")[0]
    if thing not in (jaxvib.InputError, jaxvib.Thresholds):
        parameters = set(inspect.signature(thing).parameters) - {"self", "parent", "name", "network"}
        assert [each for each in parameters if not re.search(rf"`{each}`|\b{each}:", explained)] == []


@pytest.mark.parametrize("method", METHODS)
def test_a_number_changed_in_a_copy_of_a_config_file_takes_effect(method, tmp_path):
    key = "windows.revolutions" if method == "anchored" else "optimizer.learning_rate"
    text, count = re.subn(rf'"{key}": [\d.e-]+', f'"{key}": 8.0', (CONFIGS / f"{method}.py").read_text(), count=1)
    (tmp_path / "copy.py").write_text(text)
    assert (count, read_config(f"{tmp_path / 'copy.py'}:cwru", [])[key]) == (1, 8)
    (tmp_path / "copy.py").write_text(text.replace(key, f"{key}z", 1))
    with pytest.raises(jaxvib.InputError, match="has no setting"):
        read_config(str(tmp_path / "copy.py"), [])


@pytest.mark.parametrize("joint", [",", "+"])
def test_presets_join_alike_everywhere(joint):
    spec = f"uctl:paper{joint}anchor"
    assert split_methods(f"jan,{spec},dann") == ["jan", spec, "dann"]
    for config in (read_config(spec, []), named_config(spec, with_data=False)):
        assert (config.anchor, config.network.swin.width) == (True, 128)


@pytest.mark.parametrize("labels", ["healthy,inner+gear", "(healthy, inner+gear)", "('healthy','inner+gear')"])
def test_a_list_of_words_on_the_command_line(labels):
    assert read_config("uctl", [f"--config.data.labels={labels}"]).data.labels == ("healthy", "inner+gear")


def test_a_model_stores_its_thresholds_and_judges_by_them(tmp_path):
    source, target = jaxvib.Rig().domains(["healthy", "inner"])
    usual = jaxvib.adapt(source, target).predictor
    lax = jaxvib.Thresholds(min_depth=9.0)
    jaxvib.Model(type(usual)(dataclasses.replace(usual.anchors, thresholds=lax), usual.windowing)).save(tmp_path / "m")
    stored = jaxvib.load(tmp_path / "m")
    assert stored.predictor.thresholds == lax
    found = [model.predict(target[1])[0].bearing_faults for model in (jaxvib.Model(usual), stored)]
    assert found == [("inner",), ()]
    with pytest.raises(jaxvib.InputError, match="slip cannot be"):
        jaxvib.Thresholds(slip=1e9)
