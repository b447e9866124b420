import pkgutil

import platctl


def test_no_module_has_the_name_of_a_function_that_its_import_would_hide():
    modules = {module.name for module in pkgutil.iter_modules(platctl.__path__)}
    assert not modules & set(platctl.__all__)
