"""Writing the formats that take more than one call, and reading any back."""

from contextlib import contextmanager

import h5py
import numpy as np
import pyuff


@contextmanager
def mat73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        yield file
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_mat73(path, datasets):
    with mat73(path) as file:
        for name, options in datasets.items():
            file.create_dataset(name, **options).attrs["MATLAB_class"] = np.bytes_("double")


def write_uff(path, functions, rate, binary):
    for name, values, kind in functions:
        function = pyuff.prepare_58(
            binary=binary, func_type=kind, id1=name, data=values, x=np.arange(len(values)) / rate, rsp_node=1,
            rsp_dir=1, ref_node=1, ref_dir=1, abscissa_spacing=1, abscissa_spec_data_type=17,
            ordinate_spec_data_type=12, orddenom_spec_data_type=0,
        )  # fmt: skip
        pyuff.UFF(str(path)).write_sets(function, mode="add")


def columns(file):
    return np.array([np.concatenate([block.samples for block in c.blocks()]) for c in file.channels]).T
