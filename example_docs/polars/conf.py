project = "From pandas to polars"
extensions = ["sphinx_copyfrom"]

copyfrom_libraries = {
    "pandas": {"setup": "import numpy as np, pandas as pd"},
    "polars": {"setup": "import polars as pl"},
}
