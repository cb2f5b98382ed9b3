"""CCCP, cutting planes and the dual QP. Problems import only what is listed here."""

from sklearn_lssvm.solver.cutting_planes import NSlack
from sklearn_lssvm.solver.planes import Planes
from sklearn_lssvm.solver.problem import Problem
from sklearn_lssvm.solver.rows import NATIVE_DTYPES, Rows, row_scores

__all__ = ["NATIVE_DTYPES", "NSlack", "Planes", "Problem", "Rows", "row_scores"]
