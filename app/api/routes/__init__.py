"""One module for each group of routes. A route's name is its operation id."""
