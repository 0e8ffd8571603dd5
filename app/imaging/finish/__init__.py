"""What is done to a signature once it is found: dust, outline and the quality gate."""
