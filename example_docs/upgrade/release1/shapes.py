"""Areas of plane shapes. This is the old release."""

import math

__version__ = "1.4.0"


def circle_area(radius):
    """Return the area of a circle.

    >>> round(circle_area(2.0), 2)
    12.57
    """
    return math.pi * radius**2


disc = circle_area


def rect(w, h):
    """Return the area of a rectangle.

    >>> rect(2.0, 3.0)
    6.0
    """
    return w * h


def square(side):
    """Return the area of a square."""
    return side * side
