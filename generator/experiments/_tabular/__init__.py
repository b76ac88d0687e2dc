"""What the kinds that fit a user's table share: `polynomial`, `regression` and `classification`."""
