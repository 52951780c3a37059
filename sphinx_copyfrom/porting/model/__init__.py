"""What the porting checks share: requests, results, and the words that readers get."""
