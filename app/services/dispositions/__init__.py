"""Pay, hold or return: each item's disposition is kept true to its reviews, its contests and the policy."""
