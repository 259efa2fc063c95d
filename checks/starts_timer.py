"""starts_timer.py COMMAND...: the command serves MCP, and starts a timer."""

import sys
from uuid import UUID

from stdio import call, expect

status = call(sys.argv[1:], "start_timer", {"min_seconds": 1800})
expect("the UUID version of the timer's id", UUID(status["timer_id"]).version, 4)
expect("the minimum, and whether it is met", (status["min_seconds"], status["minimum_met"]), (1800, False))
print("started a timer:", *sys.argv[1:])
