import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from sklearn_lssvm.runtime.kernels import run_in_ranges
from sklearn_lssvm.solver import Rows


def with_ones(matrix, intercept):
    return np.column_stack([matrix, np.ones((len(matrix), int(intercept)))])


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, bool, np.int64])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("intercept", [False, True])
def test_scores_equal_the_matrix_product_at_every_row_length(dtype, form, intercept):
    rng = np.random.default_rng(0)
    for n_columns in range(1, 26):
        matrix = (rng.integers(256, size=(5, n_columns)) * rng.integers(2, size=n_columns)).astype(
            dtype
        )
        weights = rng.normal(size=(n_columns, n_columns + intercept))
        rows, expected = Rows.of(form(matrix), intercept=intercept), with_ones(matrix, intercept)
        assert_allclose(rows.scores(weights), expected @ weights.T, atol=1e-9)
        assert_allclose(rows.scores(weights[0]), expected @ weights[0], atol=1e-9)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_sums_add_up_the_chosen_rows_without_overflow(form):
    matrix = np.array([[200, 0], [100, 1], [0, 7]], np.uint8)
    rows = Rows.of(form(matrix), intercept=True)
    sums = rows.sums(np.array([0, 1, 2]), np.array([0, 2, 2, 3]), np.array([1.0, 1.0, 0.5]))
    assert_allclose(
        sparse.csr_array(sums.matrix()).toarray(), [[300, 1, 2], [0, 0, 0], [0, 3.5, 0.5]]
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, bool])
def test_native_types_are_not_copied(dtype):
    matrix = np.ones((3, 4), dtype)
    assert np.shares_memory(Rows.of(matrix).data, matrix)
    matrix = sparse.csr_array(matrix)
    assert np.shares_memory(Rows.of(matrix).data, matrix.data)


def test_repeated_sparse_entries_are_summed_in_a_copy():
    matrix = sparse.csr_array(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert Rows.of(matrix).data.tolist() == [2.0, 5.0]
    assert matrix.data.tolist() == [1.0, 2.0, 4.0]


@pytest.mark.parametrize("n_threads", [1, 3])
@pytest.mark.parametrize("work", [50, np.cumsum([0, 0, 900, *range(47), 0])])
def test_ranges_cover_each_sample_once(work, n_threads):
    def visit(begin, end, visits):
        visits[begin:end] += 1
        ranges.append((begin, end))

    visits, ranges = np.zeros(50), []
    run_in_ranges(visit, work, 1e7, n_threads, visits)
    assert (visits == 1).all()
    assert len(ranges) > 1
