class JobCrashed(Exception):
    """Ends a command whose job crashed. The process that ran the job has logged the traceback."""
