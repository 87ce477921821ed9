import hashlib


def fingerprint(*parts: object) -> str:
    """Names the inputs of something derived, which is current for as long as this holds."""
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()
