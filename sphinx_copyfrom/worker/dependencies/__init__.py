"""What a result depends on: the imports, files and code that a job used."""
