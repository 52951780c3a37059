import os
import sys

sys.path.insert(0, os.path.abspath("../lib"))
extensions = ["sphinx_copyfrom"]
copyfrom_check_signatures = True
copyfrom_baseline = "baseline.txt"
copyfrom_libraries = {"shop": {"require": ">=1"}}
