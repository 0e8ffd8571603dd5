"""What the API takes and gives, where no use case has the same model."""
