"""The Sphinx front end. Only folders of this name import Sphinx or docutils."""
