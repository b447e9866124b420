import scipy.linalg  # noqa: F401  (it brings a BLAS of its own)
from threadpoolctl import ThreadpoolController

from platctl.numerics.threads import one_blas_thread


def test_the_limit_lasts_until_its_last_user_leaves():
    blas = ThreadpoolController().select(user_api="blas")
    first, second = one_blas_thread(), one_blas_thread()
    with blas.limit(limits=3):
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert all(library["num_threads"] == 1 for library in blas.info())
        assert all(library["num_threads"] == 3 for library in blas.info())
