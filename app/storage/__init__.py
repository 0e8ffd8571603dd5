"""Tables, transactions and encryption."""
