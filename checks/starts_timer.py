"""starts_timer.py COMMAND...: the command serves MCP, starts a timer, and knows a holiday."""

import sys

from stdio import expect_answers

expect_answers(sys.argv[1:])
print("started a timer and named a holiday:", *sys.argv[1:])
