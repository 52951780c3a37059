"""Read, compare and rewrite signatures and parameter lists, for the checks that share them."""
