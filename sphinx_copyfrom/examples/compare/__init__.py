"""Whether two outputs agree, and what differs where they do not."""
