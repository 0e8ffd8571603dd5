"""Whatever one person proposes and another approves."""
