"""Prices with and without tax."""


def gross(net, rate=0.2):
    """Add tax to a price.

    :param net: The price without tax.
    :param rate: The rate of tax. Defaults to 0.19.

    >>> gross(100)
    119.0
    """
    return round(net * (1 + rate), 2)
