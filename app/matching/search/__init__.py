"""Finding the nearest among all customers' references."""
