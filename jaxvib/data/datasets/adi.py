"""The SpectraQuest rig recorded by Analog Devices with a triaxial MEMS sensor."""

from jaxvib.data.datasets.archive import Archive
from jaxvib.data.entry import Entry, load_all
from jaxvib.data.recording import Recording
from jaxvib.errors import choose
from jaxvib.machines.catalogue import catalogue_orders

ARCHIVE = Archive(
    "adi",
    "https://github.com/analogdevicesinc/CbM-Datasets",
    "https://raw.githubusercontent.com/analogdevicesinc/CbM-Datasets/HEAD/"
    "SampleMotorDataLimerick/SpectraQuest_Rig_Data_Voyager_3/Data_ADXL356C/",
)
# A light and a heavy defect of each kind.
SPECIMENS = {"healthy": ("GoB",), "inner": ("LIR", "HIR"), "outer": ("LOR", "HOR"), "ball": ("LBF", "HBF")}


def recordings(sensor: str, *, root: str | None, speeds: tuple[int, ...], labels: tuple[str, ...]) -> list[Recording]:
    """Loaded runs with a straight, balanced, aligned shaft. The geometry is unpublished: an ER-10K fits."""
    channel = choose("an ADI sensor", sensor.upper(), {"X": 0, "Y": 1, "Z": 2})
    runs = [
        (label, code, rpm) for label in labels for code in choose("an ADI label", label, SPECIMENS) for rpm in speeds
    ]
    paths = ARCHIVE.paths([f"{rpm:04}_{code}_GS_BaLo_WA_11lb.Wfm.csv" for _, code, rpm in runs], root)
    return load_all(
        [
            Entry(path, channel, label, rpm=float(rpm), bearing=catalogue_orders("ER-10K"), asset=code)
            for path, (label, code, rpm) in zip(paths, runs, strict=True)
        ]
    )
