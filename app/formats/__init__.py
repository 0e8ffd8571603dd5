"""Files that banks exchange: X9 cash letters, archives and their manifests. No database, no clock."""
