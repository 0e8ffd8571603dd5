"""Error rates, calibration and generated signatures."""
