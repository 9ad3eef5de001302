"""The flows, their schedule and the command line."""

import os

from stillhere.flows.supervision import end_with_supervisor

# Prefect reads these when it is first imported. It must not report to its makers, print its log,
# or start a temporary server of its own, which would have no login.
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_EPHEMERAL_ENABLED"] = "false"
# The cores go to whole fits. Threads within each small matrix product would only compete.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A dependency of the server otherwise spends a third of a second on checking its own types.
os.environ.setdefault("PY_KEY_VALUE_DISABLE_BEARTYPE", "true")
os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")

# Prefect starts a run for `serve` by importing its flow in a new process.
end_with_supervisor()
