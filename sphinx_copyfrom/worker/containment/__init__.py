"""What an example may change, reach and read, and the means that hold it to that."""
