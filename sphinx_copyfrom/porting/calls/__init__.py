"""Recording calls, running code in a library, and comparing the values that come back."""
