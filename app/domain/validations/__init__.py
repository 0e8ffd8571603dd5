"""From a signature to a verdict, and from the verdicts to a decision."""
