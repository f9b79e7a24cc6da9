"""Calls a server through the client that openapi-python-client generated, and prints counts."""

import json
import sys

from generated_client import AuthenticatedClient, models
from generated_client.api.batches import create_batch, get_batch
from generated_client.api.monitors import create_monitor
from generated_client.api.runs import create_run, get_run
from generated_client.api.tasks import create_task

base_url, api_key, site_url = sys.argv[1:]
client = AuthenticatedClient(base_url, api_key, raise_on_unexpected_status=True)

attributes = models.TaskAttributes(url=site_url, limit=2)
task = create_task.sync(client=client, body=models.CreateTaskRequest(attributes=attributes))

run = create_run.sync(client=client, body=models.CreateRunRequest(url=site_url))
run = get_run.sync(run.id, client=client, wait=50)

batch = create_batch.sync(client=client, body=models.CreateBatchRequest(urls=[site_url]))

schedule = models.Schedule(cron="0 6 1 1 *")
monitor_request = models.CreateMonitorRequest(urls=[site_url], schedule=schedule)
monitor = create_monitor.sync(client=client, body=monitor_request)

counts = {
    "task_links": len(task.result.data.links),
    "run_links": len(run.result_data.links),
    "batch_total": get_batch.sync(batch.id, client=client).total,
    "monitor_sites": len(monitor.sites),
}
print(json.dumps(counts))
