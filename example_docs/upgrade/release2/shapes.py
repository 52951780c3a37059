"""Areas of plane shapes. This is the current release."""

import math

__version__ = "2.0.0"


def circle_area(radius):
    """Return the area of a circle.

    >>> round(circle_area(2.0), 2)
    12.57
    """
    return math.pi * radius**2


def rectangle_area(width, height):
    """Return the area of a rectangle.

    >>> rectangle_area(2.0, 3.0)
    6.0
    """
    return width * height
