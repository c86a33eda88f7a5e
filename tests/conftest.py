import gc

import pytest
from labelled import is_drawn

from derive.proofs.budget import ALLOCATIONS_BETWEEN_COLLECTIONS
from derive.proofs.cache_folder import CacheFolder


@pytest.fixture(scope="session")
def library_cache(tmp_path_factory, worker_id):
    """One for the whole run, whichever process a test falls to."""
    own = tmp_path_factory.getbasetemp()
    return CacheFolder(str((own if worker_id == "master" else own.parent) / "library_cache"))


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not item.get_closest_marker("sampled") or is_drawn(item.name, 2)]


def pytest_collection_finish():
    """Tests call the prover outside `rare_collections`, and a full collection would go over all that was imported."""
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS // 3, *gc.get_threshold()[1:])
