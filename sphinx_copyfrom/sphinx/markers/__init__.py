"""The ``COPY-FROM:`` line and the ``copy-from`` directive."""
