"""Work out the types along an expression, and ask the live classes for its attributes."""
