import gc

import numpy  # noqa: F401  it brings OpenBLAS
import pytest
from threadpoolctl import ThreadpoolController

from fzip.common.blas import one_blas_thread
from fzip.common.imports import without_collecting


def test_the_callers_blas_threads_return_after_calls_that_overlap():
    openblas = ThreadpoolController().select(internal_api="openblas")
    if not openblas.info():
        pytest.skip("NumPy uses another library here")

    def thread_counts():
        return {library["num_threads"] for library in openblas.info()}

    with openblas.limit(limits=2):
        before = thread_counts()
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = thread_counts()
        second.__exit__(None, None, None)
        assert 2 in before and 1 in during and thread_counts() == before


def test_garbage_is_collected_again_after_an_import_that_fails():
    with pytest.raises(ImportError), without_collecting():
        assert not gc.isenabled()
        raise ImportError
    assert gc.isenabled()
