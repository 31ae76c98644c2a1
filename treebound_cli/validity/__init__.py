"""Is this a covariance matrix? The allowance, the factorisation and the witness."""
