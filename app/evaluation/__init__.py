"""Error rates, and the fitting of a calibration."""
