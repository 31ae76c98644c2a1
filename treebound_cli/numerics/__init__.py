"""Certified arithmetic, digits, quantiles, roots and streaming sums. It knows no trees."""
