"""Real ipyparallel clusters, on the loopback interface."""

import contextlib
import logging

import pytest

ipyparallel = pytest.importorskip("ipyparallel")


@pytest.fixture(scope="session")
def start_cluster(tmp_path_factory):
    @contextlib.contextmanager
    def start(*environments):
        """A client of an engine for each environment, numbered in that order."""
        cluster = ipyparallel.Cluster(
            profile_dir=str(tmp_path_factory.mktemp("profile")),
            controller_ip="127.0.0.1",
            controller_location="127.0.0.1",
            log_level=logging.ERROR,
        )
        # An engine counts as registered only at its first heartbeat.
        cluster.controller_args = [
            "--HeartMonitor.period=300",
            "--HeartMonitor.max_heartmonitor_misses=100",
        ]
        cluster.start_controller_sync()
        try:
            with cluster.connect_client_sync() as client:
                for id, environment in enumerate(environments):
                    launcher = cluster.config.LocalEngineSetLauncher
                    launcher.environment = environment
                    launcher.engine_args = [f"--IPEngine.id={id}"]
                    cluster.start_engines_sync(1, engine_set_id=str(id))
                client.wait_for_engines(len(environments), timeout=120, interactive=False)
                yield client
        finally:
            cluster.stop_cluster_sync()

    return start
