project = "飞桨示例"
language = "zh_CN"
extensions = ["sphinx_copyfrom.paddle", "myst_parser"]

copyfrom_libraries = {"paddle": {"require": ">=3.3"}}
