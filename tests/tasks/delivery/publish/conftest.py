import secrets
import signal
from dataclasses import dataclass, field

import httpx
import pytest
from pyarrow.fs import S3FileSystem

from support.servers import HOST, free_port, program, running, server_folder


@dataclass(frozen=True)
class S3:
    address: str
    user: str = "admin"
    password: str = field(default_factory=lambda: secrets.token_hex(12))

    def environment(self):
        return {
            "AWS_ENDPOINT_URL": f"http://{self.address}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": self.user,
            "AWS_SECRET_ACCESS_KEY": self.password,
        }

    def connect(self):
        return S3FileSystem(
            access_key=self.user,
            secret_key=self.password,
            region="us-east-1",
            scheme="http",
            endpoint_override=self.address,
            allow_bucket_creation=True,
        )

    def new_bucket(self):
        name = f"site-{secrets.token_hex(4)}"
        self.connect().create_dir(name)
        return name

    def answers(self):
        try:
            return httpx.get(f"http://{self.address}/minio/health/cluster").is_success
        except httpx.TransportError:
            return False


@pytest.fixture(scope="session")
def s3():
    """A real MinIO server on loopback."""
    minio = program("minio", "minio-server")
    server = S3(f"{HOST}:{free_port()}")
    with server_folder() as folder, pytest.MonkeyPatch.context() as patch:
        # Or Arrow's client would ask the cloud's metadata service where it is.
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        options = [
            f"HOME={folder}",
            f"MINIO_ROOT_USER={server.user}",
            f"MINIO_ROOT_PASSWORD={server.password}",
            "MINIO_UPDATE=off",
            "MINIO_BROWSER=off",
        ]
        command = ["env", *options, minio, "server", "--quiet", "--address", server.address, "data"]
        with running(command, folder, server, signal.SIGKILL):
            yield server
