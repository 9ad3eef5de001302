"""The flows, their schedule and the command line."""

import logging
import os

from stillhere.tasks.base.processes import end_with

# Prefect reads these when it is first imported. It must not report to its makers, print its log,
# or start a temporary server of its own, which would have no login.
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_EPHEMERAL_ENABLED"] = "false"
# The cores go to whole fits. Threads within each small matrix product would only compete.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
# Prefect would print each batch of its log that a lost server did not take.
logging.raiseExceptions = False
# Its own defaults would spend seven minutes on each request to a server that has hung.
os.environ.setdefault("PREFECT_API_REQUEST_TIMEOUT", "15")
os.environ.setdefault("PREFECT_CLIENT_MAX_RETRIES", "3")

# Prefect starts a run for `serve` by importing its flow in a new process, which it leaves running
# if `serve` is killed.
SERVE_PID = "STILLHERE_SERVE_PID"
if _serve := os.environ.pop(SERVE_PID, None):
    end_with(int(_serve))
