from stillhere.tasks.models.compiled import compiled


def test_a_kernel_that_has_nowhere_to_be_cached_still_compiles():
    # numba refuses to cache a function with no source file just as it does one it cannot write by.
    inverse = compiled(eval("lambda value: 1 / value"))
    assert inverse(0.0) == float("inf")
