import pytest
from dask.distributed import Client, LocalCluster


def local_cluster(**options):
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        **options,
    )


@pytest.fixture(scope="package")
def client():
    """Two workers in this process, which talk over loopback and so must pickle what they send."""
    with local_cluster(processes=False, protocol="tcp://") as cluster, Client(cluster) as client:
        yield client
