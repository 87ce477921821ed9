"""From stored judgments to results, flags and standings."""
