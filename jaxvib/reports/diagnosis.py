"""The evidence for a bearing diagnosis."""

from markupsafe import Markup

from jaxvib.diagnosis.finding import Finding


def evidence_svg(finding: Finding) -> Markup:
    """The envelope spectrum as a small inline picture. Empty where the finding has none."""
    if finding.envelope is None:
        return Markup()
    points = " ".join(f"{x},{40 - y:.0f}" for x, y in enumerate(finding.envelope.db.clip(0, 40)))
    return Markup(
        '<svg viewBox="0 0 {} 40" width="640" height="120" preserveAspectRatio="none">'
        '<polyline points="{}" fill="none" stroke="#333" vector-effect="non-scaling-stroke"/></svg>'
    ).format(len(finding.envelope.db), points)
