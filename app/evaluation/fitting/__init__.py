"""What `countersign calibrate` fits."""
