from ._drivers import Driver
from ._resource import Call, Resource
from ._steps import Steps
from ._transport import to_path_segment
from .types import CreatedKey, CreateKeyRequest, KeyList, Success


class Keys[D: Driver](Resource[D]):
    """`client.keys`: the workspace's API keys. Needs the `keys:manage` scope."""

    @Call
    def list(self) -> Steps[KeyList]:
        return self._transport.get("/keys")

    @Call
    def create(self, request: CreateKeyRequest) -> Steps[CreatedKey]:
        """Only this response contains the secret, so the request is not retried if it is lost."""
        return self._transport.post("/keys", request, idempotent=False)

    @Call
    def revoke(self, key_id: str) -> Steps[Success]:
        return self._transport.delete(f"/keys/{to_path_segment(key_id)}")
