"""Every tuned number that decides a verdict."""

import math
from dataclasses import asdict, dataclass

from jaxvib.errors import InputError

_SEARCHED = ("slip", "speed_error")  # The work grows with these.


@dataclass(frozen=True)
class Thresholds:
    """The numbers that decide a verdict. A model stores those with which it was made.

    The defaults were set by trial on the CWRU, HIT-SM, ADI and PHM09 rigs and on simulated ones, all in view. Only
    `min_depth` was also checked on a rig left out. A comment in the source explains each, and a share is of 1.

    >>> stricter = Thresholds(min_depth=0.2)
    >>> stricter.min_depth, stricter.slip
    (0.2, 0.02)
    """

    # What a recording must offer. A fault may be named from less than it takes to rule one out.
    min_revolutions: float = 10
    revolutions_to_clear: float = 16
    bandwidth_to_clear_hz: float = 2000  # Impacts ring in a structure's resonances, which seldom lie lower.
    bandwidth_to_clear_bpfi: float = 6  # The same, in multiples of the inner race's rate.

    # The shaft.
    speed_error: float = 0.07  # The share by which a stated speed may be off.
    speed_change_db: float = 12  # How much better a speed that far off must fit than the stated one.
    speed_precision: float = 0.002  # The share by which the refined speed may be off.
    rotation_tolerance: float = 0.015  # How near, as a share, a line must lie to a shaft harmonic to show rotation.
    rotation_significance: float = 1  # A comb this significant shows rotation by itself.
    resonance_db: float = 6  # With no such line, a spectrum with no peak this high is that of a machine at rest,
    resting_g: float = 0.005  # and so is one with less RMS acceleration than this,
    resting_mm_s: float = 0.15  # and less velocity.
    drift_share: float = 0.6  # A velocity with this share of its power in no line and at the lowest rates is in doubt.
    imbalance_share: float = 0.5  # The least share of the velocity's power at 1x, for imbalance;
    misalignment_share: float = 0.22  # at 2x, for misalignment;
    looseness_share: float = 0.008  # and at each of five further whole or half orders, for looseness.
    strong_db: float = 40  # Where the level is not known, the height of such a line that is noted.

    # Impacts that are no bearing's.
    knock_significance: float = 1.3  # The height of most harmonics of a slow knock, over the dB that chance gives.
    knock_scatter_db: float = 9  # How far one of them may overtop its neighbours.
    grid_ratio: float = 2.5  # A bearing's comb so many times as deep may have made the knock's lines itself.
    knock_depth: float = 0.15  # The depth from which it is worth a look.
    supply_slip: float = 0.04  # An inverter's lines lie up to this share above even orders,
    supply_kurtosis: float = 3  # and add no more excess kurtosis than this.
    distinct_rise: float = 10  # The rise in a passage's fourth moment that marks a change in the machine.
    tooth_db: float = 20  # The height of most harmonics of a knock once a turn,
    tooth_depth: float = 0.14  # and their depth, for a damaged tooth.
    tooth_share: float = 0.75  # The share of both that is worth a look, and enough beside a bearing's fault.
    tooth_isolation_db: float = 2  # A harmonic at a race's rate that overtops the rest by this may be the race's.
    blind_db: float = 16  # With no speed, the height
    blind_depth: float = 0.2  # and the depth of any comb that is an alert.
    mesh_share: float = 0.4  # Or the share of a high velocity's power at its mesh and the sidebands.

    # A bearing's combs of lines.
    slip: float = 0.02  # The share by which a rate may differ from the geometry's.
    significance: float = 1.55  # A comb's least height, in multiples of the dB that chance gives.
    min_depth: float = 0.125  # Its least depth of modulation.
    firm_db: float = 13  # A comb this high
    firm_depth: float = 0.075  # needs only this depth,
    firm_isolation_db: float = 7  # if it stands so far over the lines a turn away. One
    tall_db: float = 18  # this high
    tall_depth: float = 0.04  # needs only this depth.
    watch_db: float = 9  # One that is no fault is worth a look from this height,
    watch_depth: float = 0.1  # and this depth;
    watch_tall_db: float = 14  # or from this height alone.
    further_depth: float = 0.1  # A second fault's least depth,
    further_share: float = 0.3  # its least share of the first one's,
    further_significance: float = 0.5  # and its least significance.
    cage_lead: float = 0.007  # A cage lags: a knock this share faster is no cage's.
    cage_share: float = 0.65  # The share of the cage rate's low harmonics' depth that a cage's high ones have.
    cage_preference: float = 1.3  # A cage's harmonics include the outer race's, so it wins where the two are close.
    isolation_db: float = 4  # By which a comb overtops its neighbours, unlike the harmonics of a knock once a turn.
    hidden_margin: float = 0.5  # The margin of lines at a fault's rate that lie on shaft or mains harmonics.
    odd_significance: float = 0.7  # A comb at no known rate is worth a look from this significance,
    odd_margin: float = 0.05  # and an alert from this margin.
    impulsive_kurtosis: float = 2.2  # The excess kurtosis of impacts that are worth a look,
    sparse_kurtosis: float = 20  # and of those beside which any significant lines are.

    # The confidence is a logistic function of the margin.
    confidence_offset: float = 0.5
    confidence_slope: float = 3

    # A baseline.
    unchanged_db: float = 3  # Lines within this of a known-good record's are no fault.
    risen_db: float = 6  # Faint lines that have risen by this are one,
    risen_significance: float = 0.5  # if they are this significant.
    baseline_confidence: float = 0.8  # In a label that the baseline changed.

    # The anchored method. Its costs are negative log-likelihoods.
    log_spectrum_weight: float = 1
    envelope_spectrum_weight: float = 1
    order_spectrum_weight: float = 2
    same_path_distance: float = 0.2  # Log spectra farther apart come by different paths, and say little of the fault.
    presence_slope: float = 6  # From a margin to the log-odds that a fault's lines are there.
    stray_presence: float = 0.03  # The chance that lines are found where they should not be,
    shown_presence: float = 0.8  # where they should,
    hidden_presence: float = 0.3  # where a ball or a cage is damaged,
    other_presence: float = 0.2  # and at most, where another part is.
    healthy_bonus: float = 0.8  # Most machines are healthy, so a fault must match better by this.
    convincing_cost: float = -3.6  # A worse match is no reason to name a fault that shows no lines.
    unrelated_cost: float = -3.0  # Where no lines speak for any name, a worse match names nothing.
    compound_cost: float = 0.3  # Of a compound that the source never showed.
    contradiction_cost: float = 2.2  # `unknown` wins where the lines contradict every name by more.
    novelty_margin: float = 1.2  # Over the usual cost between classes: a worse match on a known machine is news.
    sharing_cost: float = 1.5  # For two groups that differ at one speed to share a name.
    mix_cost: float = 4  # The most for a group to take a class past its share of a declared mix.
    same_speed: float = 1.05  # The ratio within which speeds count as one.
    group_scatters: float = 0.4  # How far apart two long segments of one group lie, in their scatters,
    group_sampling: float = 1.5  # and how much farther for each, over its number of windows.
    familiar_scatters: float = 4  # How far from an anchor a window takes its name.
    temperature: float = 0.2  # From costs to probabilities.

    # An adaptation is trusted if each check reaches this share.
    trusted_share: float = 0.9

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            low, high = (0, 0.5) if name in _SEARCHED else (-math.inf if name.endswith("_cost") else 0, math.inf)
            if not low < value < high:
                raise InputError(f"the threshold {name} cannot be {value}: give a number between {low} and {high}")
