project = "shapes"
extensions = ["sphinx_copyfrom"]
copyfrom_check_all = True
copyfrom_libraries = {
    "shapes": {"path": "../release2"},
    "shapes@1": {"path": "../release1"},
}
