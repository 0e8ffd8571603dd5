"""All the SQL, one module for each thing that is stored. Each function takes a connection and returns typed objects."""
