"""Finding an example, splitting it into statements, and judging its run."""
