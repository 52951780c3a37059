"""The subcommands of ``sphinx-copyfrom``. Each returns its exit status."""
