"""The end of a job whose whole purpose is to store an answer."""

import platctl


def stored_run(receipt: platctl.Receipt) -> int:
    """The answer's number. The job fails if it was not stored."""
    if receipt.failure:
        raise platctl.PlatctlError(receipt.failure, "Try again.", code=platctl.Code.STORE_FAILED)
    return receipt.run_ids[0]
