"""What happened: events, totals and a dispute's evidence."""
