"""What every part shares: findings, edits, settings and the baseline. It imports no other part."""
