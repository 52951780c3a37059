"""What the processes that an example starts are given of ours."""
