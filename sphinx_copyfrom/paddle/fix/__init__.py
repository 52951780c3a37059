"""Fix a mapping page as the site's rule book asks: the whole change, or none."""
