"""What the library knows about a name: its object, source, signatures and members."""
