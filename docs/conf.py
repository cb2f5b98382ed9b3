"""Sphinx settings. Build the manual with ``make docs``."""

import sklearn_lssvm

project = "sklearn-lssvm"
release = sklearn_lssvm.__version__
copyright = "the sklearn-lssvm developers"

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
templates_path = ["_templates"]
exclude_patterns = ["_build", "_templates"]
default_role = "code"
myst_heading_anchors = 3

html_theme = "furo"
html_title = project

autodoc_typehints = "none"
numpydoc_show_class_members = False

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "ignore_pattern": r"demo\.py",
    "download_all_examples": False,
    "write_computation_times": False,
}
