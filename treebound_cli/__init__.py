"""A calculator for the variance of averaged trees and for bounds on a tree's risk."""

__version__ = "0.2.0"
