"""The types of the API's requests, responses and webhook events. Objects are plain dicts."""

from ._generated import *  # noqa: F403
