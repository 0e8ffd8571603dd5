"""An account, who may sign on it, and its lockout."""
