"""Pure judgements of answers: metrics, trust, the rules of selection, and the comparison of variants."""
