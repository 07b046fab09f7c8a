"""Turn what came of running a submission into marks. No student's code runs in this process."""
