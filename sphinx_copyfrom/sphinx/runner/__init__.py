"""How the commands build a real site: in a process of its own that cannot write in the project."""
