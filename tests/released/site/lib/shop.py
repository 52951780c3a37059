def total(prices, tax=0):
    """
    >>> total([1, 2])
    4
    """
    return sum(prices) + tax


def cheapest(prices):
    """
    >>> cheapest([])
    0
    """
    return min(prices)


def count(prices, strict=False):
    """
    >>> count([1, 2])
    2
    """
    return len(prices)


def size(items, strict=True):
    return len(items)
